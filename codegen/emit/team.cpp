#include "codegen/emit/team.h"

namespace rosetta::emit {

using llvm::Value;

Value* count_tiles(FunctionContext& context, const plan::Split& split) {
  return split.length ? divided_up(context.builder, context.value(*split.length), split.tile)
                      : context.builder.getInt64(split.tiles());
}

Value* count_chunks(FunctionContext& context, const plan::Split& split) {
  return divided_up(context.builder, count_tiles(context, split), split.run);
}

void emit_launch(FunctionContext& context, const plan::Kernel& kernel, llvm::Function* function) {
  Builder& builder = context.builder;
  Value* tasks = builder.getInt64(1);
  for (const plan::Split& split : kernel.splits)
    tasks = builder.CreateMul(tasks, count_chunks(context, split));
  if (kernel.parallel) {
    emit_call(builder, builder.getVoidTy(), "rosetta_launch",
              {context.frame, function, tasks, builder.getInt64(kernel.portions)});
    return;
  }
  Value* scratch = load_field(builder, builder.getPtrTy(), context.frame, offsetof(Frame, scratch));
  builder.CreateCall(function, {context.frame, builder.getInt64(0), tasks, scratch,
                                llvm::Constant::getNullValue(builder.getPtrTy())});
}

void emit_claimed_tasks(Builder& builder, Value* first, Value* end, Value* worker,
                        const std::function<void(Value*)>& body) {
  std::vector<Value*> range = {first, end};
  emit_do_while(builder, range, [&] {
    body(range[0]);
    range[0] = builder.CreateAdd(range[0], builder.getInt64(1));
    emit_if(builder,
            builder.CreateAnd(builder.CreateICmpEQ(range[0], range[1]), builder.CreateIsNotNull(worker)),
            range, [&] {
              // A TaskRange comes back in two registers.
              llvm::Type* pair = llvm::StructType::get(builder.getInt64Ty(), builder.getInt64Ty());
              Value* claimed = emit_call(builder, pair, "rosetta_claim", {worker});
              range = {builder.CreateExtractValue(claimed, 0), builder.CreateExtractValue(claimed, 1)};
            });
    return builder.CreateICmpULT(range[0], range[1]);
  });
}

}  // namespace rosetta::emit
