#include "codegen/plan/memory/natural_order.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <ranges>

#include "codegen/plan/walk.h"

namespace rosetta::plan {
namespace {

// Orders a buffer as the nest that fills it reads its own operands.
bool follow_operands(Plan& plan, const Nest& nest, const Access& written, const std::vector<bool>& ordered) {
  PerLoop<double> reach(nest.rank());
  for (const Walk& walk : walks_of(plan, nest)) {
    if (walk.writes || !ordered[walk.access->buffer.index()]) continue;
    for (const LoopId loop : nest.loops.ids()) {
      const double stride = has(walk.computed, loop) ? plan[walk.access->buffer].volume()
                                                     : std::abs(static_cast<double>(walk.strides[loop]));
      reach[loop] = std::max(reach[loop], stride * static_cast<double>(nest.loops[loop].extent));
    }
  }
  std::ranges::stable_sort(plan[written.buffer].order, std::greater<>(), [&](int dimension) {
    const Linear moving = written.index[dimension].only(Var::Kind::Local);
    double furthest = moving.terms().empty() ? INFINITY : 0;
    for (const Linear::Term& term : moving.terms()) {
      if (furthest == 0 || nest.loops[term.var.loop()].extent > 8)
        furthest = std::max(furthest, reach[term.var.loop()]);
    }
    return furthest;
  });
  return std::ranges::any_of(reach, [](double elements) { return elements > 0; });
}

bool is_product(const Nest& nest, const std::vector<Walk>& walks) { return reuses_operands(nest, walks, 2); }

// Whether a product's results take this loop, and no other, from an input, as a layer's take their channels
// from its weights; and its other operand does not have its own channels outermost.
bool is_inner_channel(const Plan& plan, const Nest& nest, const std::vector<Walk>& walks, LoopId loop) {
  const LoopMask kept = nest.all_loops() & ~nest.reduced();
  return loop.valid() && std::popcount(kept) > 2 && std::ranges::all_of(walks, [&](const Walk& walk) {
           if (!walk.feeds) return true;
           if (has(walk.loops, loop))
             return plan[walk.access->buffer].home == Buffer::Home::Input && (walk.loops & kept) == bit(loop);
           const auto stride = [&](LoopId along) { return std::abs(walk.strides[along]); };
           const auto is_outermost = [&](LoopId along) {
             return std::ranges::all_of(nest.loops.ids(),
                                        [&](LoopId other) { return stride(other) <= stride(along); });
           };
           return std::ranges::any_of(loops_in(kept), is_outermost);
         });
}

// For each buffer whose reader tells, its dimensions of several elements as the results would have them. A
// product would have its terms last.
std::vector<std::vector<int>> orders_from_results(Plan& plan) {
  std::vector<std::vector<int>> wanted;
  for (const Buffer& buffer : plan.buffers)
    wanted.push_back(buffer.keeps_order ? buffer.order : std::vector<int>());
  const auto nests = plan.all<Nest>();
  for (const Nest& nest : std::views::reverse(nests)) {
    const Access& written = nest.stores[0].access;
    if (wanted[written.buffer.index()].empty() || std::popcount(nest.reduced()) > 1) continue;
    PerLoop<int> depths(nest.rank(), INT_MAX);
    for (int depth = 0; const int dimension : wanted[written.buffer.index()]) {
      if (const LoopId loop = written.index[dimension].plain_local(); loop.valid()) depths[loop] = depth++;
    }
    const std::vector<Walk> walks = walks_of(plan, nest);
    if (nest.reduced() != 0 && !is_product(nest, walks)) continue;
    for (const Walk& walk : walks) {
      if (walk.writes || plan[walk.access->buffer].keeps_order) continue;
      const auto loop_of = [&](int dimension) { return walk.access->index[dimension].plain_local(); };
      std::vector<int> order = plan[walk.access->buffer].order;
      std::erase_if(order, [&](int dimension) { return plan[walk.access->buffer].extents[dimension] == 1; });
      if (!std::ranges::all_of(order, &LoopId::valid, loop_of)) continue;
      std::ranges::stable_sort(order, {}, [&](int dimension) { return depths[loop_of(dimension)]; });
      wanted[walk.access->buffer.index()] = std::move(order);
    }
  }
  return wanted;
}

}  // namespace

void choose_natural_orders(Plan& plan) {
  const std::vector<std::vector<int>> wanted = orders_from_results(plan);
  std::vector<bool> ordered;
  for (const Buffer& buffer : plan.buffers) ordered.push_back(buffer.keeps_order);
  for (const Nest& nest : plan.all<Nest>()) {
    for (const Store& store : nest.stores) {
      const std::size_t buffer = store.access.buffer.index();
      if (ordered[buffer]) continue;
      ordered[buffer] = follow_operands(plan, nest, store.access, ordered);
      // The outermost dimension is taken for the batch. That of large weights is none, if results have it
      // last.
      std::vector<int>& order = plan.buffers[buffer].order;
      const std::vector<Walk> walks = walks_of(plan, nest);
      if (!is_product(nest, walks)) continue;
      if (wanted[buffer].size() > 2 && wanted[buffer].back() == order.front()) {
        std::ranges::stable_partition(order,
                                      [&](int dimension) { return dimension == wanted[buffer].front(); });
      } else {
        std::ranges::stable_partition(order, [&](int dimension) {
          return !is_inner_channel(plan, nest, walks, store.access.index[dimension].plain_local());
        });
      }
      // No product runs its lanes along a loop that moves both operands, as attention's heads do.
      const auto is_shared = [&](int dimension) {
        const LoopId loop = store.access.index[dimension].plain_local();
        return std::ranges::all_of(walks,
                                   [&](const Walk& walk) { return !walk.feeds || has(walk.loops, loop); });
      };
      if (!order.empty() && is_shared(order.back())) std::ranges::stable_partition(order, is_shared);
    }
  }
}

}  // namespace rosetta::plan
