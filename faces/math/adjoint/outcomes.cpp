#include "faces/math/adjoint/outcomes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/edit/loop.h"
#include "ir/edit/views.h"
#include "ir/scalar_eval.h"
#include "ir/typing.h"

namespace rosetta::math::adjoint {
namespace {

using namespace edit;
using enum ScalarOp;

// Each function shows all its signs on these: tan and lgamma are negative only at 1.75.
constexpr double kSamples[] = {-INFINITY, -1000, -4,   -1.75, -1,   -0.001,   0,
                               0.001,     1,     1.75, 4,     1000, INFINITY, NAN};

// Whether the view reads every element of its source.
bool covers(const IndexMap& map, const AxisTable& axes) {
  std::size_t terms = 0;
  for (auto [source, index] : map.entries) {
    terms += index.terms.size();
    std::ranges::sort(index.terms, {}, [](const Affine::Term& term) { return std::abs(term.stride); });
    std::int64_t length = 1;
    for (const auto& [axis, stride] : index.terms) {
      if (std::abs(stride) > length) return false;
      length += std::abs(stride) * (axes.size(axis) - 1);
      index.offset += std::min<std::int64_t>(stride, 0) * (axes.size(axis) - 1);
    }
    if (index.offset > 0 || index.offset + length < axes.size(source)) return false;
  }
  return terms == axes_read(map).size();
}

}  // namespace

Outcomes::Outcomes(const Program& program, const Nodes& finite, const Nodes& inputs, const Nodes& positive)
    : program_(program),
      graph_(program.graph),
      nodes_(graph_.reachable(program.roots())),
      positive_(positive.begin(), positive.end()),
      constants_(program),
      kinds_(graph_.size()) {
  allow(finite);
  NodeSet data(inputs.begin(), inputs.end());
  for (const NodeId root : finite) {
    for (const RegionId region : graph_[root].free)
      data.insert(graph_.carried(region).begin(), graph_.carried(region).end());
  }
  propagate(data, kAny & ~kMissing);
  unassumed_ = std::exchange(kinds_, std::vector<Kinds>(graph_.size()));
  propagate(data, 0);
}

// Forwards, until the loops add nothing more. An infinity that the program spells out is never assumed away.
void Outcomes::propagate(const NodeSet& data, Kinds always_allowed) {
  for (std::vector<Kinds> before; before != kinds_;) {
    before = kinds_;
    for (const NodeId id : nodes_) {
      const Node& node = graph_[id];
      const bool hands_on = node.operands.empty() || node.is<op::Variable>() ||
                            (node.is<op::View>() && covers(node.as<op::View>()->map, graph_.axes));
      const Kinds allowed = allowed_[id.index()] | (hands_on ? kAny & ~kMissing : always_allowed);
      const Kinds possible = node.type.element == Element::Whole ? kFinite : kAny;
      const Kinds given = positive_.contains(id) ? kPositive : kFinite | kMissing;
      kinds_[id.index()] |= (data.contains(id) ? given : follow(id)) & possible & allowed;
      for (const Loop::Slot& slot :
           node.is<op::Loop>() ? Loop::of(graph_, id).slots : std::vector<Loop::Slot>()) {
        if (!slot.carried.valid() || data.contains(slot.carried)) continue;
        const std::size_t at = slot.carried.index();
        kinds_[at] |=
            (kinds_[slot.first.index()] | kinds_[slot.next.index()]) & (allowed_[at] | always_allowed);
      }
    }
  }
}

// Backwards. A loop's slots start with nothing allowed, which holds by induction from the last
// iteration once it no longer changes.
void Outcomes::allow(const Nodes& finite) {
  for (std::vector<Kinds> before(graph_.size());; before = allowed_) {
    allowed_.assign(graph_.size(), kAny);
    for (const NodeId root : finite) allowed_[root.index()] = kFinite;
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) allow_operands(*node, before);
    if (allowed_ == before) return;
  }
}

