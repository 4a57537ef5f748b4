#include "codegen/library/versions.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rosetta {
namespace {

// The bounds to compile for along each varying size, by how many of those there are. Further ones have just
// one.
constexpr int kSteps[] = {5, 4, 2, 2};
constexpr double kLittleWork = 5e4;  // elements; so quick a version serves all smaller sizes too

// From 1 to the bound, by equal factors, at powers of two.
std::vector<std::int64_t> steps_to(std::int64_t most, int count) {
  std::vector<std::int64_t> steps = {most};
  for (int step = count - 2; step >= 0; --step) {
    const std::int64_t size = std::int64_t{1} << std::lround(std::log2(most) * step / (count - 1));
    if (2 * size <= steps.back() || (size == 1 && steps.back() > 1)) steps.push_back(size);
  }
  return steps;
}

void narrow(AxisTable& axes, const GivenSizes& bounds) {
  for (const auto& [size, most] : bounds) axes.sizes.narrow(size, 1, most);
  axes.follow_sizes();
}

double work_at(const Program& program, const std::vector<NodeId>& nodes, const GivenSizes& bounds) {
  const Graph& graph = program.graph;
  AxisTable axes = graph.axes;
  narrow(axes, bounds);
  double elements = 0;
  for (const NodeId id : nodes) {
    const auto* contract = graph[id].as<op::Contract>();
    const AxisSet space = contract != nullptr ? graph.axes_of(id) | contract->axes : graph.axes_of(id);
    if (!graph.axes.varies(space)) continue;
    auto own = static_cast<double>(axes.volume(space));
    for (const RegionId region : graph[id].free)
      own *= static_cast<double>(axes.size(graph.region_axis(region)));
    elements += own;
  }
  return elements;
}

bool covers(const GivenSizes& large, const GivenSizes& small) {
  return std::ranges::all_of(small, [&](const auto& bound) { return bound.second <= large.at(bound.first); });
}

}  // namespace

std::vector<GivenSizes> bounds_of_versions(const Program& program) {
  const AxisTable& axes = program.graph.axes;
  std::vector<SizeId> given;
  for (const AxisId axis : callers_axes(program)) {
    const SizeId size = axes[axis].formula;
    if (axes.sizes[size].kind == SizeRule::Kind::Given && std::ranges::count(given, size) == 0)
      given.push_back(size);
  }
  std::ranges::stable_sort(given, std::greater<>(), [&](SizeId size) { return axes.sizes.most(size); });
  given.resize(std::min(given.size(), std::size(kSteps)));

  std::vector<GivenSizes> all(1);  // the largest first
  for (const SizeId size : given) {
    for (GivenSizes bounds : std::exchange(all, {})) {
      for (const std::int64_t step : steps_to(axes.sizes.most(size), kSteps[given.size() - 1])) {
        bounds[size] = step;
        all.push_back(bounds);
      }
    }
  }

  const std::vector<NodeId> nodes = program.graph.reachable(program.roots());
  std::vector<std::pair<double, GivenSizes>> kept;
  for (const GivenSizes& bounds : all) {
    const auto serves_it = [&](const auto& larger) {
      return larger.first < kLittleWork && covers(larger.second, bounds);
    };
    const bool is_possible = failed_check(program, sizes_of_call(program, bounds)) == nullptr;
    if (kept.empty() || (is_possible && std::ranges::none_of(kept, serves_it)))
      kept.emplace_back(work_at(program, nodes, bounds), bounds);
  }
  std::ranges::sort(kept.begin() + 1, kept.end(), std::greater<>());
  std::vector<GivenSizes> versions;
  for (auto version = kept.rbegin(); version != kept.rend(); ++version)
    versions.push_back(std::move(version->second));
  return versions;
}

Program narrowed(Program program, const GivenSizes& bounds) {
  narrow(program.graph.axes, bounds);
  return program;
}

}  // namespace rosetta
