#pragma once

#include "codegen/emit/frame.h"

namespace rosetta::emit {

// A KernelFunction, which does a range of the kernel's tasks. The range is not empty.
[[nodiscard]] llvm::Function* emit_kernel(llvm::Module& module, const plan::Plan& plan,
                                          const plan::Kernel& kernel, const Target& target);

}  // namespace rosetta::emit