void Outcomes::allow_operands(NodeId id, const std::vector<Kinds>& before) {
  const Node& node = graph_[id];
  const Kinds allowed = allowed_[id.index()];
  const auto narrow = [&](NodeId operand, const auto& outcome) {
    for (Kinds kind = 1; kind < kAny; kind *= 2) {
      if ((outcome(kind) & allowed) == 0) allowed_[operand.index()] &= ~kind;
    }
  };
  const auto* view = node.as<op::View>();
  if (const auto* result = node.as<op::Result>()) {
    const Loop loop = Loop::of(graph_, node.operands[0]);
    const NodeId carried = result->index < std::ssize(loop.slots) ? loop.slots[result->index].carried : id;
    if (carried.valid())
      allowed_[loop.outputs()[result->index].index()] &=
          allowed | (carried == id ? 0 : before[carried.index()]);
  } else if (node.is<op::Map>() && allowed != kAny) {
    for (const NodeId operand : node.operands) {
      narrow(operand, [&](Kinds kind) {
        std::vector<Kinds> kinds;
        for (const NodeId other : node.operands)
          kinds.push_back(other == operand       ? kind
                          : constants_.of(other) ? kind_of(*constants_.of(other))
                                                 : kAny);
        return of_map(node, kinds);
      });
    }
  } else if (node.is<op::Reduce>() || node.is<op::Scan>() || node.is<op::Contract>() ||
             node.is<op::Formula>()) {
    const ScalarOp op = node.is<op::Reduce>()     ? node.as<op::Reduce>()->op
                        : node.is<op::Scan>()     ? node.as<op::Scan>()->op
                        : node.is<op::Contract>() ? Multiply
                                                  : Max;
    for (const NodeId operand : node.operands) {
      narrow(operand, [&](Kinds kind) {
        return kind == kMissing ? 0 : (kind & kFinite) != 0 ? kAny : tried(op, {kind, kAny});
      });
    }
  } else if (node.is<op::Variable>() || node.is<op::Detach>() || node.is<op::Concatenate>() ||
             (node.is<op::Spread>() && only_moves(graph_, node))) {
    for (const NodeId operand : node.operands) allowed_[operand.index()] &= allowed;
  } else if (node.is<op::Scatter>()) {
    for (const NodeId operand : node.operands) allowed_[operand.index()] &= allowed | kFinite;
  } else if (view != nullptr && covers(view->map, graph_.axes)) {
    allowed_[node.operands[0].index()] &= allowed;
  }
}

