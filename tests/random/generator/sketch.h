#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rosetta::generator {

// A program in pieces, so that it can be shrunk. The names of its outputs say what must hold of them:
//
//   d_X      is the gradient of the output `loss` with respect to the input X
//   twinsN   is a pair of ways to compute the same array
//
// And its comments give its plain form, which has the same outputs but no `until`, `if` or state:
//
//   for k ≤ 9 { ⍝: for k = 4 {     what stands in this line's place
//   axis t ≤ 30 ⍝ from 6 by 3      the sizes that the program is written for
struct Sketch {
  struct Axis {
    std::string name;
    std::int64_t size = 0;
    std::string declaration;  // as "axis c ≅ a × b", if other axes decide its size
    std::int64_t least = 0;   // if the caller chooses its size
    std::int64_t step = 1;
  };
  struct Declaration {
    std::string name;
    std::string axes;  // "a,b"
    bool whole = false;
    std::string stored;  // as "bf16", if it is loaded; that is the name of its file
    bool is_state = false;
  };
  struct Line {
    std::string text;
    int depth = 0;                     // of blocks; the lines with a block's braces are outside it
    Declaration assigns;               // an input that could replace the statement; no name if none could
    std::vector<std::string> simpler;  // other texts that would give the name its type
    std::optional<std::string> plain;
  };
  enum class Inputs {
    Drawn,     // from random numbers, so that the program runs as it stands
    Declared,  // for the caller to supply
  };

  // In the plain form of a program with state, one loop along this axis makes all the calls.
  static constexpr const char* kCalls = "call";

  bool f32 = false;
  std::vector<Axis> axes;
  std::vector<Declaration> inputs;
  std::vector<Line> lines;
  std::vector<std::string> outputs;

  [[nodiscard]] std::string text(Inputs form = Inputs::Drawn) const;
};

// These read a sketch's text.
[[nodiscard]] std::string plain_form(const std::string& text);
[[nodiscard]] std::vector<Sketch::Axis> bounded_axes(const std::string& text);

}  // namespace rosetta::generator
