#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "faces/math/adjoint/script.h"

namespace rosetta::math::adjoint {

// Writes nodes as M, with the brackets that its rules on grouping call for, and with `∘.` where the axes
// would not agree. What cannot be part of a phrase, such as an update, gets a line of its own first.
class MText {
 public:
  MText(const Derivation& derivation, Script& script)
      : derivation_(derivation), graph_(derivation.graph()), script_(script), axes_(script.axes) {}

  // By its name, if it has one.
  [[nodiscard]] Piece of(NodeId node);
  // The same, but that it may lack axes along which it repeats, and may be whole where the node is real.
  [[nodiscard]] Piece loosely(NodeId node);
  // Gives the node this name, and this type if there is one. Gives the name.
  Piece assign(const std::string& name, NodeId node, const std::optional<record::Value>& type = {});
  // `name[a=i] ← …`, for an Update of what the name holds.
  void update(const std::string& name, const Node& node);

  // `(λ V) ← eigh[i,j] A`, given either part.
  void assign_eigen(const std::string& values, const std::string& vectors, const Node& part);

  // The most iterations of a loop over the axis.
  [[nodiscard]] std::string bound(AxisId axis);

  // For the source to read. The nodes are the checked graph's. Unless `is_fitted`, it has the value's very
  // types.
  [[nodiscard]] std::string for_source(const record::Value& value, bool is_fitted = false);
  [[nodiscard]] static bool has_type(const Piece& piece, const record::Value& type);
  // An array, or a tuple of them, given the text of each.
  [[nodiscard]] std::string gathered(const record::Value& like,
                                     const std::function<std::string(const record::Value&)>& text_of);

 private:
  [[nodiscard]] Piece written(NodeId id);
  [[nodiscard]] Piece leaf(const Node& node);
  [[nodiscard]] Piece size(SizeId formula);
  void count_again(AxisId padded);
  [[nodiscard]] Piece call(const Provenance::Call& call, const Node& node);
  [[nodiscard]] Piece map(const Node& node);
  [[nodiscard]] Piece element_wise(const std::string& function, Piece a, Piece b);
  [[nodiscard]] Piece choice(std::vector<Piece> pieces, const AxisSet& axes);
  [[nodiscard]] Piece along(const std::string& function, const AxisSet& axes, NodeId x, const Node& node);
  [[nodiscard]] Piece routine(const Node& node);
  [[nodiscard]] Piece of_matrix(const std::string& function, const AxisOrder& axes, const Node& node);
  [[nodiscard]] Piece in_groups(ScalarOp op, const AxisOrder& groups, const Node& node);
  [[nodiscard]] Piece having(NodeId node, const AxisSet& axes);
  [[nodiscard]] Piece view(const Node& node);
  [[nodiscard]] Piece renamed(const IndexMap& map, bool is_inverse, const Node& node);
  [[nodiscard]] std::string indices(const AxisOrder& order, std::span<const NodeId> places);
  [[nodiscard]] std::string brackets(const AxisOrder& order, const AxisSet& all);
  [[nodiscard]] std::vector<Piece> mixed(std::span<const NodeId> operands, bool makes_reals);
  [[nodiscard]] std::string word(const std::string& predefined) { return script_.naming.word(predefined); }

  const Derivation& derivation_;
  const Graph& graph_;
  Script& script_;
  AxisNames& axes_;
};

}  // namespace rosetta::math::adjoint
