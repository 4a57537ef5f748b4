#include "ir/derive/written_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "base/error.h"
#include "ir/edit/pattern.h"
#include "ir/edit/softmax_steps.h"
#include "ir/elementary.h"

namespace rosetta::embedded {
std::string_view derivative_rules();
}

namespace rosetta::derive {
namespace {

using enum ScalarOp;
using namespace edit;

struct Rule {
  Patterns patterns;
  NodeId result;                                    // Y
  NodeId given = patterns.read("δY");               // its adjoint
  std::vector<std::pair<NodeId, NodeId>> adjoints;  // a name, and its adjoint
  std::vector<bool> is_linear;                      // for each pattern, whether δY is in it

  explicit Rule(std::string_view line) {
    for (const auto statement : std::views::split(line, std::string_view("⋄"))) {
      constexpr std::string_view kArrow = " ← ";
      const std::string_view text(statement.begin(), statement.end());
      const std::size_t start = text.find_first_not_of(' ');
      const std::string name(text.substr(start, text.find(kArrow) - start));
      const NodeId value = patterns.read(text.substr(text.find(kArrow) + kArrow.size()));
      if (name.starts_with("δ")) adjoints.emplace_back(patterns.read(name.substr(std::size("δ") - 1)), value);
      patterns.define(name, value);
    }
    result = patterns.read("Y");
    for (NodeId id(0); id.index() < patterns.graph().size(); ++id.value) {
      const auto reads_adjoint = [&](NodeId operand) { return is_linear[operand.index()]; };
      is_linear.push_back(id == given || std::ranges::any_of(patterns.graph()[id].operands, reads_adjoint));
    }
  }
};

std::vector<Rule> read_rules() {
  std::vector<Rule> rules;
  for (const auto part : std::views::split(embedded::derivative_rules(), '\n')) {
    const std::string_view line(part.begin(), part.end());
    if (!line.empty() && !line.starts_with("⍝")) rules.emplace_back(line);
  }
  const auto add = [&](std::string_view function, const PrimitiveRow& row) {
    // Statements that name its parts may come before the adjoint.
    constexpr std::string_view kDiamond = "⋄ ";
    std::string line = fmt::format("Y ← {} X ⋄ {}", function, row.elementary.adjoint);
    rules.emplace_back(line.insert(line.rfind(kDiamond) + kDiamond.size(), "δX ← "));
  };
  for (const PrimitiveRow& row : primitives()) {
    if (row.elementary.exists()) add(row.glyph, row);
  }
  add(info(OnePlusErf).name, row_of(Primitive::Erf));
  return rules;
}

// Works out the right sides of a rule, which are linear in δY, with the arithmetic of adjoints.
class Evaluation {
 public:
  // `sum` is +/δY, if that is known without summing.
  Evaluation(Algebra& algebra, const Rule& rule, Match& match, Adjoint g, std::optional<Adjoint> sum)
      : algebra_(algebra), graph_(algebra.graph()), rule_(rule), match_(match), g_(g), sum_(sum) {}

  // Each axis is summed before the factors that lack it are applied.
  Adjoint summed(NodeId pattern, const AxisSet& axes) {
    if (pattern == rule_.given) return sum_ && axes == match_.axes() ? *sum_ : algebra_.sum(g_, axes);
    const Node& form = rule_.patterns.graph()[pattern];
    if (form.is<op::Reduce>()) return summed(form.operands[0], axes | match_.axes());
    if (is_map(form, Negate)) return algebra_.scaled(summed(form.operands[0], axes), -1);
    if (is_map(form, Subtract)) return algebra_.sum(difference(form), axes);
    const auto [linear, other] = sides(form);
    const NodeId factor = match_.build(other);
    if (is_map(form, Where))
      return algebra_.sum(algebra_.only_where(factor, linear == form.operands[1], summed(linear, {})), axes);

    const AxisSet shared = axes & graph_.axes_of(factor);
    const Adjoint g = summed(linear, axes - shared);
    if (is_map(form, Multiply)) return algebra_.sum(algebra_.times(g, factor), shared);
    if (is_map(form, ChainBoth)) return algebra_.sum(algebra_.masked_times(g, factor), shared);
    ensure(is_map(form, Divide), "a rule is linear in δY");
    return algebra_.sum(algebra_.over(g, factor), shared);
  }

 private:
  // The operand that δY is in, and the first of the others.
  [[nodiscard]] std::pair<NodeId, NodeId> sides(const Node& form) const {
    const auto is_linear = [&](NodeId operand) { return rule_.is_linear[operand.index()]; };
    return {*std::ranges::find_if(form.operands, is_linear),
            *std::ranges::find_if_not(form.operands, is_linear)};
  }

