#include "codegen/emit/kernel.h"

#include <llvm/IR/Module.h>

#include <ranges>

#include "codegen/emit/nest.h"
#include "codegen/emit/operations.h"
#include "codegen/emit/team.h"

namespace rosetta::emit {
namespace {

using llvm::Value;
using plan::Kernel;
using plan::SplitId;
using plan::Var;

class KernelEmitter {
 public:
  KernelEmitter(FunctionContext& context, const Kernel& kernel)
      : context_(context), builder_(context.builder), kernel_(kernel), tiles_(kernel.splits.size()) {
    if (kernel.skipping) guard_failed_ = context.new_counter();
    for (const Kernel::Stage& stage : kernel.stages) {
      last_tiles_.push_back(stage.is_hoisted() ? context.new_counter() : nullptr);
      if (last_tiles_.back()) builder_.CreateStore(builder_.getInt64(-1), last_tiles_.back());
    }
    for (const plan::WrittenBehind& array : kernel.written_behind) writers_.emplace_back(context, array);
  }

  void finish() {
    for (const TileWriter& writer : writers_) writer.emit_rest();
    // Stores that pass the caches keep no order with others, such as the one that tells of the kernel's end.
    if (!writers_.empty()) builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
  }

  void emit_task(Value* task) {
    const std::vector<SplitId> splits = kernel_.splits.all_ids();
    for (const SplitId split : std::views::reverse(splits)) {
      Value* chunks = count_chunks(context_, kernel_.splits[split]);
      context_.define(chunk_of(split), builder_.CreateURem(task, chunks));
      task = builder_.CreateUDiv(task, chunks);
    }
    if (!kernel_.skipping) return emit_runs(0);
    emit_loop(builder_, builder_.getInt64(0), builder_.getInt64(2), 1, [&](Value* attempt) {
      speculating_ = builder_.CreateIsNull(attempt);
      Value* failed = builder_.CreateSelect(speculating_, builder_.getInt64(0),
                                            builder_.CreateLoad(builder_.getInt64Ty(), guard_failed_));
      builder_.CreateStore(failed, guard_failed_);
      emit_if(builder_, builder_.CreateOr(speculating_, builder_.CreateIsNotNull(failed)),
              [&] { emit_runs(0); });
    });
  }

 private:
  void emit_runs(std::size_t depth) {
    if (depth == kernel_.splits.size()) return emit_tile();
    const SplitId at(depth);
    const plan::Split& split = kernel_.splits[at];
    Value* first = builder_.CreateMul(context_.value(chunk_of(at)), builder_.getInt64(split.run));
    const auto emit_turn = [&](Value* turn) {
      tiles_[at] = builder_.CreateAdd(first, turn);
      if (split.from_both_ends) tiles_[at] = from_both_ends(tiles_[at], count_tiles(context_, split));
      context_.define(turn_of(at), turn);
      Value* origin = builder_.CreateMul(tiles_[at], builder_.getInt64(split.tile));
      context_.define(origin_of(at), origin, split.tile);
      if (split.length) {
        Value* left = builder_.CreateSub(context_.value(*split.length), origin);
        context_.define(extent_of(at), lesser(builder_, left, builder_.getInt64(split.tile)));
      }
      emit_runs(depth + 1);
    };
    if (split.run == 1) return emit_turn(builder_.getInt64(0));
    Value* left = builder_.CreateSub(count_tiles(context_, split), first);
    emit_loop(builder_, builder_.getInt64(0), lesser(builder_, left, builder_.getInt64(split.run)), 1,
              emit_turn);
  }

  Value* from_both_ends(Value* number, Value* count) {
    Value* half = builder_.CreateLShr(number, 1);
    return builder_.CreateSelect(builder_.CreateTrunc(number, builder_.getInt1Ty()),
                                 builder_.CreateSub(builder_.CreateSub(count, builder_.getInt64(1)), half),
                                 half);
  }

  void define_limit(const plan::Skipping& skipping) {
    Value* granule = builder_.getInt64(skipping.granule);
    Value* all = builder_.getInt64(skipping.columns);
    Value* shown = greater(builder_, context_.value(skipping.shown), granule);
    shown = builder_.CreateMul(divided_up(builder_, shown, skipping.granule), granule);
    context_.define({Var::Kind::Limit, 0},
                    builder_.CreateSelect(speculating_, lesser(builder_, shown, all), all));
  }

