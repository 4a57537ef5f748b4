#include "codegen/plan/fuse/kernel.h"

#include <algorithm>
#include <utility>

#include "codegen/plan/fuse/pieces.h"
#include "codegen/plan/fuse/tiling.h"

namespace rosetta::plan {
namespace {

// LLVM's time grows faster than a function does.
constexpr std::size_t kMostUncutNests = 24;
constexpr double kMostUncutBytes = 4 << 20;  // all the buffers of a kernel are alive at once

// Makes a nest's loops run over one tile. A local buffer then holds just that tile.
void localise(Plan& plan, Kernel::Stage& stage, const Splits& splits, const IdSet<BufferId>& locals) {
  for (const SplitId split : splits.ids()) {
    const LoopId loop = stage.loops[split];
    if (!loop.valid()) continue;
    stage.nest.loops[loop].extent = splits[split].tile;
    if (splits[split].length) stage.nest.loops[loop].length = {Linear(extent_of(split))};
    for_each_linear(stage.nest, [&](Linear& linear) {
      linear = linear + Linear(origin_of(split)) * linear.stride(local(loop));
    });
  }
  for_each_access(stage.nest, [&](Access& access) {
    if (!locals.contains(access.buffer)) return;
    for (const SplitId split : splits.ids()) {
      const int dimension = cut_dimension(access, stage.loops[split]);
      if (dimension < 0) continue;
      // Of a pack's dimensions, only those that its own nest cuts have shrunk.
      const Linear coordinate(local(stage.loops[split]));
      if (writes(stage.nest, access.buffer)) plan[access.buffer].extents[dimension] = splits[split].tile;
      if (plan[access.buffer].extents[dimension] == splits[split].tile) access.index[dimension] = coordinate;
    }
  });
}

bool can_repeat(const Group& group, const IdSet<BufferId>& locals) {
  IdSet<BufferId> read;
  for (const Group::Member& member : group.members) {
    if (member.unit->nest.condition.valid() || member.unit->nest.live.valid()) return false;
    for (const Walk& walk : member.unit->profile.walks) {
      if (walk.adds || (walk.writes && read.contains(walk.access->buffer))) return false;
      if (!walk.writes && !locals.contains(walk.access->buffer)) read.insert(walk.access->buffer);
    }
  }
  return true;
}

double bytes_written(const Group& group) {
  double bytes = 0;
  for (const Group::Member& member : group.members) {
    const Walk& store = member.unit->profile.walks.back();
    bytes += footprint(store, member.unit->extents) * static_cast<double>(store.element_bytes);
  }
  return bytes;
}

}  // namespace

void KernelWriter::add(Group group) {
  std::vector<SplitId> cut;
  for (const SplitId split : group.splits.ids()) {
    if (group.splits[split].tiles() > 1) cut.push_back(split);
  }
  group.select_splits(cut);
  if (cut.empty()) {
    std::ranges::move(group.members, std::back_inserter(uncut_.members));
    if (uncut_.members.size() >= kMostUncutNests || bytes_written(uncut_) > kMostUncutBytes) flush();
    return;
  }
  flush();
  for (Nest& nest : write(group)) {
    Group combining = group_of(std::make_shared<Unit>(plan_, std::move(nest), 0, target_), false);
    choose_tiling(plan_, combining, users_, target_);
    add(std::move(combining));
  }
}

void KernelWriter::flush() {
  if (!uncut_.members.empty()) write(std::exchange(uncut_, {}));
}

std::vector<Nest> KernelWriter::write(const Group& group) {
  Kernel kernel{.splits = group.splits, .locals = users_.locals_of(group), .parallel = group.parallel};
  kernel.repeatable = can_repeat(group, kernel.locals);
  if (group.parallel) {
    kernel.portions = static_cast<std::int64_t>(
        std::clamp(group.cycles / target_.machine.least_portion, 1.0, static_cast<double>(kernel.tasks())));
  }

  std::vector<Nest> following;
  for (const Group::Member& member : group.members) {
    Kernel::Stage& stage = kernel.stages.emplace_back(Kernel::Stage{member.unit->nest, member.loops});
    if (std::optional<Nest> combine = reduce_in_pieces(plan_, stage, group.splits))
      following.push_back(std::move(*combine));
    localise(plan_, stage, group.splits, kernel.locals);
    stage.nest.trips *= kernel.tiles_of(stage);
  }
  for (const BufferId buffer : kernel.locals) {
    if (!group.splits.empty()) plan_[buffer].home = Buffer::Home::Scratch;
  }

  plan_.steps.emplace_back(std::move(kernel));
  return following;
}

}  // namespace rosetta::plan
