// Calls of support/team.h, which shares a kernel's tasks among threads.
#pragma once

#include <functional>

#include "codegen/emit/context.h"

namespace rosetta::emit {

// In this call.
[[nodiscard]] llvm::Value* count_tiles(FunctionContext& context, const plan::Split& split);
[[nodiscard]] llvm::Value* count_chunks(FunctionContext& context, const plan::Split& split);

// Does all of a kernel's tasks: on all the call's threads if it is parallel, and else on this one.
void emit_launch(FunctionContext& context, const plan::Kernel& kernel, llvm::Function* function);

// Inside a kernel: runs `body` for each task of a range, and of every later one that `worker` can claim.
void emit_claimed_tasks(Builder& builder, llvm::Value* first, llvm::Value* end, llvm::Value* worker,
                        const std::function<void(llvm::Value*)>& body);

}  // namespace rosetta::emit
