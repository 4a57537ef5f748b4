#pragma once

#include "ir/record.h"

namespace rosetta::math {

// Whether one signature of a function says all that another does. The other's arrays may be stored in any
// order, and may lack axes that the function only maps over:
//
//   f X ← X − mean[d] X      with X : [t, head, d] covers X : [d, t]
//   g X ← X − mean[…] X      with X : [t, head, d] does not
[[nodiscard]] bool covers(const record::Record& record, record::FunctionId general,
                          record::FunctionId special);

}  // namespace rosetta::math
