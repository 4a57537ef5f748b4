#pragma once

#include <vector>

#include "faces/math/index_style.h"

namespace rosetta::math {

// The arguments that a function takes whole, but that would need the ledger's notation to be written so:
//
//   rope (X +.× W)    has    X +.× W,    which a paper first gives a letter
//
// Inner ones come first. Those under a weave are left, since they differ from slice to slice.
[[nodiscard]] std::vector<record::ExprId> arguments_to_name(record::ExprId value, const Context& context,
                                                            IndexStyle& elements);

}  // namespace rosetta::math
