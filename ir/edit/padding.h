#pragma once

#include "ir/graph.h"

// An axis whose size a loop has counted keeps, in the graph, the size of its bound. Past its length, each
// array repeats its last element, so that element-wise work finds no fault and no NaN there that it would not
// find anyway. Whatever combines elements along the axis masks them, so their adjoints are 0.
namespace rosetta::edit {

// 0, 1, 2… length − 1, length − 1…
[[nodiscard]] NodeId padded_coordinate(Graph& graph, AxisId axis, NodeId length);

// x with the element before `length` repeated from there on.
[[nodiscard]] NodeId padded(Graph& graph, NodeId x, AxisId axis, NodeId length);

}  // namespace rosetta::edit
