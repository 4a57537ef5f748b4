#include "faces/math/adjoint/outcomes.h"

#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "faces/math/adjoint/algebra.h"
#include "faces/math/adjoint/textbook.h"
#include "ir/element_wise.h"
#include "ir/scalar_eval.h"

namespace rosetta::math::adjoint {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

Outcomes kind_of(double x) {
  if (std::isnan(x)) return kNaN;
  if (std::isinf(x)) return x < 0 ? kMinusInfinity : kInfinity;
  return x < 0 ? kNegative : x > 0 ? kPositive : kZero;
}

// Some numbers of each kind, among which are every function's poles and changes of sign.
std::vector<double> samples(Outcomes outcomes, Hazard hazard) {
  std::vector<double> all = {-kEndless, -4, -1, -0.5, -0.0, 0, 0.5, 1, 4, kEndless, std::nan("")};
  if (hazard >= Hazard::Overflow) all.insert(all.end(), {-1000, 1000});
  std::erase_if(all, [&](double x) { return (kind_of(x) & outcomes) == 0; });
  return all;
}

double value_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (const auto* constant = node.as<op::Constant>()) return to_real(constant->value, Precision::F64);
  if (!node.is<op::Map>()) return value_of(graph, node.operands[0]);
  std::vector<Scalar> operands;
  for (const NodeId operand : node.operands) operands.emplace_back(value_of(graph, operand));
  return to_real(evaluate(node.as<op::Map>()->op, operands, Precision::F64).value(), Precision::F64);
}

