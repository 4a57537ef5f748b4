#include "codegen/plan/winograd/convolution.h"

#include <algorithm>
#include <cmath>

#include "codegen/plan/walk.h"
#include "codegen/plan/winograd/transforms.h"

namespace rosetta::plan {
namespace {

using Part = Convolution::Part;
using Side = Convolution::Side;

constexpr int kFewestTaps = 3;
constexpr double kLeastProducts = 2e6;  // a smaller convolution is not worth the longer compilation
constexpr double kFewestLanes = 8;
constexpr double kLeastFillOfLanes = 0.75;
constexpr double kLeastFillOfBlocks = 0.6;
// Products saved for each channel and filter, to pay for the kernel's own transform.
constexpr double kLeastSavedInAll = 3400;
// The same for each result. A kernel's gradient has more to pay for: its remedy keeps both factors whole.
constexpr double kLeastSavedForKernel = 15;

// Each position loop and kernel loop that move the image together, and only so.
std::vector<Side> sides_of(const Nest& nest, const Access& image, LoopMask of_kernel, LoopMask of_result) {
  std::vector<Side> sides;
  for (int dimension = 0; dimension < std::ssize(image.index); ++dimension) {
    const std::vector<Linear::Term> terms = image.index[dimension].only(Var::Kind::Local).terms();
    if (terms.size() != 2 || terms[0].stride != 1 || terms[1].stride != 1) continue;
    Side side{.position = terms[0].var.index, .tap = terms[1].var.index, .dimension = dimension};
    if (has(of_kernel, side.position)) std::swap(side.position, side.tap);
    side.count = nest.loops[side.position].extent;
    const bool slides = has(of_result & ~of_kernel, side.position) && has(of_kernel & ~of_result, side.tap);
    const auto moved = std::ranges::count_if(image.index, [&](const Linear& index) {
      return index.stride(local(side.position)) != 0 || index.stride(local(side.tap)) != 0;
    });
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
  if (sides.size() != 2) return false;
  found.y = sides[0];
  found.x = sides[1];
  const std::int64_t taps = nest.loops[found.y.tap].extent;
  if (taps != nest.loops[found.x.tap].extent || taps < kFewestTaps || taps >= kPoints) return false;
  found.taps = static_cast<int>(taps);
  found.block = kPoints + 1 - found.taps;
  const LoopMask sliding =
      bit(found.y.position) | bit(found.y.tap) | bit(found.x.position) | bit(found.x.tap);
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
    for (const Touch& touch : touches(*reader)) {
      if (touch.access->buffer != buffer) continue;
      const Linear& index = touch.access->index[dimension];
      if (index.only(Var::Kind::Local).terms() != index.terms()) return whole;
      const auto [least, greatest] = range_of(index, reader->extents());
      range = {std::min(range.first, least), std::max(range.second, greatest)};
    }
  }
  return range;
}

bool clears(const Plan& plan, const Step& step, BufferId buffer) {
  const auto* nest = std::get_if<Nest>(&step);
  return nest && nest->stores.size() == 1 && nest->stores[0].access.buffer == buffer &&
         (*nest)[nest->stores[0].value] == constant_expr(ValueType::F32, 0) &&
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
    const Linear& index = found.image.index[dimension];
    if (index.terms().size() != 2) return false;
    const auto [least, greatest] = range_read(plan, lifetimes, buffer, dimension, step);
    side->first = least - index.offset();
    side->count = greatest - least + 1;
    covered *= static_cast<double>(plan[buffer].extents[dimension]);
    const bool meets_window =
        side->first + side->count > 0 && side->first < nest.loops[side->position].extent + found.taps - 1;
    if (side->count < 1 || !meets_window) return false;
  }
  return covered == plan[buffer].volume();
}

bool pays(const Convolution& found, const Nest& nest, const Target& target) {
  // The transforms take a vector for every few channels and filters, however few of its lanes those fill.
  const double lanes = std::max(kFewestLanes, target.vector_bytes / 4.0);
  const double channels = nest.volume(found.channels) / lanes;
  const double filters = nest.volume(found.filters) / lanes;
  if (std::min(channels, filters) < kLeastFillOfLanes || channels * filters < 1) return false;

  const auto covered =
      static_cast<double>(round_up(found.y.count, found.block) * round_up(found.x.count, found.block));
  const double saved = found.taps * found.taps - std::pow(kPoints, 2) / std::pow(found.block, 2);
  if (found.stored == Part::Kernel && saved * channels * filters < kLeastSavedForKernel) return false;
  return nest.volume(nest.all_loops()) >= kLeastProducts &&
         saved * covered * nest.volume(found.images & ~found.groups) >= kLeastSavedInAll &&
         nest.volume(bit(found.y.position) | bit(found.x.position)) >= kLeastFillOfBlocks * covered;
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
      if (store.adds && !find_wanted_image(trial, plan, lifetimes, step)) continue;
      if (pays(trial, *nest, target) && (!best || trial.taps < best->taps)) best = trial;
    }
  }
  return best;
}

}  // namespace rosetta::plan