  // The scale of δY waits outside, where it is applied once.
  Adjoint difference(const Node& form) {
    const double scale = std::exchange(g_.scale, 1);
    if (sum_) sum_->scale = 1;
    const Adjoint from = summed(form.operands[0], {});
    const std::optional<Adjoint> careful = less_softmax_term(from, form.operands[1]);
    const Adjoint found = careful ? *careful : algebra_.minus(from, summed(form.operands[1], {}));
    g_.scale = scale;
    if (sum_) sum_->scale = scale;
    return algebra_.scaled(found, scale);
  }

  // Where one probability is nearly 1, taking a term that it weights away from g would cancel every digit.
  std::optional<Adjoint> less_softmax_term(Adjoint g, NodeId term) {
    const Graph& patterns = rule_.patterns.graph();
    const bool is_summed = patterns[term].is<op::Reduce>();
    const Node& product = patterns[is_summed ? patterns[term].operands[0] : term];
    if (algebra_.is_textbook() || !is_map(product, Multiply)) return std::nullopt;
    const auto [linear, other] = sides(product);
    if (!patterns[other].is<op::Formula>()) return std::nullopt;
    const NodeId softmax = match_.build(other);
    const AxisSet& over = match_.axes();

    // Centring again changes nothing in exact arithmetic, and restores what the first time rounded away.
    if (is_summed) {
      g = algebra_.minus(g, summed(term, {}));
      return algebra_.minus(g, algebra_.sum(algebra_.times(g, softmax), over));
    }
    // The softmax is is_top + (others − is_top × R) ÷ (1 + R), whose first term cancels exactly.
    const Adjoint weight = summed(linear, {});
    const LogSoftmaxSteps steps = log_softmax_steps(graph_, graph_[softmax].operands[0], over);
    const NodeId small =
        graph_.map(Subtract, {steps.others, graph_.map(Multiply, {steps.is_top, steps.rest})});
    const Adjoint each = algebra_.over(weight, graph_.map(Add, {graph_.real(1), steps.rest}));
    return algebra_.minus(algebra_.minus(g, algebra_.only_where(steps.is_top, true, weight)),
                          algebra_.times(each, small));
  }

  Algebra& algebra_;
  Graph& graph_;
  const Rule& rule_;
  Match& match_;
  Adjoint g_;
  std::optional<Adjoint> sum_;
};

// The label, if the shares are those of a cross-entropy: one element in each row of a logsoftmax.
NodeId label_of(const Graph& graph, const Node& node, const Shares& shares) {
  const auto* formula = node.as<op::Formula>();
  const auto* place = shares.size() == 1 ? std::get_if<Share::Indexed>(&shares[0].place) : nullptr;
  const bool is_labelled = formula != nullptr && formula->kind == op::Formula::Kind::LogSoftmax &&
                           place != nullptr && place->axes.size() == 1 &&
                           AxisSet(place->axes) == formula->axes &&
                           (node.type.axes - formula->axes).includes(graph.axes_of(place->indices[0]));
  return is_labelled ? place->indices[0] : NodeId();
}

}  // namespace

std::vector<std::pair<NodeId, Adjoint>> apply_written_rule(Algebra& algebra, NodeId node,
                                                           const Shares& shares, const NodeTest& is_wanted) {
  static const std::vector<Rule> kRules = read_rules();
  // The textbook's slopes lose every digit for a large X.
  static const Equations kAccurate = {{"1 − logistic X", "logistic −X"}, {"1 − (tanh X)²", "tanh_slope X"}};
  Graph& graph = algebra.graph();
  const Match::Options options{.finish = [&](NodeId made) {
    const NodeId better =
        algebra.is_textbook() ? NodeId() : kAccurate.apply(graph, algebra.constants(), made);
    return better.valid() ? better : made;
  }};

  std::optional<Adjoint> sum;
  Adjoint g;
  if (const NodeId label = label_of(graph, graph[node], shares); label.valid()) {
    const NodeId coordinate = graph.add(op::Coordinate{*graph[node].as<op::Formula>()->axes.begin()});
    g = algebra.only_where(graph.map(Equal, {coordinate, label}), true, shares[0].adjoint);
    sum = Adjoint{graph[g.node].operands[1], g.scale};
  } else {
    g = total(algebra, graph.axes_of(node), shares);
  }

  const Node& written = graph[node];
  for (const Rule& rule : kRules) {
    if (rule.patterns.rules_out(rule.result, written)) continue;
    Match match(graph, algebra.constants(), rule.patterns, options);
    if (!match.matches(rule.result, node)) continue;
    std::vector<std::pair<NodeId, Adjoint>> found;
    for (const auto& [name, adjoint] : rule.adjoints) {
      const NodeId operand = match.build(name);
      if (!is_wanted(operand)) continue;
      const AxisSet repeats = graph.axes_of(node) - graph.axes_of(operand);
      found.emplace_back(operand, Evaluation(algebra, rule, match, g, sum).summed(adjoint, repeats));
    }
    return found;
  }
  throw InternalError("every operation that passes a derivative on has a rule");
}

}  // namespace rosetta::derive
