#pragma once

#include <span>

#include "ir/check/context.h"

namespace rosetta::check {

// Stops the run if an update's checked indices, one for each of `axes`, name an element twice. `added` has
// their axes that the updated array does not match.
void require_distinct_elements(Context& cx, const AxisOrder& axes, std::span<const NodeId> indices,
                               const AxisSet& added, Span update);

}  // namespace rosetta::check
