#include "ir/passes/compensate_sums.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;
using enum ScalarOp;

constexpr double kFewTerms = 64;           // a plain sum of so many is as accurate as a long one's blocks
constexpr double kSparse = 16;             // a scatter to less than this share of an array is not made dense…
constexpr double kFreeElements = 1 << 24;  // …but collected, if that takes no more than this or the array…
constexpr double kManyTerms = 4096;        // …or else left as it is, for up to this many terms

class Compensation {
 public:
  Compensation(Graph& graph, Loop loop) : graph_(graph), loop_(std::move(loop)), users_(loop_.users(graph)) {}

  Nodes run() {
    const std::size_t slots = loop_.slots.size();
    const std::size_t stacks = loop_.stacks.size();
    std::vector<Sum> sums;
    for (std::size_t slot = 0; slot < slots; ++slot) {
      if (std::optional<Sum> sum = compensate(slot)) sums.push_back(std::move(*sum));
    }
    if (sums.empty()) return {};

    Nodes results = loop_.results(graph_);
    const std::span<const NodeId> collected = std::span(results).subspan(loop_.slots.size());
    for (const Sum& sum : sums) results[sum.slot] = finished(sum, results[sum.slot], collected);
    results.erase(results.begin() + static_cast<std::ptrdiff_t>(slots),
                  results.begin() + static_cast<std::ptrdiff_t>(loop_.slots.size()));
    results.resize(slots + stacks);
    return results;
  }

 private:
  // A scatter that has left the loop. Its values and indices are the stacks from `first_stack` on.
  struct Sunk {
    NodeId scatter;
    std::size_t first_stack;
  };

  struct Sum {
    std::size_t slot;
    NodeId start;  // to be added after the loop, if the slot now starts from 0
    std::vector<Sunk> sunk;
  };

  [[nodiscard]] double volume(NodeId node) const {
    return static_cast<double>(graph_.axes.volume(graph_.axes_of(node)));
  }
  [[nodiscard]] double iterations(RegionId region) const {
    return static_cast<double>(graph_.axes.size(graph_.region_axis(region)));
  }

  // The iterations of the sum's loops over which a scatter moves on, as it does to X[t].
  [[nodiscard]] double places_visited(NodeId step, NodeId first) const {
    if (!graph_[step].is<op::Scatter>()) return 1;
    const RegionSet regions = graph_[first].free | RegionSet{loop_.region};
    const auto is_sum = [&](NodeId id) {
      const Node& node = graph_[id];
      const bool scales = is_map(node, Multiply) && std::ranges::any_of(node.operands, [&](NodeId factor) {
                            return graph_[factor].is<op::Constant>();
                          });
      return scales || is_map(node, Add) || is_map(node, Subtract) || node.is<op::CheckIndex>() ||
             node.is<op::Position>();
    };
    double places = 1;
    for (const NodeId term : graph_.reachable(std::span(graph_[step].operands).subspan(2), is_sum)) {
      const auto* position = graph_[term].as<op::Position>();
      if (position != nullptr && regions.contains(position->region)) places *= iterations(position->region);
    }
    return places;
  }

  std::optional<Sum> compensate(std::size_t at) {
    const Loop::Slot slot = loop_.slots[at];
    const Nodes steps = running_sum(graph_, slot, users_);
    if (steps.empty() || graph_[slot.next].type.element != Element::Real) return std::nullopt;
    // A sum may run on through the loops around this one.
    double terms = iterations(loop_.region);
    for (const RegionId outer : graph_[slot.first].free) terms *= iterations(outer);
    if (terms <= kFewTerms) return std::nullopt;

    const auto is_sparse = [&](NodeId step) {
      return graph_[step].is<op::Scatter>() && volume(step) > kSparse * volume(graph_[step].operands[1]);
    };
    const auto fits = [&](NodeId step) {
      return !loop_.counted && volume(graph_[step].operands[1]) * iterations(loop_.region) <=
                                   std::max(volume(step), kFreeElements);
    };
    const auto must_stay = [&](NodeId step) { return is_sparse(step) && !fits(step); };
    double meeting = 0;  // the most terms that one step adds to one element
    for (const NodeId step : steps) meeting = std::max(meeting, terms / places_visited(step, slot.first));
    if (meeting <= kManyTerms && std::ranges::any_of(steps, must_stay)) return std::nullopt;

    Sum sum{at};
    const NodeId zeros = graph_.broadcast(graph_.real(0), graph_.axes_of(slot.first));
    const auto leaves = [&](NodeId step) { return is_sparse(step) && fits(step); };
    const bool is_long = iterations(loop_.region) > kFewTerms && !std::ranges::all_of(steps, leaves);
    // The terms are first added to what the last iteration lost.
    const op::Carried lost{loop_.region, static_cast<int>(loop_.slots.size())};
    const NodeId start = is_long ? graph_.add(lost, {}, graph_[zeros].type) : slot.carried;
    NodeId added = start;
    NodeId before = slot.carried;
    for (const NodeId step : steps) {
      Nodes operands = graph_[step].operands;
      std::ranges::replace(operands, std::exchange(before, step), added);
      if (leaves(step)) {
        sum.sunk.push_back({step, collect(step)});
      } else {
        added = graph_.with_operands(step, std::move(operands));
      }
    }
    if (added == start) {
      loop_.slots[at] = {zeros, slot.carried, slot.carried};
      sum.start = conformed(graph_, slot.first, graph_[zeros].type);
      return sum;
    }
    if (!graph_[slot.first].free.empty()) sum.start = std::exchange(loop_.slots[at].first, zeros);
    loop_.slots[at].next = is_long ? graph_.map(Add, {slot.carried, added}) : added;
    if (is_long) loop_.slots.push_back({zeros, rounding_error(slot.carried, added), start});
    return sum;
  }

  // What a + b loses, or 0 if it is not finite.
  NodeId rounding_error(NodeId a, NodeId b) {
    const NodeId error = graph_.map(Subtract, {b, graph_.map(Subtract, {graph_.map(Add, {a, b}), a})});
    const NodeId is_finite =
        graph_.map(Less, {graph_.map(Abs, {error}), graph_.real(std::numeric_limits<double>::infinity())});
    return graph_.map(Where, {is_finite, error, graph_.real(0)});
  }

  std::size_t collect(NodeId scatter) {
    const std::size_t first = loop_.stacks.size();
    const AxisId axis = graph_.axes.twin(graph_.region_axis(loop_.region));
    for (const NodeId operand : std::span(graph_[scatter].operands).subspan(1)) loop_.collect(operand, axis);
    return first;
  }

  NodeId finished(const Sum& sum, NodeId result, std::span<const NodeId> collected) {
    const Loop::Slot& slot = loop_.slots[sum.slot];
    if (sum.start.valid())
      result = slot.next == slot.carried ? sum.start : graph_.map(Add, {sum.start, result});
    for (const auto& [scatter, first_stack] : sum.sunk) {
      Nodes operands = {result};
      std::ranges::copy(collected.subspan(first_stack, graph_[scatter].operands.size() - 1),
                        std::back_inserter(operands));
      result = graph_.add(graph_[scatter].operation, std::move(operands));
    }
    return result;
  }

  Graph& graph_;
  Loop loop_;
  Loop::Users users_;
};

}  // namespace

void compensate_sums(Program& program) {
  rewrite_loops(program, [&](Loop loop) { return Compensation(program.graph, std::move(loop)).run(); });
}

}  // namespace rosetta::passes
