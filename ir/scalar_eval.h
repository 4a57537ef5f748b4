#pragma once

#include <optional>
#include <span>

#include "ir/program.h"

namespace rosetta {

// The scalar as a real of that precision.
[[nodiscard]] double to_real(const Scalar& value, Precision precision);

// What a Map gives for one element, or nothing if whole arithmetic overflows. Real operands and results are
// rounded to the precision. Where converts the branch that it chooses if the other is real.
[[nodiscard]] std::optional<Scalar> evaluate(ScalarOp op, std::span<const Scalar> operands,
                                             Precision precision);

}  // namespace rosetta
