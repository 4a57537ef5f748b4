#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "ir/edit/constants.h"
#include "ir/edit/rewrite.h"

namespace rosetta::math::adjoint {

// Which kinds of number each node may hold, given that the losses and gradients come out finite. It is what
// keeps guards rare: the equations need one only where a factor may be ∞ or NaN.
//
// Each operation is tried on samples of each kind, so it needs no rule here. Data is finite or missing, and
// is taken to be present if it is summed. Exponentials overflow, and sums and products do not.
class Outcomes {
 public:
  // The Carried nodes of the loops around a `finite` one count as data, like `inputs`. Some of those are
  // known to be `positive`.
  Outcomes(const Program& program, const edit::Nodes& finite, const edit::Nodes& inputs,
           const edit::Nodes& positive);

  [[nodiscard]] bool may_be_zero(NodeId node) const { return (kinds_[node.index()] & kZero) != 0; }
  [[nodiscard]] bool may_be_nan(NodeId node) const { return (kinds_[node.index()] & (kNaN | kMissing)) != 0; }
  // Even if those are not finite.
  [[nodiscard]] bool is_never_nan(NodeId node) const {
    return (unassumed_[node.index()] & (kNaN | kMissing)) == 0;
  }
  [[nodiscard]] bool is_finite(NodeId node) const { return (kinds_[node.index()] & ~kFinite) == 0; }

 private:
  using Kinds = unsigned;
  enum : Kinds {
    kNegative = 1,
    kZero = 2,
    kPositive = 4,
    kMinusInfinity = 8,
    kInfinity = 16,
    kNaN = 32,
    kMissing = 64,  // a NaN in the data
    kFinite = kNegative | kZero | kPositive,
    kAny = 127,
  };

  void propagate(const edit::NodeSet& data, Kinds always_allowed);
  void allow(const edit::Nodes& finite);
  void allow_operands(NodeId id, const std::vector<Kinds>& before);
  [[nodiscard]] Kinds follow(NodeId id);
  [[nodiscard]] Kinds of_map(const Node& map, std::vector<Kinds> operands);
  [[nodiscard]] Kinds of_fold(ScalarOp op, Kinds terms);
  [[nodiscard]] Kinds tried(ScalarOp op, const std::vector<Kinds>& operands, bool are_the_same = false);
  [[nodiscard]] static Kinds kind_of(double number);

  const Program& program_;
  const Graph& graph_;
  edit::Nodes nodes_;
  edit::NodeSet positive_;
  edit::Constants constants_;
  std::vector<Kinds> allowed_;  // by what reads the node
  std::vector<Kinds> kinds_;
  std::vector<Kinds> unassumed_;
  std::map<std::tuple<ScalarOp, std::vector<Kinds>, bool>, Kinds> tried_;
};

}  // namespace rosetta::math::adjoint
