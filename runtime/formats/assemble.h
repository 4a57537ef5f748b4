#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/formats/tensor.h"
#include "runtime/load.h"

// From a file's tensors to the array that a declaration asks for.
namespace rosetta::formats {

// The tensors that make up one array.
struct Pieces {
  std::vector<std::string> keys;      // one per coordinate of the stacked axes, last axis fastest
  std::vector<std::int64_t> stacked;  // per declared axis: its size if the keys run along it, else 0
};

// An archive's keys, by their composed spelling.
using KeyIndex = std::map<std::string, std::string>;

// Finds the key that the request gives or implies, or one key per coordinate if it holds `{axis}`.
// `is_part` says that the keys are those of one part of a split GGUF model.
[[nodiscard]] Pieces find_pieces(const KeyIndex& keys, const LoadRequest& request, bool is_part);

enum class Extent { Everything, Headers };

// Reads each piece to its place in one new array. `open` is called twice per key: first for the header alone.
// With Extent::Headers, the array has no bytes.
[[nodiscard]] Array assemble(const Pieces& pieces, const LoadRequest& request, Extent extent,
                             const std::function<Tensor(const std::string& key)>& open);

// `[row, col]`
[[nodiscard]] std::string bracketed_names(const std::vector<DeclaredAxis>& axes);

}  // namespace rosetta::formats
