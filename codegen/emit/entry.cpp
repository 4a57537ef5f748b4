#include "codegen/emit/entry.h"

#include <llvm/IR/Module.h>

#include <algorithm>

#include "codegen/emit/float_mode.h"
#include "codegen/emit/kernel.h"

namespace rosetta::emit {
namespace {

using llvm::Value;

void call_kernel(Builder& builder, Value* kernel, Value* frame, Value* first, Value* end, Value* scratch) {
  llvm::Type* pointer = builder.getPtrTy();
  auto* type = llvm::FunctionType::get(
      builder.getVoidTy(), {pointer, first->getType(), end->getType(), pointer}, /*isVarArg=*/false);
  builder.CreateCall(type, kernel, {frame, first, end, scratch});
}

// void worker(Frame*): one thread's share of the frame's kernel. Its tasks are neighbours, so they share
// operands.
llvm::Function* emit_worker(llvm::Module& module, const plan::Plan& plan) {
  Builder builder(module.getContext());
  llvm::Function* function = begin_function(builder, module, "worker", "p");
  Value* frame = function->getArg(0);
  const auto ask = [&](const char* name) {
    return builder.CreateZExt(builder.CreateCall(module.getOrInsertFunction(name, builder.getInt32Ty())),
                              builder.getInt64Ty());
  };
  Value* thread = ask("omp_get_thread_num");
  Value* threads = ask("omp_get_num_threads");
  Value* tasks = load_field(builder, builder.getInt64Ty(), frame, offsetof(Frame, tasks));
  const auto first_task_of = [&](Value* number) {
    Value* extra =
        builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, number, builder.CreateURem(tasks, threads));
    return builder.CreateAdd(builder.CreateMul(number, builder.CreateUDiv(tasks, threads)), extra);
  };
  Value* first = first_task_of(thread);
  Value* end = first_task_of(builder.CreateAdd(thread, builder.getInt64(1)));
  emit_if(builder, builder.CreateICmpULT(first, end), [&] {
    Value* scratch = at_offset(
        builder, load_field(builder, builder.getPtrTy(), frame, offsetof(Frame, arena)), plan.shared_bytes);
    scratch = builder.CreatePtrAdd(scratch, builder.CreateMul(thread, builder.getInt64(plan.scratch_bytes)));
    Value* mode = emit_default_float_mode(builder);
    call_kernel(builder, load_field(builder, builder.getPtrTy(), frame, offsetof(Frame, kernel)), frame,
                first, end, scratch);
    emit_restore_float_mode(builder, mode);
  });
  builder.CreateRetVoid();
  return function;
}

// void launch(Frame*, kernel, tasks), on all the call's threads.
llvm::Function* emit_launcher(llvm::Module& module, const plan::Plan& plan) {
  Builder builder(module.getContext());
  llvm::Function* function = begin_function(builder, module, "launch", "ppi");
  Value* frame = function->getArg(0);
  Value* state = load_field(builder, builder.getPtrTy(), frame, offsetof(Frame, state));
  Value* threads = load_field(builder, builder.getInt64Ty(), state, offsetof(CallState, threads));
  const auto alone = [&] {
    Value* arena = load_field(builder, builder.getPtrTy(), frame, offsetof(Frame, arena));
    call_kernel(builder, function->getArg(1), frame, builder.getInt64(0), function->getArg(2),
                at_offset(builder, arena, plan.shared_bytes));
  };
  emit_if(builder, builder.CreateICmpEQ(threads, builder.getInt64(1)), alone, [&] {
    store_field(builder, function->getArg(1), frame, offsetof(Frame, kernel));
    store_field(builder, function->getArg(2), frame, offsetof(Frame, tasks));
    const llvm::FunctionCallee parallel =
        module.getOrInsertFunction("GOMP_parallel", builder.getVoidTy(), builder.getPtrTy(),
                                   builder.getPtrTy(), builder.getInt32Ty(), builder.getInt32Ty());
    // Always the whole team, since libgomp ends the threads that a smaller one leaves out.
    builder.CreateCall(parallel, {emit_worker(module, plan), frame,
                                  builder.CreateTrunc(threads, builder.getInt32Ty()), builder.getInt32(0)});
  });
  builder.CreateRetVoid();
  return function;
}

class StepEmitter {
 public:
  StepEmitter(Surroundings& around, Value* values)
      : around_(around),
        builder_(around.builder),
        module_(*builder_.GetInsertBlock()->getModule()),
        values_(values) {}

  // To the end of the plan, or of the loop that is open. LLVM's time grows faster than a function's length,
  // so once this one has its share of steps, the rest go into parts.
  void emit_block(int depth) {
    while (!at_end()) is_full() ? emit_part(depth) : emit_step(depth);
    ++next_;
  }

 private:
  [[nodiscard]] bool at_end() const {
    const auto& steps = around_.plan.steps;
    return next_ == steps.size() || std::holds_alternative<plan::LoopEnd>(steps[next_]);
  }

  [[nodiscard]] bool is_full() const {
    constexpr int kMostSteps = 256;
    return own_steps_ >= kMostSteps;
  }

  void emit_step(int depth) {
    ++own_steps_;
    const plan::Step& step = around_.plan.steps[next_++];
    if (const auto* loop = std::get_if<plan::LoopBegin>(&step)) emit(*loop, depth);
    if (const auto* kernel = std::get_if<plan::Kernel>(&step)) emit(*kernel);
    if (const auto* perform = std::get_if<plan::Perform>(&step)) emit(*perform);
  }

