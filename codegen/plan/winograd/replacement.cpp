#include "codegen/plan/winograd/replacement.h"

#include <utility>

namespace rosetta::plan {

Replacement::Replacement(Plan& plan, Nest replaced) : Sketcher(plan, replaced), plain(std::move(replaced)) {
  for (const NestLoop& loop : plain.loops) own_.push_back(dimension(loop.name, loop.extent, loop.length));
}

Dimensions Replacement::own_all(LoopMask loops) const {
  Dimensions chosen;
  for (const LoopId loop : loops_in(loops)) chosen.push_back(own(loop));
  return chosen;
}

Access Replacement::moved(Access access, const Sketch& sketch) const {
  for (Linear& index : access.index) index = index.at([&](LoopId loop) { return sketch.at(own(loop)); });
  return access;
}

Nest Replacement::moved(const Neighbour& neighbour, const Sketch& sketch) const {
  const std::vector<Linear> loops = moved(Access{.index = neighbour.loops}, sketch).index;
  Nest work = neighbour.nest;
  for_each_linear(work,
                  [&](Linear& index) { index = index.at([&](LoopId loop) { return loops[loop.index()]; }); });
  return work;
}

}  // namespace rosetta::plan
