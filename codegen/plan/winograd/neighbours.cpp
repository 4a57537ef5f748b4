#include "codegen/plan/winograd/neighbours.h"

#include <algorithm>

namespace rosetta::plan {
namespace {

constexpr double kCheap = 4;  // instructions for each element

bool is_element_wise(const Nest& nest) {
  const auto is_plain = [](const Expr& expr) {
    return expr.kind != Expr::Kind::Reduce && !expr.check.valid() && inputs_of(expr.access).empty();
  };
  return nest.loops_that_are(NestLoop::Role::Free) == nest.all_loops() && !nest.stores[0].adds &&
         inputs_of(nest.stores[0].access).empty() && std::ranges::all_of(nest.exprs, is_plain);
}

bool is_cheap(const Nest& nest) {
  double instructions = 0;
  for (const Expr& expr : nest.exprs) instructions += expr.kind == Expr::Kind::Map ? info(expr.op).cost : 0;
  return instructions <= kCheap;
}

// Whether all that a nest reads, but for one array, is the same at the end of `last` as at the start of
// `first`.
bool reads_the_same(const Nest& nest, BufferId but, const Lifetimes& lifetimes, int first, int last) {
  if (lifetimes.loop_around(first) != lifetimes.loop_around(last)) return false;
  return std::ranges::none_of(references(nest), [&](const Reference& reference) {
    return !reference.writes && reference.access->buffer != but &&
           std::ranges::any_of(lifetimes.uses(reference.access->buffer),
                               [&](Use use) { return use.writes && use.step >= first && use.step <= last; });
  });
}

// It must be element-wise, and touch the shared array just once, with a loop to a dimension.
std::optional<Neighbour> neighbour_at(const Plan& plan, int step, const Access& shared,
                                      const Nest& convolution) {
  const auto* nest = std::get_if<Nest>(&plan.steps[step]);
  if (!nest || !is_element_wise(*nest) || plan[shared.buffer].dense || plan[shared.buffer].carried) return {};
  std::vector<Reference> own = references(*nest);
  std::erase_if(own, [&](const Reference& reference) { return reference.access->buffer != shared.buffer; });
  if (own.size() != 1) return {};

  Neighbour found{.step = step, .nest = *nest, .shared = shared, .loops = PerLoop<Linear>(nest->rank())};
  LoopMask placed = 0;
  for (std::size_t dimension = 0; dimension < shared.index.size(); ++dimension) {
    const Linear& index = own[0].access->index[dimension];
    const Linear first(index.offset());
    Range& range = found.inside.emplace_back(Range{index.offset(), index.offset() + 1});
    if (index == first) continue;
    const LoopId loop = index.plain_local();
    if (!loop.valid() || has(placed, loop) || index != first + Linear(local(loop))) return {};
    const LoopId across = shared.index[dimension].plain_local();
    if (nest->loops[loop].length != (across.valid() ? convolution.loops[across].length : std::nullopt))
      return {};
    placed |= bit(loop);
    range.end = range.first + nest->loops[loop].extent;
    found.loops[loop] = shared.index[dimension] - first;
  }
  if (placed != nest->all_loops()) return {};
  return found;
}

std::vector<int> steps_that(bool write, const Lifetimes& lifetimes, BufferId buffer) {
  std::vector<int> steps;
  for (const Use use : lifetimes.uses(buffer)) {
    if (use.writes == write) steps.push_back(use.step);
  }
  return steps;
}

}  // namespace

const Nest* as_clearing(const Step& step) {
  const auto* nest = std::get_if<Nest>(&step);
  const bool clears =
      nest && !nest->stores[0].adds && (*nest)[nest->stores[0].value] == constant_expr(ValueType::F32, 0);
  return clears ? nest : nullptr;
}

std::optional<Neighbour> find_padding(const Plan& plan, const Lifetimes& lifetimes, int step,
                                      const Access& read) {
  const std::vector<int> writers = steps_that(/*write=*/true, lifetimes, read.buffer);
  if (writers.size() < 2 || writers.back() >= step ||
      !std::all_of(writers.begin(), writers.end() - 1,
                   [&](int fill) { return as_clearing(plan.steps[fill]); }))
    return {};
  std::optional<Neighbour> found = neighbour_at(plan, writers.back(), read, std::get<Nest>(plan.steps[step]));
  if (!found || found->nest[found->nest.stores[0].value].type != ValueType::F32 || !is_cheap(found->nest) ||
      !reads_the_same(found->nest, read.buffer, lifetimes, found->step, step))
    return {};
  for (const int fill : std::span(writers).first(writers.size() - 1))
    found->clearings.push_back(*as_clearing(plan.steps[fill]));
  return found;
}

std::optional<Neighbour> find_reader(const Plan& plan, const Lifetimes& lifetimes, int step,
                                     const Access& written) {
  std::vector<int> readers = steps_that(/*write=*/false, lifetimes, written.buffer);
  std::erase(readers, step);
  const std::vector<int> writers = steps_that(/*write=*/true, lifetimes, written.buffer);
  // An image's gradient is cleared first.
  const std::size_t own_writes = std::get<Nest>(plan.steps[step]).stores[0].adds ? 2 : 1;
  if (readers.size() != 1 || readers[0] < step || writers.size() != own_writes) return {};
  std::optional<Neighbour> found = neighbour_at(plan, readers[0], written, std::get<Nest>(plan.steps[step]));
  if (!found || !reads_the_same(found->nest, written.buffer, lifetimes, step, found->step)) return {};
  const BufferId destination = found->nest.stores[0].access.buffer;
  if (plan[destination].carried || steps_that(/*write=*/true, lifetimes, destination).size() != 1 ||
      lifetimes.uses(destination).front().step != found->step)
    return {};
  return found;
}

}  // namespace rosetta::plan
