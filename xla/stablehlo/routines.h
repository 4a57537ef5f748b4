#pragma once

#include <optional>

#include "xla/stablehlo/builder.h"

namespace rosetta::stablehlo {

struct RoutineResult {
  Tensor value;
  std::optional<Tensor> failed;  // if it can fault
};

// From the operands that it reads: see ir/routines.h.
[[nodiscard]] RoutineResult run_routine(const op::Routine& routine, const Tensors& operands);

}  // namespace rosetta::stablehlo
