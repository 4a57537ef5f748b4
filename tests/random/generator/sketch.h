#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rosetta::generator {

// A program in pieces, so that it can be shrunk. The names of its outputs say what must hold of them:
//
//   d_X      is the gradient of the output `loss` with respect to the input X
//   twinsN   is a pair of ways to compute the same array
struct Sketch {
  struct Axis {
    std::string name;
    std::int64_t size = 0;
    std::string relation;  // as "≅ a × b", if other axes decide its size
  };
  struct Declaration {
    std::string name;
    std::string axes;  // "a,b"
    bool whole = false;
  };
  struct Line {
    std::string text;
    int depth = 0;                     // of blocks; the lines with a block's braces are outside it
    Declaration assigns;               // an input that could replace the statement; no name if none could
    std::vector<std::string> simpler;  // other texts that would give the name its type
  };
  enum class Inputs {
    Drawn,     // from random numbers, so that the program runs as it stands
    Declared,  // for the caller to supply
  };

  bool f32 = false;
  std::vector<Axis> axes;
  std::vector<Declaration> inputs;
  std::vector<Line> lines;
  std::vector<std::string> outputs;

  [[nodiscard]] std::string text(Inputs form = Inputs::Drawn) const;
};

}  // namespace rosetta::generator