Outcomes::Kinds Outcomes::follow(NodeId id) {
  if (const std::optional<double> number = constants_.of(id)) return kind_of(*number);
  const Node& node = graph_[id];
  std::vector<Kinds> operands;
  for (const NodeId operand : node.operands) operands.push_back(kinds_[operand.index()]);
  if (node.is<op::Map>()) return of_map(node, operands);
  if (const auto* reduce = node.as<op::Reduce>()) return of_fold(reduce->op, operands[0]);
  if (const auto* scan = node.as<op::Scan>()) return of_fold(scan->op, operands[0]);
  if (node.is<op::Contract>())
    return of_fold(Add, tried(Multiply, operands, node.operands[0] == node.operands[1]));
  if (node.is<op::Spread>()) return of_fold(Add, operands[0] | kZero) | operands[0];
  if (node.is<op::Scatter>()) return of_fold(Add, operands[0] | operands[1]);
  if (const auto* formula = node.as<op::Formula>()) {
    const Kinds spoilt = (operands[0] & (kInfinity | kNaN)) != 0 ? kInfinity | kNaN : 0;
    return spoilt | (formula->kind == op::Formula::Kind::Softmax ? kZero | kPositive
                                                                 : kFinite | (operands[0] & kMinusInfinity));
  }
  if (node.is<op::Determinant>()) return operands.back();
  if (node.is<op::Routine>()) {
    const bool is_spoilt = ((operands.front() | operands.back()) & ~(kFinite | kMissing)) != 0;
    return is_spoilt ? kAny & ~kMissing : kFinite;
  }
  if (node.is<op::Coordinate>() || node.is<op::Position>() || node.is<op::Live>()) return kZero | kPositive;
  if (const auto* size = node.as<op::Size>()) return size->size_of.empty() ? kFinite : kPositive;
  if (const auto* input = node.as<op::Input>()) {
    const Input& known = program_.inputs[input->input.index()];
    if (!known.data || known.port.name != "numbers") return kFinite | kMissing;
    Kinds kinds = kFinite;
    for (std::int64_t at = 0; at < known.data->count(); ++at) kinds |= kind_of(known.data->real_at(at));
    return kinds;
  }
  // A Variable that holds 0 may be a draw, or a number that -D changes.
  if (node.is<op::Variable>() && operands[0] == kZero) return kFinite;
  const auto* result = node.as<op::Result>();
  Nodes sources =
      result != nullptr ? sources_of_result(graph_[node.operands[0]], result->index) : node.operands;
  if (node.is<op::Gather>()) sources.resize(1);
  Kinds kinds = 0;
  for (const NodeId source : sources) kinds |= kinds_[source.index()];
  return kinds;
}

Outcomes::Kinds Outcomes::of_map(const Node& map, std::vector<Kinds> operands) {
  const bool are_the_same = operands.size() == 2 && map.operands[0] == map.operands[1];
  const ScalarOp op = map.as<op::Map>()->op;
  if (op == Mix || op == Uniform || op == Normal || op == WrappingAdd) return kFinite;
  // A whole exponent takes a negative base.
  const std::optional<double> exponent = op == Power ? constants_.of(map.operands[1]) : std::nullopt;
  if (exponent > 0.0 && *exponent == std::floor(*exponent))
    return tried(Multiply, {operands[0], operands[0]});
  // Frequencies such as 10000 pow −x do not overflow.
  if (op == Power && constants_.of(map.operands[0]) >= 1.0 && (operands[1] & ~(kNegative | kZero)) == 0)
    return kZero | kPositive;
  return tried(op, operands, are_the_same);
}

Outcomes::Kinds Outcomes::of_fold(ScalarOp op, Kinds terms) {
  return (terms | tried(op, {terms, terms})) & ~kMissing;
}

Outcomes::Kinds Outcomes::tried(ScalarOp op, const std::vector<Kinds>& operands, bool are_the_same) {
  const auto [known, is_new] = tried_.try_emplace({op, operands, are_the_same});
  std::vector<Scalar> values;
  // `nan` is what a NaN result counts as, given the operands so far.
  const auto extend = [&](const auto& again, Kinds nan) -> void {
    if (values.size() == operands.size()) {
      const Kinds kind = kind_of(to_real(evaluate(op, values, Precision::F64).value(), Precision::F64));
      known->second |= kind == kNaN ? nan : kind;
      return;
    }
    const Kinds kinds = operands[values.size()];
    for (const double sample : kSamples) {
      if (are_the_same && !values.empty() && !(op::Constant{sample} == op::Constant{values[0]})) continue;
      values.emplace_back(sample);
      if ((kinds & kind_of(sample)) != 0) again(again, nan);
      if (std::isnan(sample) && (kinds & kMissing) != 0) again(again, kMissing);
      values.pop_back();
    }
  };
  if (is_new) extend(extend, kNaN);
  return known->second;
}

Outcomes::Kinds Outcomes::kind_of(double number) {
  if (std::isinf(number)) return number < 0 ? kMinusInfinity : kInfinity;
  return number < 0 ? kNegative : number > 0 ? kPositive : number == 0 ? kZero : kNaN;
}

}  // namespace rosetta::math::adjoint
