#pragma once

#include "ir/edit/rewrite.h"

// Sorting, groups and linear algebra as M has them, where the graph has factors and packed results.
namespace rosetta::math::adjoint {

// Gives each part of an `eigh` a node of its own, and gives that and `cholesky` the matrix itself in place of
// its symmetric part. A textbook's rules expect both: see ir/derive/matrix_rules.h.
void simplify_routines(Program& program);

[[nodiscard]] bool is_eigen(const Node& node);
// The values and then the vectors, given either. One that the graph lacks is no valid id.
[[nodiscard]] edit::Nodes both_eigen_parts(const Graph& graph, NodeId part);

// The operands that the node's text has: no factors, and no empty groups to start from.
[[nodiscard]] edit::Nodes operands_shown(const Node& node);

}  // namespace rosetta::math::adjoint