// So that 1 − p is not taken for a difference that may be 0.
std::optional<double> exact_value(const Term& term) {
  if (!term.type().axes.empty()) return std::nullopt;
  if (term.is(Kind::Name)) return term.variable->forecast.exact();
  if (term.form.numbers.size() == 1) return to_real(term.form.numbers[0], Precision::F64);
  if (!term.is(Kind::Map) || term.is(Fn::Where)) return std::nullopt;
  Graph graph;
  std::vector<NodeId> operands;
  for (const Term* operand : term.operands) {
    const std::optional<double> known = exact_value(*operand);
    if (!known) return std::nullopt;
    operands.push_back(graph.real(*known));
  }
  const double value =
      value_of(graph, operands.size() == 1 ? map_one(graph, term.form.fn, operands[0])
                                           : map_two(graph, term.form.fn, operands[0], operands[1]));
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

// By trying the function on samples. `b` is empty for a function of one argument.
Outcomes tried(Fn fn, const std::vector<double>& a, const std::vector<double>& b, Hazard hazard) {
  Graph graph;
  Outcomes found = 0;
  const auto note = [&](NodeId result, bool from_finite) {
    const Outcomes kind = kind_of(value_of(graph, result));
    found |= hazard == Hazard::Written && from_finite && (kind & kNotFinite) != 0 ? kFinite : kind;
  };
  for (const double x : a) {
    if (b.empty()) note(map_one(graph, fn, graph.real(x)), std::isfinite(x));
    for (const double y : b)
      note(map_two(graph, fn, graph.real(x), graph.real(y)), std::isfinite(x) && std::isfinite(y));
  }
  return found;
}

Outcomes mapped(Fn fn, Outcomes a, Outcomes b, Hazard hazard, std::optional<double> exponent = {}) {
  thread_local std::map<std::tuple<Fn, Outcomes, Outcomes, Hazard, std::optional<double>>, Outcomes> known;
  const auto [entry, is_new] = known.try_emplace({fn, a, b, hazard, exponent});
  if (is_new)
    entry->second =
        tried(fn, samples(a, hazard), exponent ? std::vector{*exponent} : samples(b, hazard), hazard);
  return entry->second;
}

Outcomes folded(Fn fn, Outcomes x, Hazard hazard) {
  for (Outcomes before = 0; before != x;) {
    before = x;
    x |= mapped(fn, x, x, hazard);
  }
  return x;
}

// For the prelude's functions, and the formulas that M keeps as safe as those.
Outcomes called(std::string_view function, Outcomes x, Hazard hazard) {
  if (function == "mean") return folded(Fn::Add, x, hazard);
  if (function == "relu") return mapped(Fn::Max, kZero, x, hazard);
  if (function == "sigmoid") return mapped(Fn::Logistic, x, 0, hazard);
  if (function == "softplus") return mapped(Fn::Softplus, x, 0, hazard);
  if (function == "gelu" || function == "layernorm")
    return (x & kNotFinite) != 0 ? kFinite | kNotFinite : kFinite;
  // The others take scores, of which ¯∞ is a mask. Whether it covers a whole row is up to the data.
  const bool masked = (x & kMinusInfinity) != 0;
  const Outcomes broken =
      (x & (kInfinity | kNaN)) != 0 || (masked && hazard == Hazard::Data) ? kNotFinite : 0;
  if (function == "softmax") return broken | kPositive | (masked || hazard >= Hazard::Overflow ? kZero : 0);
  return broken | kFinite | (masked && function == "logsoftmax" ? kMinusInfinity : 0);
}

Outcomes outcomes(const Term& term, Hazard hazard) {
  const record::Expr& form = term.form;
  const auto of = [&](std::size_t operand) { return outcomes(*term.operands[operand], hazard); };
  const auto any_operand = [&](std::size_t first) {
    Outcomes all = 0;
    for (std::size_t at = first; at < term.operands.size(); ++at) all |= of(at);
    return all;
  };
  if (const std::optional<Textbook> formula = recognise(term, is_plainly_assigned)) {
    const auto negated = [&](bool does, Outcomes x) { return does ? mapped(Fn::Negate, x, 0, hazard) : x; };
    const Outcomes x = negated(formula->negates_argument, outcomes(*formula->argument.term, hazard));
    return negated(formula->negated, called(formula->function, x, hazard));
  }
  switch (form.kind) {
    case Kind::Name: return term.variable->forecast.under(hazard);
    case Kind::Number:
    case Kind::Label: {
      Outcomes all = 0;
      for (const Scalar& number : form.numbers) all |= kind_of(to_real(number, Precision::F64));
      return all;
    }
    case Kind::Size: return kPositive;
    case Kind::Coordinate:
    case Kind::Uniform:
    case Kind::Shuffle:
    case Kind::ArgMax:
    case Kind::ArgMin: return kZero | kPositive;
    case Kind::Normal: return kNegative | kPositive;
    case Kind::Load: return Forecast::of_data().under(hazard);
    case Kind::Map:
      if (form.fn == Fn::Where) return any_operand(1);
      if (const std::optional<double> known = exact_value(term)) return kind_of(*known);
      if (term.operands.size() == 1) return mapped(form.fn, of(0), 0, hazard);
      return mapped(form.fn, of(0), of(1), hazard,
                    term.is(Fn::Power) ? constant_of(*term.operands[1]) : std::nullopt);
    case Kind::Reduce:
    case Kind::Scan: return form.text == kTies ? kPositive : folded(form.fold, of(0), hazard);
    case Kind::Inner: return folded(Fn::Add, mapped(Fn::Multiply, of(0), of(1), hazard), hazard);
    case Kind::Call: return called(form.text, of(term.operands.size() - 1), hazard);
    case Kind::Index: return of(0);
    default: return any_operand(0);  // it only rearranges
  }
}

}  // namespace

Forecast::Forecast(const Term& term) : exact_(exact_value(term)) {
  for (const Hazard hazard : kHazards) outcomes_[static_cast<int>(hazard)] = outcomes(term, hazard);
}

Forecast Forecast::of_data(Forecast usual) {
  usual.outcomes_.back() = kFinite | kNotFinite;
  return usual;
}

Forecast Forecast::operator|(Forecast other) const {
  for (std::size_t at = 0; at < outcomes_.size(); ++at) other.outcomes_[at] |= outcomes_[at];
  if (other.exact_ != exact_) other.exact_.reset();
  return other;
}

bool may_be(const Term& term, Outcomes some, Hazard hazard) { return (outcomes(term, hazard) & some) != 0; }

}  // namespace rosetta::math::adjoint
