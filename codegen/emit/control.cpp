#include "codegen/emit/control.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace rosetta::emit {
namespace {

llvm::BasicBlock* new_block(Builder& builder) {
  return llvm::BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

void emit_arm(Builder& builder, llvm::BasicBlock* start, const std::function<void()>& body,
              llvm::BasicBlock* after) {
  builder.SetInsertPoint(start);
  body();
  if (!builder.GetInsertBlock()->getTerminator()) builder.CreateBr(after);
  after->moveAfter(builder.GetInsertBlock());
  builder.SetInsertPoint(after);
}

}  // namespace

void emit_do_while(Builder& builder, std::vector<llvm::Value*>& carried,
                   const std::function<llvm::Value*()>& body) {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* head = new_block(builder);
  builder.CreateBr(head);
  builder.SetInsertPoint(head);
  std::vector<llvm::PHINode*> phis;
  for (llvm::Value*& value : carried) {
    phis.emplace_back(builder.CreatePHI(value->getType(), 2))->addIncoming(value, before);
    value = phis.back();
  }

  llvm::Value* goes_on = body();

  for (std::size_t n = 0; n < phis.size(); ++n) phis[n]->addIncoming(carried[n], builder.GetInsertBlock());
  llvm::BasicBlock* after = new_block(builder);
  builder.CreateCondBr(goes_on, head, after);
  builder.SetInsertPoint(after);
}

void emit_loop(Builder& builder, llvm::Value* begin, llvm::Value* end, std::int64_t step,
               std::vector<llvm::Value*>& carried, const std::function<void(llvm::Value*)>& body) {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  emit_do_while(builder, carried, [&] {
    llvm::PHINode* index = builder.CreatePHI(begin->getType(), 2);
    index->addIncoming(begin, before);
    body(index);
    llvm::Value* next = builder.CreateNSWAdd(index, builder.getInt64(step));
    index->addIncoming(next, builder.GetInsertBlock());
    return builder.CreateICmpSLT(next, end);
  });
}

void emit_loop(Builder& builder, llvm::Value* begin, llvm::Value* end, std::int64_t step,
               const std::function<void(llvm::Value*)>& body) {
  std::vector<llvm::Value*> nothing;
  emit_loop(builder, begin, end, step, nothing, body);
}

void emit_if(Builder& builder, llvm::Value* condition, const std::function<void()>& then,
             const std::function<void()>& otherwise) {
  llvm::BasicBlock* yes = new_block(builder);
  llvm::BasicBlock* after = new_block(builder);
  llvm::BasicBlock* no = otherwise ? new_block(builder) : after;
  builder.CreateCondBr(condition, yes, no);
  emit_arm(builder, yes, then, after);
  if (otherwise) emit_arm(builder, no, otherwise, after);
}

void emit_if(Builder& builder, llvm::Value* condition, std::vector<llvm::Value*>& carried,
             const std::function<void()>& then) {
  const std::vector<llvm::Value*> unchanged = carried;
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* changed = nullptr;
  emit_if(builder, condition, [&] {
    then();
    changed = builder.GetInsertBlock();
  });
  for (std::size_t n = 0; n < carried.size(); ++n) {
    llvm::PHINode* phi = builder.CreatePHI(carried[n]->getType(), 2);
    phi->addIncoming(unchanged[n], before);
    phi->addIncoming(carried[n], changed);
    carried[n] = phi;
  }
}

void emit_rarely(Builder& builder, llvm::Value* condition, const std::function<void()>& then) {
  llvm::BasicBlock* yes = new_block(builder);
  llvm::BasicBlock* after = new_block(builder);
  builder.CreateCondBr(condition, yes, after,
                       llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  emit_arm(builder, yes, then, after);
}

void emit_return_if(Builder& builder, llvm::Value* condition) {
  emit_rarely(builder, condition, [&] { builder.CreateRetVoid(); });
}

llvm::Function* declare_function(llvm::Module& module, const std::string& name, std::string_view parameters) {
  Builder builder(module.getContext());
  std::vector<llvm::Type*> types;
  for (const char kind : parameters)
    types.push_back(kind == 'p' ? static_cast<llvm::Type*>(builder.getPtrTy()) : builder.getInt64Ty());
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), types, /*isVarArg=*/false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  return function;
}

llvm::Function* begin_function(Builder& builder, llvm::Module& module, const std::string& name,
                               std::string_view parameters) {
  llvm::Function* function = declare_function(module, name, parameters);
  function->setLinkage(llvm::Function::InternalLinkage);
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", function));
  return function;
}

llvm::Value* emit_call(Builder& builder, llvm::Type* result, const char* name,
                       llvm::ArrayRef<llvm::Value*> arguments) {
  std::vector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, /*isVarArg=*/false)),
      arguments);
}

llvm::Value* at_offset(Builder& builder, llvm::Value* pointer, std::int64_t bytes) {
  return bytes == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(bytes));
}

void emit_prefetch(Builder& builder, llvm::Value* pointer, bool is_wanted_soon) {
  builder.CreateIntrinsic(
      llvm::Intrinsic::prefetch, {builder.getPtrTy()},
      {pointer, /*rw=*/builder.getInt32(0), /*locality=*/builder.getInt32(is_wanted_soon ? 3 : 2),
       /*data=*/builder.getInt32(1)});
}

// It claims them all as results. A list of their names would take LLVM a millisecond to look up.
void emit_free_vector_registers(Builder& builder, int registers, int bytes) {
  const bool is_x86 = llvm::Triple(builder.GetInsertBlock()->getModule()->getTargetTriple()).isX86();
  const std::vector<std::string_view> any_register(registers, is_x86 ? "=v" : "=w");
  const std::vector<llvm::Type*> results(registers,
                                         llvm::FixedVectorType::get(builder.getFloatTy(), bytes / 4));
  builder.CreateCall(llvm::InlineAsm::get(
      llvm::FunctionType::get(llvm::StructType::get(builder.getContext(), results), /*isVarArg=*/false), "",
      fmt::to_string(fmt::join(any_register, ",")), /*hasSideEffects=*/true));
}

void emit_scheduling_barrier(Builder& builder) {
  llvm::FunctionType* type = llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false);
  builder.CreateCall(llvm::InlineAsm::get(type, "", "", /*hasSideEffects=*/true))->setDoesNotAccessMemory();
}

}  // namespace rosetta::emit
