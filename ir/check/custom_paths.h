#pragma once

#include <vector>

#include "ir/check/context.h"

namespace rosetta::check {

// Refuses a derivative that would need more of a `custom` than its rule gives:
//
//   ∇gain ({gain × ⍵}, g) custom x        g says nothing of gain
//
// Unlike the flow that makes a derivative legal, these paths end at a `detach`.
void check_custom_paths(Context& cx, const std::vector<NamedTensor>& targets,
                        const std::vector<NodeId>& values, Span derivative);

}  // namespace rosetta::check
