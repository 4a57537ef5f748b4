#include "lane_function.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "base/error.h"
#include "codegen/compilation.h"
#include "codegen/emit/scalar_ops.h"
#include "codegen/extensions.h"

namespace rosetta {

LaneFunction::LaneFunction(const Target& target, ScalarOp op, bool is_f32, int lanes)
    : step_(std::max(lanes, 1)) {
  Compilation compilation(target);
  llvm::IRBuilder<> builder(compilation.module().getContext());
  auto* type =
      llvm::FunctionType::get(builder.getVoidTy(), std::vector<llvm::Type*>(3, builder.getPtrTy()), false);
  auto* function =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, "apply", compilation.module());
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", function));

  const bool is_draw = op == ScalarOp::Mix || op == ScalarOp::Uniform || op == ScalarOp::Normal;
  llvm::Type* real = is_f32 ? builder.getFloatTy() : builder.getDoubleTy();
  llvm::Type* operand = is_draw ? builder.getInt64Ty() : real;
  if (lanes > 0) operand = llvm::FixedVectorType::get(operand, lanes);
  std::vector<llvm::Value*> operands(info(op).arity);
  for (std::size_t at = 0; at < operands.size(); ++at) {
    operands[at] = builder.CreateAlignedLoad(operand, function->getArg(at), llvm::Align(1));
  }
  llvm::Value* result = is_draw ? emit_draw(builder, target, op, operands[0], operands[1], real)
                                : emit_real_op(builder, target, op, operands);
  builder.CreateAlignedStore(result, function->getArg(2), llvm::Align(1));
  builder.CreateRetVoid();
  function_ = code_.emplace(std::vector{compilation.object()}).function<Function>("apply");
}

std::vector<Target> runnable_targets() {
  std::vector<Target> targets;
  for (const char* cpu : {"native", "x86-64-v3", "x86-64"}) {
    try {
      check_runs_here(find_target(cpu));
      targets.push_back(find_target(cpu));
    } catch (const Error&) {
      continue;  // another architecture, or a newer processor
    }
  }
  return targets;
}

}  // namespace rosetta
