#pragma once

#include "codegen/plan/plan.h"

namespace rosetta::plan {

// Has kernels that differ only in their buffers and their random sites run one function, so that a block
// which a program repeats is compiled once. A repeated stage of an uncut kernel becomes a kernel for this.
void share_code(Plan& plan);

}  // namespace rosetta::plan