  void test_guards(const plan::Skipping& skipping) {
    Value* failed = builder_.CreateLoad(builder_.getInt64Ty(), guard_failed_);
    for (const plan::BufferId guard : skipping.guards) {
      Value* flag =
          builder_.CreateLoad(stored_type(builder_, context_.plan[guard].dtype), context_.base(guard));
      failed = builder_.CreateOr(
          failed, builder_.CreateZExt(builder_.CreateFCmpUNO(flag, flag), builder_.getInt64Ty()));
    }
    builder_.CreateStore(failed, guard_failed_);
  }

  void emit_tile() {
    if (kernel_.skipping) define_limit(*kernel_.skipping);
    for (int n = 0; n < static_cast<int>(writers_.size()); ++n)
      context_.define({Var::Kind::Staged, n}, writers_[n].emit_place());
    emit_stages();
    if (kernel_.skipping) test_guards(*kernel_.skipping);
  }

  void emit_stages() {
    if (!kernel_.splits.empty()) emit_return_if(builder_, context_.interrupted());
    for (std::size_t at = 0; at < kernel_.stages.size(); ++at) {
      const Kernel::Stage& stage = kernel_.stages[at];
      const auto emit_stage = [&] { emit_variants(stage, kernel_.tails_of(stage), 0, 1); };
      if (!last_tiles_[at]) {
        emit_stage();
        continue;
      }
      Value* tile = builder_.getInt64(0);
      for (const SplitId split : kernel_.splits.ids()) {
        if (!stage.is_cut_by(split)) continue;
        tile = builder_.CreateAdd(builder_.CreateMul(tile, builder_.getInt64(kernel_.splits[split].tiles())),
                                  tiles_[split]);
      }
      Value* last = builder_.CreateLoad(builder_.getInt64Ty(), last_tiles_[at]);
      builder_.CreateStore(tile, last_tiles_[at]);
      emit_if(builder_, builder_.CreateICmpNE(tile, last), emit_stage);
    }
  }

  // `variant` is settled but for these tails. The first one's bit in it is `weight`.
  void emit_variants(const Kernel::Stage& stage, std::span<const SplitId> tails, std::size_t variant,
                     std::size_t weight) {
    if (tails.empty()) return emit_variant(stage, variant);
    emit_if(
        builder_,
        builder_.CreateICmpULT(tiles_[tails[0]], builder_.getInt64(kernel_.splits[tails[0]].tiles() - 1)),
        [&] { emit_variants(stage, tails.subspan(1), variant, 2 * weight); },
        [&] { emit_variants(stage, tails.subspan(1), variant + weight, 2 * weight); });
  }

  void emit_variant(const Kernel::Stage& stage, std::size_t variant) {
    const plan::ScheduledNest& nest = stage.variants[variant];
    if (nest.frees_registers)
      emit_free_vector_registers(builder_, context_.target.vector_registers, context_.target.vector_bytes);
    emit_nest(context_, nest, writers_);
    for (const TileWriter& writer : writers_) {
      if (&kernel_.stages[writer.array().stage] == &stage) writer.emit_next(variant);
    }
  }

  FunctionContext& context_;
  Builder& builder_;
  const Kernel& kernel_;
  // For a hoisted stage, the tile that it last ran on.
  std::vector<Value*> last_tiles_;
  plan::PerSplit<Value*> tiles_;   // the present one along each split
  Value* speculating_ = nullptr;   // that the hidden columns add nothing
  Value* guard_failed_ = nullptr;  // where that is noted
  std::vector<TileWriter> writers_;
};

}  // namespace

llvm::Function* declare_kernel(llvm::Module& module, const plan::Plan& plan, std::size_t step) {
  const std::string name = "kernel" + plan.name + "." + std::to_string(code_of(plan, step) + 1);
  llvm::Function* known = module.getFunction(name);
  return known != nullptr ? known : declare_function(module, name, "piipp");
}

void emit_kernel(llvm::Module& module, const plan::Plan& plan, std::size_t step, const Target& target) {
  const auto& kernel = std::get<Kernel>(plan.steps[step]);
  llvm::Function* function = declare_kernel(module, plan, step);
  Builder builder(llvm::BasicBlock::Create(module.getContext(), "", function));
  FunctionContext context(builder, plan, target, function->getArg(0), function->getArg(3));
  if (kernel.shared) context.take_parameters(*kernel.shared);
  KernelEmitter emitter(context, kernel);
  const auto emit_task = [&](Value* task) { emitter.emit_task(task); };
  if (kernel.tasks() == 1) {
    emit_task(builder.getInt64(0));
  } else if (kernel.portions > 1) {
    emit_claimed_tasks(builder, function->getArg(1), function->getArg(2), function->getArg(4), emit_task);
  } else {
    emit_loop(builder, function->getArg(1), function->getArg(2), 1, emit_task);
  }
  emitter.finish();
  builder.CreateRetVoid();
}

}  // namespace rosetta::emit
