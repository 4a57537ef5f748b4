#include "ir/checkpoints.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "ir/edit/loop.h"

namespace rosetta {
namespace {

struct Rung {
  CheckpointLevel level;
  std::int64_t fewest_iterations;
};

// A loop of n iterations keeps about depth × n^(1/depth) checkpoints.
constexpr std::array<Rung, 7> kLadder = {{{{1, false}, 1},
                                          {{1, true}, 2},
                                          {{2, false}, 4},
                                          {{2, true}, 4},
                                          {{3, true}, 27},
                                          {{4, true}, 1 << 10},
                                          {{6, true}, 1 << 16}}};

}  // namespace

CheckpointLevel checkpoint_level(int level) { return kLadder.at(level).level; }

int highest_level(const AxisTable& axes, AxisId axis) {
  const auto is_possible = [&](const Rung& rung) { return rung.fewest_iterations <= axes.size(axis); };
  return static_cast<int>(std::ranges::count_if(kLadder, is_possible)) - 1;
}

bool may_have_tapes(const Program& program) {
  bool has_loop = false;
  bool has_derivative = false;
  for (const NodeId id : program.graph.reachable(program.roots())) {
    const Node& node = program.graph[id];
    has_loop = has_loop || node.is<op::Loop>();
    has_derivative = has_derivative || node.is<op::Gradient>() || node.is<op::Replay>();
  }
  return has_loop && has_derivative;
}

std::vector<Tape> find_tapes(const Program& program, const Taping& taping) {
  if (taping.differentiated.empty()) return {};
  const Graph& graph = program.graph;
  std::map<AxisId, Tape> by_axis;
  std::map<AxisId, double> most;
  for (const NodeId node : graph.reachable(program.roots())) {
    if (!graph[node].is<op::Loop>()) continue;
    const edit::Loop loop = edit::Loop::of(graph, node);
    const AxisId own = graph.region_axis(loop.region);
    if (!taping.differentiated.contains(own) || graph.axes.size(own) == 1) continue;
    const AxisId axis = taping.origins.contains(own) ? taping.origins.at(own) : own;
    for (const auto& [value, along] : loop.stacks) {
      if (along.index() < taping.own_axes || along == own) continue;  // the program asked for this one
      const double bytes = static_cast<double>(graph.axes.volume(graph.axes_of(value))) *
                           static_cast<double>(graph.axes.size(along)) *
                           static_cast<double>(byte_width(program.dtype(graph[value].type.element)));
      Tape& tape = by_axis.try_emplace(axis, Tape{axis}).first->second;
      tape.bytes += bytes;
      tape.values.insert(value);
      if (bytes <= most[axis]) continue;
      most[axis] = bytes;
      tape.span = graph[node].span;
    }
  }
  std::vector<Tape> tapes;
  tapes.reserve(by_axis.size());
  for (auto& [axis, tape] : by_axis) tapes.push_back(std::move(tape));
  std::ranges::stable_sort(tapes, std::greater<>(), &Tape::bytes);
  return tapes;
}

}  // namespace rosetta
