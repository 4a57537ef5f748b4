#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "runtime/load.h"

namespace rosetta::formats {

// Turns a cell's text into a coordinate. With no axis, it knows no text.
class LabelIndex {
 public:
  explicit LabelIndex(const std::optional<DeclaredAxis>& axis);

  // The label as written, or else the only one that differs just in letter case, or in how words are joined.
  [[nodiscard]] std::optional<std::int64_t> find(const std::string& cell) const;

 private:
  std::map<std::string, std::int64_t> exact_;
  std::map<std::string, std::optional<std::int64_t>> loose_;  // none where two labels look alike
};

}  // namespace rosetta::formats
