// How threads share a kernel's tasks. Each owns a range of neighbours, which share operands, and takes it a
// portion at a time from the front. It then takes portions from the back of the next few threads' ranges, so
// a core that is slower, or busy with another program, holds nobody up. Who does a task never changes its
// result.
#pragma once

#include <functional>

#include "codegen/emit/frame.h"

namespace rosetta::emit {

// void launch(Frame*, kernel, tasks, portions), on all the call's threads. See Kernel::portions.
[[nodiscard]] llvm::Function* launcher(llvm::Module& module, const plan::Plan& plan);

// Does all of a kernel's tasks on the calling thread.
void emit_call_alone(Builder& builder, const plan::Plan& plan, llvm::Value* kernel, llvm::Value* frame,
                     llvm::Value* tasks);

// Inside a kernel: runs `body` for each task of a range, and of every later one that `hand` can claim.
void emit_claimed_tasks(Builder& builder, llvm::Value* first, llvm::Value* end, llvm::Value* hand,
                        const std::function<void(llvm::Value*)>& body);

}  // namespace rosetta::emit
