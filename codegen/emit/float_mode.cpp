#include "codegen/emit/float_mode.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace rosetta {
namespace {

// Both have every exception masked, and nothing else.
constexpr std::uint64_t kDefaultMxcsr = 0x1F80;
constexpr std::uint64_t kDefaultFpcr = 0;

bool is_x86(llvm::IRBuilderBase& builder) {
  return llvm::Triple(builder.GetInsertBlock()->getModule()->getTargetTriple()).isX86();
}

llvm::Value* call_assembly(llvm::IRBuilderBase& builder, llvm::Type* result, const char* text,
                           const char* constraints, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::SmallVector<llvm::Type*> types;
  for (llvm::Value* operand : operands) types.push_back(operand->getType());
  auto* type = llvm::FunctionType::get(result, types, /*isVarArg=*/false);
  return builder.CreateCall(llvm::InlineAsm::get(type, text, constraints, /*hasSideEffects=*/true), operands);
}

// MXCSR is read and written through memory.
llvm::Value* stack_slot(llvm::IRBuilderBase& builder) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(builder.getInt32Ty());
}

}  // namespace

llvm::Value* emit_default_float_mode(llvm::IRBuilderBase& builder) {
  if (!is_x86(builder)) {
    llvm::Value* old_mode = call_assembly(builder, builder.getInt64Ty(), "mrs $0, fpcr", "=r", {});
    emit_restore_float_mode(builder, builder.getInt64(kDefaultFpcr));
    return old_mode;
  }
  llvm::Value* slot = stack_slot(builder);
  call_assembly(builder, builder.getVoidTy(), "stmxcsr ($0)", "r,~{memory}", {slot});
  llvm::Value* old_mode = builder.CreateLoad(builder.getInt32Ty(), slot);
  emit_restore_float_mode(builder, builder.getInt32(kDefaultMxcsr));
  return old_mode;
}

void emit_restore_float_mode(llvm::IRBuilderBase& builder, llvm::Value* old_mode) {
  if (!is_x86(builder)) {
    call_assembly(builder, builder.getVoidTy(), "msr fpcr, $0", "r,~{memory}", {old_mode});
    return;
  }
  llvm::Value* slot = stack_slot(builder);
  builder.CreateStore(old_mode, slot);
  call_assembly(builder, builder.getVoidTy(), "ldmxcsr ($0)", "r,~{memory}", {slot});
}

}  // namespace rosetta
