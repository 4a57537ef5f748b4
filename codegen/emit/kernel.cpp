#include "codegen/emit/kernel.h"

#include <llvm/IR/Module.h>

#include "codegen/emit/nest.h"

namespace rosetta::emit {
namespace {

using llvm::Value;
using plan::Kernel;
using plan::Var;

class KernelEmitter {
 public:
  KernelEmitter(Surroundings& around, const Kernel& kernel)
      : around_(around), builder_(around.builder), kernel_(kernel), tiles_(kernel.splits.size()) {
    for (const Kernel::Stage& stage : kernel.stages) {
      last_tiles_.push_back(kernel.lasts_between_tiles(stage) ? around.new_counter() : nullptr);
      if (last_tiles_.back()) builder_.CreateStore(builder_.getInt64(-1), last_tiles_.back());
    }
  }

  void emit_task(Value* task) {
    for (int split = static_cast<int>(kernel_.splits.size()) - 1; split >= 0; --split) {
      Value* chunks = builder_.getInt64(kernel_.splits[split].chunks());
      around_.define({Var::Kind::Chunk, split}, builder_.CreateURem(task, chunks));
      task = builder_.CreateUDiv(task, chunks);
    }
    emit_runs(0);
  }

 private:
  void emit_runs(int at) {
    if (at == static_cast<int>(kernel_.splits.size())) return emit_stages();
    const plan::Split& split = kernel_.splits[at];
    Value* first = builder_.CreateMul(around_.value({Var::Kind::Chunk, at}), builder_.getInt64(split.run));
    const auto emit_step = [&](Value* step) {
      tiles_[at] = builder_.CreateAdd(first, step);
      around_.define({Var::Kind::Step, at}, step);
      around_.define({Var::Kind::Origin, at}, builder_.CreateMul(tiles_[at], builder_.getInt64(split.tile)));
      emit_runs(at + 1);
    };
    if (split.run == 1) return emit_step(builder_.getInt64(0));
    Value* left = builder_.CreateSub(builder_.getInt64(split.tiles()), first);
    emit_loop(builder_, builder_.getInt64(0),
              builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, left, builder_.getInt64(split.run)),
              emit_step);
  }

  void emit_stages() {
    if (!kernel_.splits.empty()) emit_return_if(builder_, around_.interrupted());
    for (std::size_t at = 0; at < kernel_.stages.size(); ++at) {
      const Kernel::Stage& stage = kernel_.stages[at];
      const auto emit_stage = [&] { emit_variants(stage, 0, 0, 1); };
      if (!last_tiles_[at]) {
        emit_stage();
        continue;
      }
      Value* tile = builder_.getInt64(0);
      for (int split = 0; split < static_cast<int>(kernel_.splits.size()); ++split) {
        if (!plan::has(stage.splits, split)) continue;
        tile = builder_.CreateAdd(builder_.CreateMul(tile, builder_.getInt64(kernel_.splits[split].tiles())),
                                  tiles_[split]);
      }
      Value* last = builder_.CreateLoad(builder_.getInt64Ty(), last_tiles_[at]);
      builder_.CreateStore(tile, last_tiles_[at]);
      emit_if(builder_, builder_.CreateICmpNE(tile, last), emit_stage);
    }
  }

  // `variant` is settled for the splits before this one, whose own bit in it is `weight`.
  void emit_variants(const Kernel::Stage& stage, int at, std::size_t variant, std::size_t weight) {
    if (at == static_cast<int>(kernel_.splits.size())) return emit_nest(around_, stage.variants[variant]);
    const plan::Split& split = kernel_.splits[at];
    if (!plan::has(stage.splits, at) || !split.has_tail())
      return emit_variants(stage, at + 1, variant, weight);
    emit_if(
        builder_, builder_.CreateICmpULT(tiles_[at], builder_.getInt64(split.tiles() - 1)),
        [&] { emit_variants(stage, at + 1, variant, 2 * weight); },
        [&] { emit_variants(stage, at + 1, variant + weight, 2 * weight); });
  }

  Surroundings& around_;
  Builder& builder_;
  const Kernel& kernel_;
  std::vector<Value*>
      last_tiles_;             // for a stage whose result lasts between tiles, the one that it last ran on
  std::vector<Value*> tiles_;  // the present one along each split
};

}  // namespace

llvm::Function* emit_kernel(llvm::Module& module, const plan::Plan& plan, const Kernel& kernel,
                            const Target& target) {
  Builder builder(module.getContext());
  llvm::Function* function = begin_function(builder, module, "kernel", "piip");
  Surroundings around(builder, plan, target, function->getArg(0), function->getArg(3));
  KernelEmitter emitter(around, kernel);
  if (kernel.tasks() == 1) {
    emitter.emit_task(builder.getInt64(0));
  } else {
    emit_loop(builder, function->getArg(1), function->getArg(2),
              [&](Value* task) { emitter.emit_task(task); });
  }
  builder.CreateRetVoid();
  return function;
}

}  // namespace rosetta::emit
