#pragma once

#include "codegen/emit/context.h"

namespace rosetta::emit {

// The KernelFunction for one of the plan's steps, which does a range of its tasks. The range is not empty.
[[nodiscard]] llvm::Function* declare_kernel(llvm::Module& module, const plan::Plan& plan, std::size_t step);
// Defines that.
void emit_kernel(llvm::Module& module, const plan::Plan& plan, std::size_t step, const Target& target);

}  // namespace rosetta::emit
