#include "faces/cost/operations.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "base/error.h"
#include "ir/routines.h"

namespace rosetta::cost {
namespace {

double volume(const Graph& graph, const AxisSet& axes) {
  return static_cast<double>(graph.axes.volume(axes));
}

// The textbook's leading term, for each matrix or right-hand side along an axis of n.
double routine_operations(const Graph& graph, const Node& node, const op::Routine& routine) {
  const auto n = static_cast<double>(graph.axes.size(routine.axes[0]));
  const double slices = volume(graph, node.type.axes) / volume(graph, AxisSet(slices_of(routine).result));
  switch (routine.kind) {
    case RoutineKind::GradeUp:
    case RoutineKind::GradeDown: return slices * n * std::ceil(std::log2(n));
    case RoutineKind::Factorise: return slices * std::ceil(2 * n * n * n / 3);
    case RoutineKind::Cholesky: return slices * std::ceil(n * n * n / 3);
    case RoutineKind::Eigen: return slices * 9 * n * n * n;
    case RoutineKind::Solve:
    case RoutineKind::SolveTransposed: return slices * 2 * n * n;
    case RoutineKind::SolveLower:
    case RoutineKind::SolveLowerTransposed: return slices * n * n;
  }
  throw InternalError("there is no such routine");
}

double operations_once(const Graph& graph, const Node& node) {
  const double elements = volume(graph, node.type.axes);
  const auto read = [&](std::size_t operand) { return volume(graph, graph.axes_of(node.operands[operand])); };
  if (const auto* map = node.as<op::Map>()) return map->op == ScalarOp::ToReal ? 0 : elements;
  if (const auto* product = node.as<op::Contract>())
    return product->axes.empty() ? elements : 2 * elements * volume(graph, product->axes);
  if (node.is<op::Reduce>() || node.is<op::Scan>()) return read(0);
  if (node.is<op::Scatter>() || node.is<op::ScatterExtreme>()) return read(1);
  if (node.is<op::Spread>()) return read(0) > elements ? read(0) : 0;  // it adds where windows overlap
  if (const auto* routine = node.as<op::Routine>()) return routine_operations(graph, node, *routine);
  return 0;
}

// Whether it is whole and made of coordinates, sizes and counters, without any data.
bool is_index(const Node& node, const std::vector<bool>& indices) {
  if (node.type.element != Element::Whole) return false;
  if (node.is<op::Input>() || node.is<op::Carried>() || node.is<op::Result>()) return node.type.axes.empty();
  if (node.is<op::Reduce>() || node.is<op::Scan>() || node.is<op::Contract>() || node.is<op::Routine>())
    return false;
  return std::ranges::all_of(node.operands, [&](NodeId operand) { return indices[operand.index()]; });
}

}  // namespace

Operations count_operations(const Program& program) {
  const Graph& graph = program.graph;
  const std::vector<NodeId> nodes = graph.reachable(program.roots());
  std::vector<bool> indices(graph.size());
  for (const NodeId id : nodes) indices[id.index()] = is_index(graph[id], indices);

  Operations operations{.of_nodes = std::vector<double>(graph.size())};
  std::map<RegionId, double> iterations;  // with those of the loops around it
  for (const NodeId id : std::views::reverse(nodes)) {
    const Node& node = graph[id];
    double runs = 1;
    for (const RegionId region : node.free) runs = std::max(runs, iterations.at(region));
    if (const auto* loop = node.as<op::Loop>()) {
      const AxisId axis = graph.region_axis(loop->region);
      iterations[loop->region] = runs * static_cast<double>(graph.axes.size(axis));
      operations.is_bound |= loop->counted || graph.axes.varies(axis);
    }
    operations.is_bound |= graph.axes.varies(node.type.axes);
    if (indices[id.index()]) continue;
    const double count = operations.of_nodes[id.index()] = runs * operations_once(graph, node);
    if (node.is<op::Contract>()) operations.in_products += count;
  }
  return operations;
}

}  // namespace rosetta::cost
