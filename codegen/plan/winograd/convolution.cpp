#include "codegen/plan/winograd/convolution.h"

#include <algorithm>

#include "codegen/plan/walk.h"
#include "codegen/plan/winograd/saving.h"

namespace rosetta::plan {
namespace {

using Part = Convolution::Part;
using Side = Convolution::Side;

constexpr std::int64_t kWidestStride = 2;  // the code grows with it

// Each position loop and kernel loop that move the image together, and only so.
std::vector<Side> sides_of(const Nest& nest, const Access& image, LoopMask of_kernel, LoopMask of_result) {
  std::vector<Side> sides;
  for (int dimension = 0; dimension < std::ssize(image.index); ++dimension) {
    const std::vector<Linear::Term> terms = image.index[dimension].only(Var::Kind::Local).terms();
    if (terms.size() != 2) continue;
    Side side{.position = terms[0].var.loop(), .tap = terms[1].var.loop(), .dimension = dimension};
    if (has(of_kernel, side.position)) std::swap(side.position, side.tap);
    side.count = side.positions = nest.loops[side.position].extent;
    side.taps = nest.loops[side.tap].extent;
    side.stride = image.index[dimension].stride(local(side.position));
    if (image.index[dimension].stride(local(side.tap)) != 1 || side.stride < 1 || side.stride >= side.taps ||
        side.stride > kWidestStride)
      continue;
    const bool slides = has(of_result & ~of_kernel, side.position) && has(of_kernel & ~of_result, side.tap);
    const auto moved = std::ranges::count_if(image.index, [&](const Linear& index) {
      return index.stride(local(side.position)) != 0 || index.stride(local(side.tap)) != 0;
    });
    side.inside.end = side.reach();
    if (slides && moved == 1) sides.push_back(side);
  }
  return sides;
}

// Fills in the loops, if the accesses have the parts that it gives them.
bool find_loops(Convolution& found, const Nest& nest) {
  const LoopMask of_image = dependence(found.image, {});
  const LoopMask of_kernel = dependence(found.kernel, {});
  const LoopMask of_result = dependence(found.result, {});
  const std::vector<Side> sides = sides_of(nest, found.image, of_kernel, of_result);
  if (sides.empty() || sides.size() > 2) return false;
  if (sides.size() == 2) found.y = sides.front();
  found.x = sides.back();
  const LoopMask sliding = found.y.loops() | found.x.loops();
  found.images = of_image & of_result & ~sliding;
  found.groups = found.images & of_kernel;
  found.channels = of_image & of_kernel & ~of_result & ~sliding;
  found.filters = of_result & of_kernel & ~of_image;
  return (found.images | found.channels | found.filters | sliding) == nest.all_loops() &&
         nest.loops_that_are(NestLoop::Role::Overlapping) == (found.stored == Part::Image ? sliding : 0);
}

// The least and the greatest coordinate along a dimension at which any step but this one reads a buffer.
std::pair<std::int64_t, std::int64_t> range_read(const Plan& plan, const Lifetimes& lifetimes,
                                                 BufferId buffer, int dimension, int step) {
  const std::pair whole(std::int64_t{0}, plan[buffer].extents[dimension] - 1);
  if (plan[buffer].dense || plan[buffer].carried) return whole;
  std::pair range(whole.second, whole.first);
  for (const Use& use : lifetimes.uses(buffer)) {
    if (use.writes || use.step == step) continue;
    const auto* reader = std::get_if<Nest>(&plan.steps[use.step]);
    if (!reader) return whole;
    for (const Reference& reference : references(*reader)) {
      if (reference.access->buffer != buffer) continue;
      const Linear& index = reference.access->index[dimension];
      if (index.only(Var::Kind::Local).terms() != index.terms()) return whole;
      const auto [least, greatest] = range_of(index, reader->extents());
      range = {std::min(range.first, least), std::max(range.second, greatest)};
    }
  }
  return range;
}

bool clears(const Plan& plan, const Step& step, BufferId buffer) {
  const Nest* nest = as_clearing(step);
  return nest && nest->stores[0].access.buffer == buffer &&
         nest->volume(nest->all_loops()) == plan[buffer].volume();
}

// Nobody reads the part of an image's gradient that falls on its padding, so no block need cover that.
bool find_wanted_image(Convolution& found, const Plan& plan, const Lifetimes& lifetimes, int step) {
  const Nest& nest = std::get<Nest>(plan.steps[step]);
  const BufferId buffer = found.image.buffer;
  if (step == 0 || !clears(plan, plan.steps[step - 1], buffer)) return false;
  double covered = nest.volume(found.images | found.channels);
  for (Side* side : {&found.y, &found.x}) {
    const int dimension = side->dimension;
    if (dimension < 0) continue;
    const Linear& index = found.image.index[dimension];
    if (index.terms().size() != 2) return false;
    const auto [least, greatest] = range_read(plan, lifetimes, buffer, dimension, step);
    side->first = least - index.offset();
    side->count = greatest - least + 1;
    covered *= static_cast<double>(plan[buffer].extents[dimension]);
    if (side->count < 1 || side->first + side->count <= 0 || side->first >= side->reach()) return false;
  }
  return covered == plan[buffer].volume();
}

// Margins are of use only along the sides, where blocks know of them.
bool fits(const Neighbour& neighbour, const Convolution& found, const Plan& plan) {
  const Access& shared = neighbour.shared;
  for (int dimension = 0; dimension < std::ssize(shared.index); ++dimension) {
    const auto [first, end] = neighbour.inside[dimension];
    const Side& side = dimension == found.y.dimension ? found.y : found.x;
    const Linear& index = shared.index[dimension];
    const bool is_met =
        shared == found.image && dimension == side.dimension
            ? index.terms().size() == 2 && end > index.offset() && first < index.offset() + side.reach()
            : end - first == plan[shared.buffer].extents[dimension];
    if (!is_met) return false;
  }
  return true;
}

void find_neighbours(Convolution& found, const Plan& plan, const Lifetimes& lifetimes, int step) {
  if (found.stored != Part::Image) found.padding = find_padding(plan, lifetimes, step, found.image);
  if (found.stored != Part::Kernel)
    found.reader =
        find_reader(plan, lifetimes, step, found.stored == Part::Image ? found.image : found.result);
  for (std::optional<Neighbour>* neighbour : {&found.padding, &found.reader}) {
    if (*neighbour && !fits(**neighbour, found, plan)) neighbour->reset();
  }
  for (Side* side : {&found.y, &found.x}) {
    if (!found.padding || side->dimension < 0) continue;
    const auto [first, end] = found.padding->inside[side->dimension];
    const std::int64_t offset = found.image.index[side->dimension].offset();
    side->inside = {std::max<std::int64_t>(0, first - offset), std::min(side->reach(), end - offset)};
  }
}

bool sums_products_of_loads(const Nest& nest) {
  const Expr& sum = nest[nest.stores[0].value];
  if (nest.exprs.size() != 4 || sum.kind != Expr::Kind::Reduce || sum.type != ValueType::F32 ||
      !nest.sums_products(sum))
    return false;
  return std::ranges::all_of(nest[sum.operands[0]].operands,
                             [&](ExprId factor) {
                               return nest[factor].kind == Expr::Kind::Load &&
                                      inputs_of(nest[factor]).empty();
                             }) &&
         inputs_of(nest.stores[0].access).empty();
}

}  // namespace

std::optional<Convolution> find_convolution(const Plan& plan, const Lifetimes& lifetimes, int step,
                                            const Target& target) {
  const auto* nest = std::get_if<Nest>(&plan.steps[step]);
  if (!nest || !sums_products_of_loads(*nest)) return {};
  const Store& store = nest->stores[0];
  const std::vector<ExprId>& factors = (*nest)[(*nest)[store.value].operands[0]].operands;
  // Over a tiny image, a kernel's gradient is also a convolution, by the result's gradient.
  std::optional<Convolution> best;
  for (const int first : {0, 1}) {
    const Access& a = (*nest)[factors[first]].access;
    const Access& b = (*nest)[factors[1 - first]].access;
    for (Convolution trial :
         {Convolution{Part::Result, a, b, store.access}, Convolution{Part::Kernel, a, store.access, b},
          Convolution{Part::Image, store.access, a, b}}) {
      if (store.adds != (trial.stored == Part::Image) || !find_loops(trial, *nest)) continue;
      // Only the number of images may vary, and not where a guard takes a sample of them.
      if ((nest->varying() & ~(trial.stored == Part::Kernel ? 0 : trial.images & ~trial.groups)) != 0)
        continue;
      if (store.adds && !find_wanted_image(trial, plan, lifetimes, step)) continue;
      if (choose_schemes(trial, *nest, target) && (!best || trial.x.taps < best->x.taps)) best = trial;
    }
  }
  if (best) find_neighbours(*best, plan, lifetimes, step);
  // The guard of a kernel's gradient samples windows that have no padding.
  if (best && best->stored == Part::Kernel &&
      std::min(best->y.interior().size(), best->x.interior().size()) < 1)
    return {};
  return best;
}

}  // namespace rosetta::plan
