#include "ir/custom.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/check/expressions/expressions.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/primitives/primitives.h"

namespace rosetta::check {
namespace {

using Nodes = std::vector<NodeId>;

// While g is checked.
class OpenRule {
 public:
  OpenRule(Context& cx, const CustomRule& rule) : cx_(cx), outer_(cx.customs) {
    cx.customs.adjoints.insert(cx.customs.adjoints.end(), rule.adjoints.begin(), rule.adjoints.end());
    cx.customs.regions = outer_.is_in_rule() ? outer_.regions : cx.regions.all().size();
  }
  OpenRule(const OpenRule&) = delete;
  OpenRule& operator=(const OpenRule&) = delete;
  ~OpenRule() { cx_.customs = std::move(outer_); }

 private:
  Context& cx_;
  Customs outer_;
};

void require_two_functions(const Application& call) {
  const Tuple* pair = call.left->value.tuple();
  if (pair != nullptr && pair->parts.size() == 2 && std::ranges::all_of(pair->parts, &Value::function))
    return;
  throw Error("tuple-mismatch",
              fmt::format("`{}` takes two functions on its left, as in `(f, g) custom X`, but is given {}",
                          call.name(), call.cx.say.type(call.left->value)),
              call.left->span);
}

Operand function_in(const Operand& pair, std::size_t part) {
  const Value& function = pair.value.tuple()->parts[part];
  return {function, function.function()->written, {}, function.function()->symbol};
}

// What differs from one run of the call to another.
Nodes context_of(const Context& cx) {
  Nodes context = cx.customs.adjoints;
  for (const Region& region : cx.regions.all()) context.push_back(region.position);
  return context;
}

// Whatever g makes of padding, that has no adjoint.
NodeId live_part(Context& cx, NodeId adjoint) {
  Graph& graph = cx.graph;
  adjoint = without_padding(cx, adjoint, graph.axes_of(adjoint), graph.whole(0));
  for (const Region& region : cx.regions.all()) {
    if (region.kind != Region::Kind::Weave || !cx.ledger.is_padded(region.axis)) continue;
    const NodeId is_live = graph.map(ScalarOp::Less, {region.position, length(cx, region.axis)});
    adjoint = graph.map(ScalarOp::Where, {is_live, adjoint, graph.whole(0)});
  }
  return adjoint;
}

Nodes check_rule(Application& call, const Operand& g, const CustomRule& rule, const Value& x,
                 const Value& y) {
  Context& cx = call.cx;
  const OpenRule open(cx, rule);
  const Recorder::Mark start = cx.recorder.mark();
  const auto unwritten = [&](const Value& value) {
    return Operand{value, call.right->span, cx.recorder.add({.kind = record::Kind::Tuple}, value)};
  };
  const Operand adjoint = unwritten(map_leaves(with_nodes(y, rule.adjoints), [&](const Tensor& leaf) {
    return Tensor{with_padding(cx, leaf.node, leaf.type.axes()), leaf.type};
  }));
  const Operand both = unwritten({{x, with_nodes(y, rule.values)}, {}, call.span});
  Operand result = apply(cx, g, g.span, &adjoint, &both, call.expr.span);
  cx.recorder.forget_values(start);

  result.span = g.span;
  Nodes adjoints =
      nodes_of(conform(cx, result, x,
                       {.subject = fmt::format("the adjoint that `{}` gives must be like `{}`, which is",
                                               cx.say.quote(g.span), cx.say.quote(call.right->span)),
                        .span = call.right->span,
                        .rule = "In `(f, g) custom X`, `δ g (X, Y)` is the adjoint of X."}));
  for (NodeId& leaf : adjoints) leaf = live_part(cx, leaf);
  return adjoints;
}

}  // namespace

Value custom(Application& call) {
  Context& cx = call.cx;
  require_two_functions(call);
  const Operand f = function_in(*call.left, 0);
  const Operand g = function_in(*call.left, 1);

  // Variables of its own tell f's argument from a free name that holds the same value.
  Operand x = *call.right;
  x.value = map_leaves(x.value, [&](const Tensor& leaf) {
    return Tensor{cx.graph.variable(leaf.node), leaf.type, leaf.span};
  });
  const Operand y = apply(cx, f, f.span, nullptr, &x, call.expr.span);

  cx.at(call.span);
  cx.customs.any = true;
  CustomRule rule =
      CustomRule::start(cx.graph, cx.new_serial(), nodes_of(x.value), nodes_of(y.value), context_of(cx));
  rule.results = check_rule(call, g, rule, x.value, y.value);
  cx.at(call.span);
  call.expr.kind = record::Kind::Custom;
  call.expr.operands = {y.expr, as_part(cx, g).expr};
  return with_nodes(y.value, rule.build(cx.graph));
}

}  // namespace rosetta::check
