#pragma once

#include "codegen/emit/frame.h"

namespace rosetta::emit {

// A function of the type of Frame::kernel, which does a range of the kernel's tasks. The range is not empty.
[[nodiscard]] llvm::Function* emit_kernel(llvm::Module& module, const plan::Plan& plan,
                                          const plan::Kernel& kernel, const Target& target);

}  // namespace rosetta::emit
