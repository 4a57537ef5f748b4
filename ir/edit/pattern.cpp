#include "ir/edit/pattern.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "ir/edit/views.h"
#include "ir/element_wise.h"
#include "ir/scalar_eval.h"
#include "lexer/lexer.h"

namespace rosetta::edit {

using enum ScalarOp;

// Reads from right to left, as ever.
class Patterns::Reader {
 public:
  Reader(Patterns& patterns, std::string_view text) : patterns_(patterns), graph_(patterns.graph_) {
    Sources sources;
    tokens_ = tokenize(sources, sources.add("pattern", std::string(text)));
  }

  NodeId up_to(TokenKind end) {
    const NodeId read = phrase();
    ensure(take().is(end), "a pattern is one phrase");
    return read;
  }

 private:
  NodeId phrase() {
    if (const NodeId applied = application({}); applied.valid()) return applied;
    NodeId left = atom();
    if (take_if(Primitive::Square)) left = map_one(graph_, record::Fn::Square, left);
    const NodeId applied = application(left);
    return applied.valid() ? applied : left;
  }

  // No valid id unless a function comes next.
  NodeId application(NodeId left) {
    const std::string word = tokens_.at(next_++).text;
    const AxisSet& along = patterns_.along_;
    if (word == "where") {
      ensure(take().is(TokenKind::OpenParen), "a pair follows `where`");
      const NodeId chosen = up_to(TokenKind::Comma);
      return graph_.map(Where, {left, chosen, up_to(TokenKind::CloseParen)});
    }
    if (word == "mean")
      return graph_.map(Divide, {graph_.reduce(Add, phrase(), along), graph_.size_of(along)});
    if (const auto* name = std::ranges::find(op::Formula::kNames, word); name != op::Formula::kNames.end())
      return graph_.add(op::Formula{op::Formula::Kind(name - op::Formula::kNames.begin()), along},
                        {phrase()});
    if (take_if(Primitive::Reduce)) return graph_.reduce(word == "+" ? Add : Max, phrase(), along);
    if (const PrimitiveRow* row = find_primitive(word); row != nullptr && is_element_wise(row->id)) {
      const record::Fn fn = meaning(row->id, left.valid());
      return left.valid() ? map_two(graph_, fn, left, phrase()) : map_one(graph_, fn, phrase());
    }
    for (auto op = Negate; op != ScalarOp::Elementary; op = ScalarOp(static_cast<int>(op) + 1)) {
      if (info(op).name == word)
        return graph_.map(op, left.valid() ? Nodes{left, phrase()} : Nodes{phrase()});
    }
    --next_;
    return {};
  }

  NodeId atom() {
    const Token& token = take();
    if (token.is(TokenKind::OpenParen)) return up_to(TokenKind::CloseParen);
    if (token.text == "π") return graph_.real(std::numbers::pi);
    if (token.is(TokenKind::Number)) {
      const std::string_view kMinus = "¯";
      const std::string size = token.text.substr(token.text.starts_with(kMinus) ? kMinus.size() : 0);
      return graph_.real((size == token.text ? 1 : -1) * (size == "∞" ? INFINITY : std::stod(size)));
    }
    ensure(token.is(TokenKind::Name), "the values in a pattern are names and numbers");
    NodeId& named = patterns_.names_[token.text];
    if (named.valid()) return named;
    patterns_.inputs_.push_back(token.text);
    return named = graph_.add(op::Input{InputId(patterns_.inputs_.size() - 1)}, {}, {patterns_.along_});
  }

  const Token& take() { return tokens_.at(next_++); }
  bool take_if(Primitive glyph) { return next_ < tokens_.size() && tokens_[next_].is(glyph) && ++next_ > 0; }

