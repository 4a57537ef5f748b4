#pragma once

#include "codegen/plan/lower/nest_builder.h"

namespace rosetta::plan {

// Adds the steps that lay out a Routine's operands slice by slice, and then its Call.
[[nodiscard]] Binding lower_routine(LoweringContext& context, NodeId node);

}  // namespace rosetta::plan
