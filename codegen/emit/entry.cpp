#include "codegen/emit/entry.h"

#include <llvm/IR/Module.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "codegen/emit/kernel.h"
#include "codegen/emit/routine.h"
#include "codegen/emit/team.h"

namespace rosetta::emit {
namespace {

using llvm::Value;

constexpr std::size_t kMostSteps = 256;  // in one function

class StepEmitter {
 public:
  StepEmitter(FunctionContext& context, Value* values)
      : context_(context),
        builder_(context.builder),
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
    const auto& steps = context_.plan.steps;
    return next_ == steps.size() || std::holds_alternative<plan::LoopEnd>(steps[next_]);
  }

  [[nodiscard]] bool is_full() const { return own_steps_ >= kMostSteps; }

  void emit_step(int depth) {
    if (emit_repeated_kernels()) return;
    ++own_steps_;
    std::visit([&](const auto& step) { this->emit(step, depth); }, context_.plan.steps[next_++]);
  }

  // A run of kernels that mostly share their code is a loop over a table, so that its code does not grow with
  // it. Each row is the step whose code to run, and then that code's parameters.
  bool emit_repeated_kernels() {
    const plan::Plan& plan = context_.plan;
    std::map<std::size_t, std::size_t> row_lengths;  // by that step
    std::vector<std::uint64_t> rows;
    std::size_t end = next_;
    for (; end < plan.steps.size() && row_lengths.size() < kMostSteps; ++end) {
      const auto* kernel = std::get_if<plan::Kernel>(&plan.steps[end]);
      if (!kernel || (!kernel->shared && end == next_)) break;
      const std::size_t start = rows.size();
      rows.push_back(code_of(plan, end));
      if (kernel->shared) context_.list_parameters(*kernel->shared, rows);
      row_lengths[rows[start]] = rows.size() - start;
    }
    if (end == next_ || end - next_ < 2 * row_lengths.size()) return false;

    Value* table = context_.table_of(rows);
    std::vector<Value*> at = {builder_.getInt64(0)};
    emit_do_while(builder_, at, [&] {
      llvm::Type* number = builder_.getInt64Ty();
      Value* row = builder_.CreateGEP(number, table, at[0]);
      context_.give_parameters(builder_.CreateConstGEP1_64(number, row, 1));
      at[0] = builder_.CreateAdd(at[0], emit_launch_one_of(builder_.CreateLoad(number, row), row_lengths));
      return builder_.CreateICmpULT(at[0], builder_.getInt64(rows.size()));
    });
    own_steps_ += row_lengths.size();
    next_ = end;
    return true;
  }

  // Gives the length of that step's row.
  Value* emit_launch_one_of(Value* step, const std::map<std::size_t, std::size_t>& row_lengths) {
    const auto new_block = [&] {
      return llvm::BasicBlock::Create(module_.getContext(), "", builder_.GetInsertBlock()->getParent());
    };
    llvm::SwitchInst* choice = builder_.CreateSwitch(step, nullptr);
    llvm::BasicBlock* after = new_block();
    llvm::PHINode* length = llvm::PHINode::Create(builder_.getInt64Ty(), row_lengths.size(), "", after);
    for (const auto& [original, numbers] : row_lengths) {
      builder_.SetInsertPoint(new_block());
      if (length->getNumIncomingValues() == 0) {
        choice->setDefaultDest(builder_.GetInsertBlock());
      } else {
        choice->addCase(builder_.getInt64(original), builder_.GetInsertBlock());
      }
      emit_kernel_of(original);
      length->addIncoming(builder_.getInt64(numbers), builder_.GetInsertBlock());
      builder_.CreateBr(after);
    }
    builder_.SetInsertPoint(after);
    return length;
  }

