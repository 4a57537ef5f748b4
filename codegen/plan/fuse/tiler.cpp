#include "codegen/plan/fuse/tiler.h"

#include <bit>
#include <utility>

#include "codegen/plan/form.h"
#include "codegen/plan/fuse/tiling.h"

namespace rosetta::plan {

Group Tiler::alone(Nest nest, int position) {
  std::shared_ptr<const Unit::Speeds>& speeds = speeds_[CostForm(plan_, nest).key()];
  auto unit = std::make_shared<Unit>(plan_, std::move(nest), position, target_, speeds);
  speeds = unit->speeds;
  Group group = group_of(std::move(unit));
  tile(group);
  return group;
}

void Tiler::tile(Group& group) {
  CostForm form(plan_);
  const IdSet<BufferId> locals = users_.locals_of(group);
  form.add(std::ssize(group.splits));
  for (const Split& split : group.splits) {
    form.add(split.tile);
    form.add(split.run);
  }
  for (const Group::Member& member : group.members) {
    form.add(std::bit_cast<std::intptr_t>(member.unit->speeds.get()));  // there is one for each form of nest
    for (const LoopId loop : member.loops) form.add(loop.value);
    for (const Walk& walk : member.unit->profile.walks) {
      if (form.add_identity(walk.access->buffer)) form.add(locals.contains(walk.access->buffer) ? 1 : 0);
    }
  }
  for (const Split& split : group.splits) form.add(split.name);

  const auto [known, is_new] = tilings_.try_emplace(form.key());
  if (is_new) {
    choose_tiling(plan_, group, users_, target_);
    known->second = group;
    for (Group::Member& member : known->second.members) member.unit = nullptr;
    return;
  }
  Group tiled = known->second;
  for (std::size_t at = 0; at < tiled.members.size(); ++at) tiled.members[at].unit = group.members[at].unit;
  group = std::move(tiled);
}

}  // namespace rosetta::plan
