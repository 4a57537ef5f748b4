#pragma once

#include <vector>

#include "ir/program.h"

namespace rosetta::plan {

enum class Storage : std::uint8_t {
  Inline,    // computed inside each nest that needs it
  Stored,    // has a buffer
  Absorbed,  // a sum that its only user, a Spread, adds straight into its own buffer
  Sparse,    // a Scatter that is read only at its own indices, so the rest of its buffer is never filled
};

// Decides, for each node, whether to store it or to compute it where it is used.
//
//   for k: t[k] = a[k] × b[k]    becomes    for k: s += a[k] × b[k]
//   for k: s += t[k]
//
// Element-wise work is stored only if computing it again would cost more than a trip through the cache.
// Views, windows among them, and outer products too large for memory never are.
[[nodiscard]] std::vector<Storage> choose_storage(const Program& program);

}  // namespace rosetta::plan
