#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "runtime/array.h"

namespace rosetta {

// What the ledger knows of an axis before the file is read.
struct DeclaredAxis {
  std::string name;  // "_" for an unnamed axis
  std::optional<std::int64_t> size;
  std::vector<std::string> labels;
};

// What follows the path: a key, a column's heading, or a column's place, from 0.
using Selector = std::variant<std::string, std::size_t>;

// One `load`, or one `--in`.
struct LoadRequest {
  std::filesystem::path path;
  // One key, or columns. A key may still hold `{a}` for any `a` in `axes`, which stacks one tensor per
  // coordinate; if `a` has no size yet, as many as the file has.
  std::vector<Selector> selectors;
  std::string variable;                    // the key to use if none is given and the file has several
  std::vector<DeclaredAxis> axes;          // the real axes, in storage order
  std::optional<DeclaredAxis> label_axis;  // `load[species]`: text cells become coordinates of this axis
  DType real = DType::F64;                 // how reals are to be stored
  bool keeps_narrow = false;               // whether a binary file's narrower types are kept instead

  // The selectors that are not places.
  [[nodiscard]] std::vector<std::string> texts() const;
};

struct Loaded {
  Array array;
  std::set<std::filesystem::path> shards;  // the files that an index led to
  std::optional<Diagnostic> warning;       // with no span
};

// Reads arrays from files, each straight into its final place. A file is opened once however many keys are
// read, and a repeated request shares its bytes, so keep one Loader for all the loads of a program. Arrays
// outlive the Loader, and nothing that later happens to a file affects them.
class Loader {
 public:
  Loader();
  Loader(Loader&&) noexcept;
  Loader& operator=(Loader&&) noexcept;
  ~Loader();

  // The array has one dimension per declared axis, in that order, and none is empty; comparing their sizes
  // with the ledger is left to the caller. Bytes and booleans are U8, other integers I64, reals `real`.
  // With `keeps_narrow`, I8, F16, BF16, F32 and blocks stay as they are, and 8-bit reals become BF16. Blocks
  // that would not lie along the last axis become F32, and a stack of several types takes one that holds them
  // all. Throws an Error that names the file and has no span.
  [[nodiscard]] Loaded load(const LoadRequest& request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rosetta
