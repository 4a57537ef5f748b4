#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "codegen/machine.h"

namespace rosetta {

// Choices that are taken out of the planner's hands, to see what an alternative would cost. Loops go by their
// names in --emit=plan. A choice that cannot be had somewhere is left to the planner there.
struct Forced {
  std::string lane;                            // of a product that has such a loop
  std::map<std::string, std::int64_t> unroll;  // of such a product
  std::map<std::string, std::int64_t> tile;    // the least, of a kernel's split
  std::optional<bool> fuse;
  std::optional<std::int64_t> winograd;  // the sides that are transformed
};

// Takes a setting such as `tile.batch=64`, `lane=j` or `threads=8`. Throws std::invalid_argument for any
// other.
void force(const std::string& setting, Forced& choices, Machine& machine);

}  // namespace rosetta
