#pragma once

#include <optional>

#include "faces/math/index_style.h"

namespace rosetta::math {

// The distribution of each element, if the expression is a draw or a multiple of one:
//
//   normal[i, j] ÷ √≢[j]    has    𝒩(0, 1/J)
[[nodiscard]] std::optional<Formula> distribution_of(record::ExprId id, const Context& context,
                                                     IndexStyle& elements);

}  // namespace rosetta::math
