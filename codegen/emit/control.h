#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace rosetta::emit {

using Builder = llvm::IRBuilder<>;

// Repeats `body` while the truth that it returns holds. It may replace the values in `carried`.
void emit_do_while(Builder& builder, std::vector<llvm::Value*>& carried,
                   const std::function<llvm::Value*()>& body);
// for (i = begin; i < end; i += step) body(i), which must run at least once. The body may replace the values
// in `carried`, and finds them there on its next turn.
void emit_loop(Builder& builder, llvm::Value* begin, llvm::Value* end, std::int64_t step,
               std::vector<llvm::Value*>& carried, const std::function<void(llvm::Value*)>& body);
void emit_loop(Builder& builder, llvm::Value* begin, llvm::Value* end, std::int64_t step,
               const std::function<void(llvm::Value*)>& body);

void emit_if(Builder& builder, llvm::Value* condition, const std::function<void()>& then,
             const std::function<void()>& otherwise = {});
// `then` may replace the values in `carried`.
void emit_if(Builder& builder, llvm::Value* condition, std::vector<llvm::Value*>& carried,
             const std::function<void()>& then);
// For what hardly ever happens.
void emit_rarely(Builder& builder, llvm::Value* condition, const std::function<void()>& then);
void emit_return_if(Builder& builder, llvm::Value* condition);

// A function of pointers ('p') and whole numbers ('i') that returns nothing.
llvm::Function* declare_function(llvm::Module& module, const std::string& name, std::string_view parameters);
// An internal one. Moves the builder to its start.
llvm::Function* begin_function(Builder& builder, llvm::Module& module, const std::string& name,
                               std::string_view parameters);

// Of a function outside the module.
llvm::Value* emit_call(Builder& builder, llvm::Type* result, const char* name,
                       llvm::ArrayRef<llvm::Value*> arguments);

// Of signed whole numbers.
[[nodiscard]] inline llvm::Value* lesser(Builder& builder, llvm::Value* a, llvm::Value* b) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b);
}
[[nodiscard]] inline llvm::Value* greater(Builder& builder, llvm::Value* a, llvm::Value* b) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, b);
}

// Of a count that is not negative.
[[nodiscard]] inline llvm::Value* divided_up(Builder& builder, llvm::Value* count, std::int64_t step) {
  if (step == 1) return count;
  return builder.CreateUDiv(builder.CreateAdd(count, builder.getInt64(step - 1)), builder.getInt64(step));
}

[[nodiscard]] llvm::Value* at_offset(Builder& builder, llvm::Value* pointer, std::int64_t bytes);
// For reading, into the second-level cache, or into the first if it is wanted soon.
void emit_prefetch(Builder& builder, llvm::Value* pointer, bool is_wanted_soon = false);
// Keeps LLVM from holding any value in a vector register across this point.
void emit_free_vector_registers(Builder& builder, int registers, int bytes);

// LLVM's scheduler moves no load across it, yet equal loads on both sides are still shared.
void emit_scheduling_barrier(Builder& builder);

}  // namespace rosetta::emit
