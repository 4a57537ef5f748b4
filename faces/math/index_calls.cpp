// Calls in the index style: by element where a paper would, and otherwise on whole arrays.

#include <algorithm>

#include "faces/math/index_style.h"
#include "faces/walk.h"

namespace rosetta::math {

using record::Expr;
using record::ExprId;
using record::Fn;
using record::Kind;

bool IndexStyle::is_pointwise(record::FunctionId id) {
  if (const auto known = pointwise_.find(id); known != pointwise_.end()) return known->second;
  const record::Function& function = record_[id];
  bool pointwise = function.axes.empty();
  std::set<SymbolId> locals;
  const auto define = [&](ExprId target) {
    each_expr(record_, target, [&](const Expr& expr) {
      pointwise =
          pointwise && (expr.kind == Kind::Tuple || (expr.kind == Kind::Name && !expr.value.is_tuple()));
      locals.insert(expr.symbol);
    });
  };
  for (const ExprId parameter : function.parameters) define(parameter);
  for (const record::StatementId statement : function.body) {
    using Statement = record::Statement::Kind;
    const Statement kind = record_[statement].kind;
    pointwise = pointwise && (kind == Statement::Assign || kind == Statement::Show) &&
                !record_[record_[statement].value].value.is_tuple();
    each_expr(record_, record_[statement].value, [&](const Expr& expr) {
      const bool scalar = !expr.value.is_tuple() && expr.value.axes.empty();
      const bool constant = expr.kind == Kind::Number || expr.kind == Kind::Size || expr.kind == Kind::Name;
      pointwise = pointwise &&
                  (expr.kind == Kind::Map || expr.kind == Kind::Tuple || (constant && scalar) ||
                   (expr.kind == Kind::Name && locals.contains(expr.symbol)) || expr.kind == Kind::Custom ||
                   expr.kind == Kind::Function || (expr.kind == Kind::Call && is_pointwise(expr.function)));
    });
    define(record_[statement].target);
  }
  return pointwise_[id] = pointwise;
}

bool IndexStyle::takes_whole_arrays(const Expr& call) {
  const std::string_view prelude = context_.prelude_name(call.function);
  if (!prelude.empty() && !prelude.starts_with("adam") && prelude != "clip_norm") return false;
  const auto is_tuple = [&](ExprId operand) { return record_[operand].value.is_tuple(); };
  return std::ranges::any_of(spread_arguments(record_, call.operands, record_[call.function]), is_tuple) ||
         !is_pointwise(call.function);
}

Phrase IndexStyle::call(ExprId id, const At& at, const Path& path) {
  const Expr& expr = record_[id];
  const record::Function& function = record_[expr.function];
  const std::string_view prelude = context_.prelude_name(expr.function);
  const auto argument = [&](const At& in) { return as_number(element(expr.operands.back(), in, path)); };
  const auto sum = [&](const std::function<Phrase(const At&)>& body) {
    return fold(Fn::Add, expr.symbol, function.axes, expr, at, body);
  };
  const auto of = [&](Fn fn, const Phrase& x) {
    return elementwise(fn, {x}, expr.symbol, context_.names.idioms());
  };

  if (prelude == "sigmoid") return of(Fn::Logistic, argument(at));
  if (prelude == "mean") {
    if (function.axes.empty()) return argument(at);
    return times(over(whole(1), size(function.axes, expr.symbol), expr.symbol), sum(argument));
  }
  if (prelude == "norm") return of(Fn::Sqrt, sum([&](const At& in) { return of(Fn::Square, argument(in)); }));
  if (prelude == "logsumexp")
    return of(Fn::Log, sum([&](const At& in) { return of(Fn::Exp, argument(in)); }));
  if (!prelude.empty() && !function.axes.empty()) {
    const AxisSet kept = AxisSet(function.axes) & AxisSet(leaf_at(expr.value, path).axes);
    std::map<AxisId, AxisId> results;
    for (const AxisId axis : kept) results[axis] = axis;
    return along(context_.names.function(expr.function, expr.symbol), function.axes, results, expr.operands,
                 at, path);
  }

  if (takes_whole_arrays(expr)) return whole_array(id, at, path);
  // A function may ignore an argument, whose axes then have no index.
  const AxisSet covered(expr.value.axes);
  std::vector<Phrase> arguments;
  for (const ExprId operand : spread_arguments(record_, expr.operands, function)) {
    const bool indexed = !prelude.empty() || covered.includes(AxisSet(record_[operand].value.axes));
    arguments.push_back(indexed ? element(operand, at, path) : arrays_.value(operand));
  }
  return applied(context_.names.function(expr.function, expr.symbol), arguments);
}

// softmaxⱼ(Sᵢⱼ): the subscript names the index that the function runs along. Where the element wanted is not
// simply at that index, a bar says which it is. `results` gives the axis of the result that each one becomes.
Phrase IndexStyle::along(const Formula& function, const AxisOrder& axes,
                         const std::map<AxisId, AxisId>& results, const std::vector<ExprId>& operands,
                         const At& at, const Path& path) {
  const auto runs_alone = [&](AxisId axis) {
    if (!results.contains(axis) || results.at(axis) != axis) return false;
    const std::optional<Look>& letter = at.at(axis).runs;
    const auto mentions = [&](const auto& other) { return other.second.letters.contains(*letter); };
    return letter && std::ranges::count_if(at, mentions) == 1 &&
           std::ranges::none_of(context_.weaves, mentions);
  };
  AxisOrder fresh = axes;
  std::erase_if(fresh, runs_alone);

  return with_letters(fresh, at, [&](const At& in) {
    std::vector<Phrase> arguments;
    for (const ExprId operand : operands) arguments.push_back(element(operand, in, path));
    const Phrase result = applied(subscript(function, listed(indices(axes, in))), arguments);
    std::vector<Formula> places;
    for (const AxisId axis : fresh) {
      if (results.contains(axis))
        places.push_back(compared(in.at(axis).phrase(), "=", {at.at(results.at(axis)).formula()}).formula);
    }
    if (places.empty()) return result;
    return Phrase{row({result.formula, subscript(leaf(Form::Sign, "│"), listed(places))}), Level::Factor};
  });
}

}  // namespace rosetta::math
