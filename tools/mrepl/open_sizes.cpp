#include "tools/mrepl/open_sizes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "ir/varying.h"

namespace rosetta::repl {

OpenSizes::OpenSizes(const Program& session) : graph_(session.graph) {
  Program fixed{.inputs = session.inputs, .size_checks = session.size_checks, .chosen = session.chosen};
  fixed.graph.axes = session.graph.axes;
  fix_chosen_sizes(fixed);
  axes_ = std::move(fixed.graph.axes);

  std::set<SizeId> seen;
  for (std::size_t at = 0; at < axes_.count(); ++at) {
    const Axis& axis = axes_[AxisId(at)];
    const bool is_given = axis.formula.valid() && axes_.sizes[axis.formula].kind == SizeRule::Kind::Given;
    if (is_given && axes_.varies(AxisId(at)) && seen.insert(axis.formula).second) names_.push_back(axis.name);
  }
}

bool OpenSizes::are_read_by(std::span<const NodeId> roots) const {
  const auto reads_one = [&](NodeId id) {
    const Node& node = graph_[id];
    if (const auto* size = node.as<op::Size>())
      return axes_.sizes.least(size->formula) != axes_.sizes.most(size->formula);
    if (const auto* loop = node.as<op::Loop>()) return axes_.varies(graph_.region_axis(loop->region));
    if (const auto* check = node.as<op::CheckIndex>(); check != nullptr && axes_.varies(check->axis))
      return true;
    return !node.is<op::Crop>() && axes_.varies(node.type.axes);
  };
  return !names_.empty() && std::ranges::any_of(graph_.reachable(roots), reads_one);
}

Error OpenSizes::error() const {
  return {"unsized-axis",
          fmt::format("no data have chosen a size for {} yet; declare an input with a default, as in "
                      "`input X : [{}] ← 1 2 3`",
                      fmt::join(names_, " or "), names_.front())};
}

}  // namespace rosetta::repl