  // void part(Frame*, values, int64* finished): the next steps of this block.
  void emit_part(int depth) {
    Builder builder(module_.getContext());
    llvm::Function* function = begin_function(builder, module_, "part", "ppp");
    FunctionContext context(builder, context_.plan, context_.target, function->getArg(0), nullptr);
    StepEmitter part(context, function->getArg(1));
    part.next_ = next_;
    while (!part.at_end() && !part.is_full()) part.emit_step(depth);
    builder.CreateStore(builder.getInt64(1), function->getArg(2));
    builder.CreateRetVoid();
    next_ = part.next_;

    Value* finished = context_.new_counter();
    builder_.CreateStore(builder_.getInt64(0), finished);
    builder_.CreateCall(function, {context_.frame, values_, finished});
    emit_return_if(builder_, builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt64Ty(), finished)));
  }

  void emit(const plan::LoopBegin& loop, int depth) {
    const auto count = [&]() -> Value* {
      if (loop.counter.valid())
        return builder_.CreateLoad(builder_.getInt64Ty(), context_.base(loop.counter));
      return loop.length ? context_.value(*loop.length) : builder_.getInt64(loop.count);
    };
    const auto iterate = [&] {
      std::vector<Value*> turn = {builder_.getInt64(0)};
      emit_do_while(builder_, turn, [&] {
        emit_return_if(builder_, context_.interrupted());
        Value* done = builder_.CreateNSWAdd(turn[0], builder_.getInt64(1));
        builder_.CreateStore(loop.reversed ? builder_.CreateSub(count(), done) : turn[0],
                             context_.position_slot(depth));
        emit_block(depth + 1);
        turn[0] = done;
        return builder_.CreateICmpSLT(done, count());
      });
    };
    if (!loop.counter.valid()) return iterate();
    emit_if(builder_, builder_.CreateIsNotNull(count()), iterate);
  }

  void emit(const plan::SetSize& set, int /*depth*/) {
    Value* size = builder_.CreateLoad(builder_.getInt64Ty(), context_.base(set.value));
    builder_.CreateStore(size, context_.size_slot(builder_, set.size.value));
  }

  void emit(const plan::Kernel& kernel, int /*depth*/) {
    if (kernel.shared) {
      std::vector<std::uint64_t> numbers;
      context_.list_parameters(*kernel.shared, numbers);
      context_.give_parameters(context_.table_of(numbers));
    }
    emit_kernel_of(next_ - 1);
  }

  void emit_kernel_of(std::size_t step) {
    const auto& kernel = std::get<plan::Kernel>(context_.plan.steps[step]);
    emit_launch(context_, kernel, declare_kernel(module_, context_.plan, step));
    // An interrupted kernel leaves its work half done, and an index from it could point anywhere.
    if (!kernel.splits.empty()) emit_return_if(builder_, context_.interrupted());
    if (!kernel.checks().empty()) emit_return_if(builder_, context_.faulted());
  }

  void emit(const plan::Call& call, int /*depth*/) { emit_routine_call(context_, call); }

  static void emit(const plan::Nest&, int /*depth*/) { throw InternalError("a nest is in no kernel"); }
  static void emit(const plan::LoopEnd&, int /*depth*/) {
    throw InternalError("a loop ends that has not begun");
  }

  void emit(const plan::Perform& perform, int /*depth*/) {
    if (!perform.effect.valid()) return;
    for (std::size_t n = 0; n < perform.values.size(); ++n) {
      store_field(builder_, context_.base(perform.values[n]), values_, sizeof(void*) * n);
    }
    llvm::Type* pointer = builder_.getPtrTy();
    auto* type = llvm::FunctionType::get(builder_.getInt32Ty(), {pointer, builder_.getInt64Ty(), pointer},
                                         /*isVarArg=*/false);
    Value* callback = builder_.CreateLoad(pointer, context_.state_field(offsetof(CallState, perform)));
    Value* host = builder_.CreateLoad(pointer, context_.state_field(offsetof(CallState, host)));
    emit_return_if(builder_, builder_.CreateIsNotNull(builder_.CreateCall(
                                 type, callback, {host, builder_.getInt64(perform.effect.value), values_})));
  }

  FunctionContext& context_;
  Builder& builder_;
  llvm::Module& module_;
  Value* values_;  // room for the arrays of any effect
  std::size_t next_ = 0;
  std::size_t own_steps_ = 0;
};

}  // namespace
}  // namespace rosetta::emit

namespace rosetta {

llvm::Function* emit_entry(llvm::Module& module, const Planned& planned, const Target& target) {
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
  emit::store_field(builder, emit::at_offset(builder, function->getArg(1), planned.arena.shared), frame,
                    offsetof(Frame, scratch));
  emit::store_field(builder, builder.getInt64(planned.arena.per_thread), frame,
                    offsetof(Frame, scratch_bytes));
  emit::store_field(builder, builder.getInt64(0), frame, offsetof(Frame, fault_lock));
  emit::FunctionContext context(builder, *planned.plan, target, frame, nullptr);
  emit::StepEmitter(context, values).emit_block(0);
  builder.CreateRetVoid();
  return function;
}

}  // namespace rosetta
