#pragma once

#include <map>

#include "ir/derive/algebra.h"

namespace rosetta::derive {

// The adjoint of each argument of a `custom`, by the program's own rule: see ir/custom.h. `adjoints` are by
// leaf of its value, and any that is missing is 0.
[[nodiscard]] std::vector<Adjoint> apply_custom_rule(Algebra& algebra, NodeId rule,
                                                     const std::map<int, Adjoint>& adjoints);

}  // namespace rosetta::derive