  // void part(Frame*, values, int64* finished): the next steps of this block.
  void emit_part(int depth) {
    Builder builder(module_.getContext());
    llvm::Function* function = begin_function(builder, module_, "part", "ppp");
    Surroundings around(builder, around_.plan, around_.target, function->getArg(0), nullptr);
    StepEmitter part(around, function->getArg(1));
    part.launcher_ = launcher_;
    part.next_ = next_;
    while (!part.at_end() && !part.is_full()) part.emit_step(depth);
    builder.CreateStore(builder.getInt64(1), function->getArg(2));
    builder.CreateRetVoid();
    launcher_ = part.launcher_;
    next_ = part.next_;

    Value* finished = around_.new_counter();
    builder_.CreateStore(builder_.getInt64(0), finished);
    builder_.CreateCall(function, {around_.frame, values_, finished});
    emit_return_if(builder_, builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt64Ty(), finished)));
  }

  void emit(const plan::LoopBegin& loop, int depth) {
    emit_loop(builder_, builder_.getInt64(0), builder_.getInt64(loop.count), [&](Value* turn) {
      emit_return_if(builder_, around_.interrupted());
      builder_.CreateStore(loop.reversed ? builder_.CreateSub(builder_.getInt64(loop.count - 1), turn) : turn,
                           around_.position_slot(depth));
      emit_block(depth + 1);
    });
  }

  void emit(const plan::Kernel& kernel) {
    llvm::Function* function = emit_kernel(module_, around_.plan, kernel, around_.target);
    Value* tasks = builder_.getInt64(kernel.tasks());
    if (kernel.parallel) {
      if (!launcher_) launcher_ = emit_launcher(module_, around_.plan);
      builder_.CreateCall(launcher_, {around_.frame, function, tasks});
    } else {
      Value* arena = load_field(builder_, builder_.getPtrTy(), around_.frame, offsetof(Frame, arena));
      call_kernel(builder_, function, around_.frame, builder_.getInt64(0), tasks,
                  at_offset(builder_, arena, around_.plan.shared_bytes));
    }
    // An interrupted kernel leaves its work half done, and an index from it could point anywhere.
    if (!kernel.splits.empty()) emit_return_if(builder_, around_.interrupted());
    if (!kernel.checks().empty()) emit_return_if(builder_, around_.faulted());
  }

  void emit(const plan::Perform& perform) {
    for (std::size_t n = 0; n < perform.values.size(); ++n) {
      store_field(builder_, around_.base(perform.values[n]), values_, sizeof(void*) * n);
    }
    llvm::Type* pointer = builder_.getPtrTy();
    auto* type = llvm::FunctionType::get(builder_.getInt32Ty(), {pointer, builder_.getInt64Ty(), pointer},
                                         /*isVarArg=*/false);
    Value* callback = builder_.CreateLoad(pointer, around_.state_field(offsetof(CallState, perform)));
    Value* host = builder_.CreateLoad(pointer, around_.state_field(offsetof(CallState, host)));
    emit_return_if(builder_, builder_.CreateIsNotNull(builder_.CreateCall(
                                 type, callback, {host, builder_.getInt64(perform.effect.value), values_})));
  }

  Surroundings& around_;
  Builder& builder_;
  llvm::Module& module_;
  Value* values_;  // room for the arrays of any effect
  llvm::Function* launcher_ = nullptr;
  std::size_t next_ = 0;
  int own_steps_ = 0;
};

}  // namespace
}  // namespace rosetta::emit

namespace rosetta {

llvm::Function* emit_entry(llvm::Module& module, const Planned& planned, const Target& target) {
  using emit::Frame;
  std::size_t depth = 0;
  std::size_t deepest = 0;
  std::size_t most_values = 1;
  for (const plan::Step& step : planned.plan->steps) {
    if (std::holds_alternative<plan::LoopBegin>(step)) deepest = std::max(deepest, ++depth);
    if (std::holds_alternative<plan::LoopEnd>(step)) --depth;
    if (const auto* perform = std::get_if<plan::Perform>(&step))
      most_values = std::max(most_values, perform->values.size());
  }

  emit::Builder builder(module.getContext());
  llvm::Function* function = emit::begin_function(builder, module, "entry", "ppp");
  llvm::Value* frame = builder.CreateAlloca(
      llvm::ArrayType::get(builder.getInt64Ty(), sizeof(Frame) / sizeof(std::int64_t) + deepest));
  llvm::Value* values = builder.CreateAlloca(llvm::ArrayType::get(builder.getPtrTy(), most_values));
  emit::store_field(builder, function->getArg(0), frame, offsetof(Frame, arrays));
  emit::store_field(builder, function->getArg(1), frame, offsetof(Frame, arena));
  emit::store_field(builder, function->getArg(2), frame, offsetof(Frame, state));
  emit::store_field(builder, builder.getInt64(0), frame, offsetof(Frame, fault_lock));
  emit::Surroundings around(builder, *planned.plan, target, frame, nullptr);
  emit::StepEmitter(around, values).emit_block(0);
  builder.CreateRetVoid();
  return function;
}

}  // namespace rosetta
