#include "codegen/plan/fuse/pieces.h"

#include <algorithm>

#include "codegen/plan/summation.h"
#include "codegen/plan/walk.h"

namespace rosetta::plan {
namespace {

// A buffer for each task's result. Returns the nest that combines them into the place where the store was
// bound.
Nest redirect_to_partials(Plan& plan, Kernel::Stage& stage, const Splits& splits, bool widen) {
  Nest& nest = stage.nest;
  Store& store = nest.stores[0];
  const Expr reduce = nest[store.value];
  const Walk walk = walk_of(plan, nest, store);
  Buffer partials{.dtype = plan[store.access.buffer].dtype, .node = plan[store.access.buffer].node};
  if (widen) partials.dtype = DType::F64;
  Nest combine{.loops = nest.loops, .trips = nest.trips};
  combine.summation = std::max(combine.summation, nest.summation);
  for (const LoopId loop : loops_in(nest.reduced())) combine.loops[loop].extent = 1;
  std::vector<LoopId> kept = nest.loops.all_ids();
  std::erase_if(kept, [&](LoopId loop) { return has(nest.reduced(), loop); });
  std::ranges::stable_sort(kept, std::greater<>(), [&](LoopId loop) { return std::abs(walk.strides[loop]); });

  Access written;
  Access read;
  for (const SplitId id : splits.ids()) {
    if (!has(nest.reduced(), stage.loops[id])) continue;
    const Split& split = splits[id];
    partials.extents.push_back(split.chunks());
    written.index.emplace_back(chunk_of(id));
    std::optional<Length> tasks = split.length;
    if (tasks) tasks->unit *= split.tile * split.run;
    read.index.push_back(combine.add_loop({split.chunks(), NestLoop::Role::Reduced, split.name, tasks}));
  }
  for (const LoopId loop : kept) {
    partials.extents.push_back(nest.loops[loop].extent);
    written.index.emplace_back(local(loop));
    read.index.emplace_back(local(loop));
  }
  const ValueType type = value_type(partials.dtype);
  written.buffer = read.buffer = plan.add(std::move(partials));

  const ExprId total = combine.reduce(reduce.op, combine.load(type, std::move(read)), reduce.check);
  combine.stores.push_back({.access = store.access, .value = combine.converted(total, reduce.type)});
  coalesce_loops(combine);
  store.access = std::move(written);
  return combine;
}

}  // namespace

Pieces pieces_of(const Nest& nest, const PerSplit<LoopId>& loops, const Splits& splits) {
  Pieces pieces;
  for (const SplitId split : splits.ids()) {
    if (!loops[split].valid() || nest.loops[loops[split]].role != NestLoop::Role::Reduced) continue;
    pieces.results *= splits[split].chunks();
    pieces.run *= splits[split].run;
  }
  pieces.widens = nest[nest.stores[0].value].is_float_sum() && pieces.run > most_pieces(nest.summation);
  return pieces;
}

std::optional<Nest> reduce_in_pieces(Plan& plan, Kernel::Stage& stage, const Splits& splits) {
  Nest& nest = stage.nest;
  const Pieces pieces = pieces_of(nest, stage.loops, splits);
  std::optional<Nest> combine;
  if (pieces.results > 1 || pieces.widens) combine = redirect_to_partials(plan, stage, splits, pieces.widens);
  if (pieces.run == 1) return combine;

  Linear turns;
  for (const SplitId split : splits.ids()) {
    if (has(nest.reduced(), stage.loops[split])) turns = turns + Linear(turn_of(split));
  }
  const Expr reduce = nest[nest.stores[0].value];
  const ValueType type = pieces.widens ? ValueType::F64 : reduce.type;
  Store& store = nest.stores[0];
  const ExprId first = nest.compare(ScalarOp::Equal, turns);
  const ExprId so_far =
      nest.map(ScalarOp::Where, type,
               {first, nest.add(identity_expr(type, reduce.op)), nest.load(type, store.access)});
  store.resumes = {.is_first_tile = first, .piece = nest.converted(store.value, type)};
  store.value = nest.map(reduce.op, type, {so_far, store.resumes->piece}, reduce.check);
  return combine;
}

}  // namespace rosetta::plan