  Patterns& patterns_;
  Graph& graph_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

Patterns::Patterns() : along_{graph_.axes.add({.name = "a", .size = 1})} {}

NodeId Patterns::read(std::string_view phrase) { return Reader(*this, phrase).up_to(TokenKind::End); }

bool Match::matches(NodeId pattern, NodeId node) {
  const Node& form = patterns_.graph()[pattern];
  if (form.is<op::Input>()) return matches_name(pattern, node);
  if (const auto* number = form.as<op::Constant>()) {
    if (!number->size_of.empty() && graph_.axes.varies(axes_)) {
      const auto* size = graph_[node].as<op::Size>();
      return size != nullptr && size->formula == graph_.axes.formula(axes_);
    }
    const double wanted = number->size_of.empty() ? to_real(number->value, Precision::F64)
                                                  : static_cast<double>(graph_.axes.volume(axes_));
    const std::optional<double> found = constants_.of(node);
    return found == wanted && std::signbit(*found) == std::signbit(wanted);
  }

  const std::size_t depth = moves_.size();
  if (options_.through_moves && form.is<op::Map>()) node = under_moves(graph_, node, moves_);
  const bool found = matches_operation(pattern, node);
  if (found && moves_.empty()) bindings_.emplace_back(pattern, node);
  moves_.resize(depth);
  if (found || !is_map(form, Add)) return found;
  const auto* first = patterns_.graph()[form.operands[0]].as<op::Input>();
  return first != nullptr && patterns_.name_of(*first) == "ε" && matches(form.operands[1], node);
}

bool Match::matches_name(NodeId pattern, NodeId node) {
  const std::string& name = patterns_.name_of(*patterns_.graph()[pattern].as<op::Input>());
  if (name == "k" || name == "p" || name == "ε") {
    const double value = constants_.of(node).value_or(NAN);
    if (name == "p" ? !(value > 0 && std::isfinite(value)) : std::isnan(value)) return false;
  }
  node = moved(graph_, node, moves_);
  if (bound(pattern).valid()) return bound(pattern) == node;
  bindings_.emplace_back(pattern, node);
  return true;
}

bool Match::matches_operation(NodeId pattern, NodeId node) {
  const Node& form = patterns_.graph()[pattern];
  const Node& found = graph_[node];
  if (const auto* map = form.as<op::Map>()) {
    if (!is_map(found, map->op)) return false;
    return matches_all(form.operands, found.operands) ||
           ((map->op == Add || map->op == Multiply) &&
            matches_all(form.operands, {found.operands[1], found.operands[0]}));
  }
  const auto* formula = form.as<op::Formula>();
  const auto* other = found.as<op::Formula>();
  if (formula != nullptr ? other == nullptr || other->kind != formula->kind
                         : !is_reduction(found, form.as<op::Reduce>()->op)) {
    return false;
  }
  const AxisSet& along = other != nullptr ? other->axes : found.as<op::Reduce>()->axes;
  if (!axes_.empty() && axes_ != along) return false;
  const AxisSet before = std::exchange(axes_, along);
  if (matches_all(form.operands, found.operands)) return true;
  axes_ = before;
  return false;
}

bool Match::matches_all(const Nodes& patterns, const Nodes& nodes) {
  const std::size_t count = bindings_.size();
  const AxisSet before = axes_;
  for (std::size_t at = 0; at < patterns.size(); ++at) {
    const bool may_overflow =
        is_map(patterns_.graph()[patterns[at]], Negate) && graph_[nodes[at]].type.element != Element::Real;
    if (!may_overflow && matches(patterns[at], nodes[at])) continue;
    bindings_.resize(count);
    axes_ = before;
    return false;
  }
  return true;
}

NodeId Match::bound(NodeId pattern) const {
  const auto found = std::ranges::find(bindings_, pattern, &std::pair<NodeId, NodeId>::first);
  return found == bindings_.end() ? NodeId() : found->second;
}

NodeId Match::build(NodeId pattern) {
  if (bound(pattern).valid()) return bound(pattern);
  const Node& form = patterns_.graph()[pattern];
  ensure(!form.is<op::Input>(), "each name in a pattern that is built has been matched");
  if (const auto* number = form.as<op::Constant>())
    return number->size_of.empty() ? graph_.real(to_real(number->value, Precision::F64))
                                   : graph_.size_of(axes_);
  Nodes operands;
  for (const NodeId operand : form.operands) operands.push_back(build(operand));
  if (const auto* reduce = form.as<op::Reduce>())
    return graph_.reduce(reduce->op, graph_.broadcast(operands[0], axes_), axes_);
  if (const auto* formula = form.as<op::Formula>())
    return graph_.add(op::Formula{formula->kind, axes_}, operands);
  if (is_map(form, Negate)) {
    operands[0] = graph_.as_real(operands[0]);
    if (is_map(graph_[operands[0]], Negate)) return graph_[operands[0]].operands[0];
  }
  const NodeId made = graph_.add(form.operation, std::move(operands));
  return options_.finish ? options_.finish(made) : made;
}

Equations::Equations(std::initializer_list<std::pair<std::string_view, std::string_view>> sides) {
  for (const auto& [left, right] : sides) sides_.emplace_back(patterns_.read(left), patterns_.read(right));
}

NodeId Equations::apply(Graph& graph, Constants& constants, NodeId node,
                        const Match::Options& options) const {
  Match match(graph, constants, patterns_, options);
  for (const auto& [left, right] : sides_) {
    if (!patterns_.rules_out(left, graph[node]) && match.matches(left, node)) return match.build(right);
  }
  return {};
}

}  // namespace rosetta::edit
