#pragma once

#include <optional>

#include "ir/edit/rewrite.h"

// Index arithmetic: what a View or a Spread does, and how to say it in fewer nodes.
namespace rosetta::edit {

// The axis that the index is, with no stride or offset; no valid id if it is anything else.
[[nodiscard]] AxisId plain_axis(const Affine& index);

[[nodiscard]] AxisSet axes_read(const IndexMap& map);

// Whether the map reads each element of its source exactly once, over the axes that it mentions.
[[nodiscard]] bool is_one_to_one(const IndexMap& map, const AxisTable& axes);

// Whether each element of the node is an element of its first operand.
[[nodiscard]] bool only_moves(const Graph& graph, const Node& node);
// What lies under such nodes, which are added to `moves`, outermost first.
[[nodiscard]] NodeId under_moves(const Graph& graph, NodeId node, Nodes& moves);
// x, moved in the same way.
[[nodiscard]] NodeId moved(Graph& graph, NodeId x, const Nodes& moves);

// x from its end along the axis.
[[nodiscard]] NodeId reversed(Graph& graph, NodeId x, AxisId axis);

// x without the axes along which a View only repeats its source.
[[nodiscard]] NodeId unrepeated(Graph& graph, NodeId x);

// 1 where a view reads its source, and 0 where it reads its fill.
[[nodiscard]] NodeId inside_mask(Graph& graph, const IndexMap& map);

// The map of `outer` applied to a view with the map `inner`. Nothing if that would move the edge at which
// `outer` reads its fill.
[[nodiscard]] std::optional<IndexMap> composed(const IndexMap& outer, const IndexMap& inner,
                                               const AxisTable& axes);

// A Spread, or a View if the map only renames, reverses and shifts.
[[nodiscard]] NodeId spread(Graph& graph, const IndexMap& map, NodeId x);

// A Gather, with a View in place of each index that is an affine function of coordinates.
[[nodiscard]] NodeId gather(Graph& graph, NodeId source, const AxisOrder& axes,
                            std::span<const NodeId> indices);

}  // namespace rosetta::edit
