#include "codegen/plan/winograd/stand_in.h"

#include <algorithm>
#include <utility>

namespace rosetta::plan {

using Role = NestLoop::Role;

StandIn::StandIn(Plan& plan, Nest replaced) : Sketcher(plan, replaced), plain(std::move(replaced)) {
  for (const NestLoop& loop : plain.loops) own_.push_back(dimension(loop.name, loop.extent));
}

Dimensions StandIn::own_all(LoopMask loops) const {
  Dimensions chosen;
  for (int loop = 0; loop < plain.rank(); ++loop) {
    if (has(loops, loop)) chosen.push_back(own(loop));
  }
  return chosen;
}

Access StandIn::moved(Access access, const Sketch& sketch) const {
  for (Linear& index : access.index) {
    index = index.substituted(
        [&](Var var) { return var.kind == Var::Kind::Local ? sketch.at(own(var.index)) : Linear(var); });
  }
  return access;
}

void StandIn::do_work_of(const Neighbour& neighbour, const Access& instead, Sketch& sketch) const {
  const std::vector<Linear> loops = moved({.index = neighbour.loops}, sketch).index;
  Nest work = neighbour.nest;
  for_each_linear(work, [&](Linear& index) {
    index = index.substituted(
        [&](Var var) { return var.kind == Var::Kind::Local ? loops[var.index] : Linear(var); });
  });
  for_each_access(work, [&](Access& access) {
    if (access.buffer == neighbour.shared.buffer) access = instead;
  });
  sketch.take_in(std::move(work));
}

Sketched StandIn::test_finite(const Sketched& values, const Dimensions& apart) {
  const Sketched zeros = buffer(apart);
  Dimensions within = values.dimensions;
  std::erase_if(within, [&](Dimension each) { return std::ranges::count(apart, each) > 0; });
  Sketch test = nest(zeros.dimensions);
  test.add_loops(within, Role::Reduced);
  test.store(test.place(zeros), test.sum(test.load(test.place(values)) * 0));
  add(std::move(test));
  return zeros;
}

Sketch StandIn::remedy(const Sketched& test) const {
  Sketch redo = nest({});
  for (const Role role : {Role::Free, Role::Overlapping, Role::Reduced})
    redo.add_loops(own_all(plain.loops_that_are(role)), role);
  redo.only_if_not_zero(redo.load(redo.place(test)));
  return redo;
}

Sketch StandIn::remedy(const Sketched& test, const Dimensions& dimensions,
                       const std::map<Dimension, std::int64_t>& shortened) const {
  Sketch redo = nest(dimensions, shortened);
  redo.only_if_not_zero(redo.load(redo.place(test)));
  return redo;
}

}  // namespace rosetta::plan
