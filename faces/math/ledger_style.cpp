#include "faces/math/ledger_style.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "faces/math/routines.h"
#include "runtime/array.h"

namespace rosetta::math {

using record::Expr;
using record::ExprId;
using record::Fn;
using record::Kind;

namespace {

bool is_array(const record::Value& value) {
  return !value.axes.empty() || std::ranges::any_of(value.parts, is_array);
}

AxisSet shared_axes(const Expr& a, const Expr& b) { return AxisSet(a.value.axes) & AxisSet(b.value.axes); }

Phrase labelled(const Look& field, const Phrase& value) {
  return {row({set(field, {}).formula, leaf(Form::Comma, ":"), value.formula})};
}

// Whether a ρ has `factor` among the several axes on one side of an arrow.
bool has_factor(const Expr& rename, AxisId factor, AxisOrder record::Renaming::* side) {
  return std::ranges::any_of(rename.renamings, [&](const record::Renaming& arrow) {
    return (arrow.*side).size() > 1 && AxisSet(arrow.*side).contains(factor);
  });
}

}  // namespace

Formula window_arrow(const Names& names, const record::Window& window) {
  const Index place = window.stride * Index::of({names.axis(window.position)}) +
                      window.dilation * Index::of({names.axis(window.kernel)}) + window.offset;
  return compared({names.axis(window.source)}, "→", place.phrase()).formula;
}

Phrase LedgerStyle::value(ExprId id) { return as_number(phrase(id)); }

Phrase LedgerStyle::target(ExprId id, const std::vector<Formula>& indices) {
  const Expr& expr = record_[id];
  if (expr.kind == Kind::Index) return indexed(expr, assigned_type(record_, id), true);
  if (expr.kind == Kind::Function) {
    const Phrase name{context_.names.function({.symbol = expr.symbol})};
    return expr.text.empty() ? name : Phrase{compared(name, "=", phrase(id)).formula};
  }
  if (expr.kind != Kind::Tuple) return variable(id, expr.value, indices, true);
  std::vector<Phrase> parts;
  for (const ExprId part : expr.operands) parts.push_back(target(part));
  return tuple(parts);
}

Phrase LedgerStyle::phrase(ExprId id) {
  if (context_.named_arguments.contains(id)) return context_.named_arguments.at(id);
  const Expr& expr = record_[id];
  const auto function = [&](std::string_view name) { return leaf(Form::Function, name, expr.symbol); };
  switch (expr.kind) {
    case Kind::Number: return numbers(expr);
    case Kind::Text: return {leaf(Form::Prose, expr.text)};
    case Kind::Name: return variable(id, expr.value, {}, false);
    case Kind::Position: return context_.position(expr.axes[0]).phrase();
    case Kind::Label: return {leaf(Form::Word, expr.text, expr.symbol)};
    case Kind::Coordinate:
      return {subscript(leaf(Form::Letter, "ι", expr.symbol), context_.names.axis(expr.axes[0]))};
    case Kind::Size: return size(expr);
    case Kind::Load: return applied(function("load"), {{leaf(Form::Prose, expr.text)}});
    case Kind::Normal:
    case Kind::Uniform:
    case Kind::Shuffle: return shaped(context_.draw(expr, {}), expr.value);
    case Kind::Tuple: return fields(id);
    case Kind::Field:
      if (access_of(record_, id).symbol.valid()) return variable(id, expr.value, {}, false);
      return {row({at_least(Level::Atom, value(expr.operands[0])), leaf(Form::Sign, "."),
                   set(look_of(expr.text), {}).formula}),
              Level::Factor};
    case Kind::Map: return map(expr);
    case Kind::Reduce:
      if (expr.axes.empty()) return phrase(expr.operands[0]);
      return folded(expr.fold, {limits(fold_sign(expr.fold, expr.symbol), summed(expr.axes))},
                    phrase(expr.operands[0]));
    case Kind::Scan: {
      static const std::map<Fn, std::string_view> kNames = {{Fn::Add, "cumsum"}, {Fn::Multiply, "cumprod"},
                                                            {Fn::Max, "cummax"}, {Fn::Min, "cummin"},
                                                            {Fn::And, "cumall"}, {Fn::Or, "cumany"}};
      return applied(limits(function(kNames.at(expr.fold)), summed(expr.axes)), {value(expr.operands[0])});
    }
    case Kind::ArgMax:
    case Kind::ArgMin:
      return prefixed(limits(function(expr.kind == Kind::ArgMax ? "argmax" : "argmin"), summed(expr.axes)),
                      value(expr.operands[0]));
    case Kind::GradeUp:
    case Kind::GradeDown: return grade(expr);
    case Kind::Group: return group(expr);
    case Kind::Solve: return of_matrix("solve", expr);
    case Kind::Cholesky: return of_matrix("chol", expr);
    case Kind::Determinant: return of_matrix("det", expr);
    case Kind::LogDeterminant: return log_of_size(of_matrix("det", expr), expr.symbol);
    case Kind::Eigen: return of_matrix("eigh", expr);
    case Kind::Total: {
      const record::Value& type = record_[expr.operands[0]].value;
      if (type.is_tuple()) return applied(function("total"), {value(expr.operands[0])});
      if (type.axes.empty()) return value(expr.operands[0]);
      return prefixed(limits(fold_sign(Fn::Add, expr.symbol), summed(type.axes)), value(expr.operands[0]));
    }
    case Kind::Inner: return inner(expr);
    case Kind::Index: return indexed(expr, expr.value, false);
    case Kind::Reverse:
      return mapping("reverse", expr.symbol, {context_.names.axis(expr.axes[0])}, expr.operands[0]);
    case Kind::Transpose: {
      // Both arrays may have their subscripts in one order.
      const Phrase array = value(expr.operands[0]);
      const bool shows = ink_ != Ink::Plain || context_.shown(expr.value.axes) !=
                                                   context_.shown(record_[expr.operands[0]].value.axes);
      return shows ? raised(array, leaf(Form::Sign, "⊤", expr.symbol)) : array;
    }
    case Kind::Rename: return renamed(expr);
    case Kind::Window: return windows(expr);
    case Kind::Join:
    case Kind::Split: {
      const Phrase whole_axis{context_.names.axis(expr.axes[0])};
      const Phrase parts{context_.names.made_of({expr.axes.begin() + 1, expr.axes.end()}, "+")};
      const bool joins = expr.kind == Kind::Join;
      return mapping(joins ? "concat" : "split", expr.symbol,
                     {(joins ? compared(parts, "→", whole_axis) : compared(whole_axis, "→", parts)).formula},
                     expr.operands[0]);
    }
    case Kind::Stack:
      return mapping("stack", expr.symbol, {context_.names.axis(expr.axes[0])}, expr.operands[0]);
    case Kind::Unstack: return unstacked(expr);
    case Kind::Call: return call(expr.function, expr.symbol, expr.operands);
    case Kind::Custom: return customised(expr, value(expr.operands[0]));
    case Kind::Function: return {context_.names.function(expr)};
    case Kind::Weave: return weave(expr);
    case Kind::Slice: {
      const Expr& whole_array = record_[expr.operands[0]];
      if (whole_array.value.axes == expr.value.axes && !expr.value.is_tuple()) return value(expr.operands[0]);
      const Formula index = context_.weaves.at(expr.axes[0]).formula();
      if (whole_array.kind == Kind::Name)
        return variable(expr.operands[0], expr.value, in_place(whole_array, expr.axes, {index}), false);
      return subscripted(value(expr.operands[0]), {index});
    }
    case Kind::Gradient:
    case Kind::Jacobian: return derivative(expr);
  }
  throw InternalError("an expression has no ledger notation");
}

// E2: in short form a name shows its shape when it first appears, and a slice inherits its parent's.
Phrase LedgerStyle::variable(ExprId id, const record::Value& type, const std::vector<Formula>& indices,
                             bool defining) {
  const Access access = access_of(record_, id);
  const Phrase name = context_.variable(access.symbol, access.fields, indices);
  // The virtual axes that a reduction leaves are shown only where they are put to use.
  record::Value shape = type;
  if (!context_.names.is_declared(access.symbol)) {
    shape.virtual_axes = (AxisSet(type.virtual_axes) & matched_).items();
    shape.repeats_over_any = type.repeats_over_any && !AxisSet(type.axes).includes(matched_);
  }
  if (ink_ != Ink::Short) return shaped(name, shape);
  if (context_.histories.contains(access.symbol)) return name;
  const auto [shown, first] = declared_.try_emplace({access.symbol, access.fields}, record_[id].value.axes);
  const bool known = !first && !defining && shown->second == record_[id].value.axes;
  shown->second = record_[id].value.axes;
  const bool announced = shape.virtual_axes.empty() || context_.names.is_declared(access.symbol);  // E5
  return known && announced ? name : shaped(name, shape);
}

Phrase LedgerStyle::shaped(const Phrase& phrase, const record::Value& type) const {
  if (ink_ == Ink::Plain || type.axes.empty()) return phrase;
  std::vector<Formula> parts = context_.names.axes(context_.layout.ordered(type.axes));
  for (const AxisId axis : type.virtual_axes) parts.push_back(fenced(context_.names.axis(axis)));
  if (type.repeats_over_any) parts.push_back(fenced(leaf(Form::Sign, "…")));
  return {limits(phrase.formula, make(Form::Shape, {separated(parts, leaf(Form::Operator, "×"))})),
          phrase.level};
}

// A field needs no label if it holds a value of its name, or that value's adjoint.
Phrase LedgerStyle::fields(ExprId id) {
  if (const Access whole_tuple = context_.names.stand_in(id); whole_tuple.symbol.valid())
    return context_.variable(whole_tuple.symbol, whole_tuple.fields, {});
  const Expr& expr = record_[id];
  std::vector<Phrase> parts;
  for (const ExprId part : expr.operands) parts.push_back(value(part));
  for (std::size_t at = 0; at < expr.value.fields.size(); ++at) {
    const Look label = look_of(expr.value.fields[at]);
    const Expr& part = record_[expr.operands[at]];
    const Look held = part.kind == Kind::Name ? context_.names.look(part.symbol) : Look();
    if (held.stem != label.stem || held.tail != label.tail) parts[at] = labelled(label, parts[at]);
  }
  return tuple(parts);
}

Phrase LedgerStyle::numbers(const Expr& expr) const {
  if (expr.numbers.size() == 1 && expr.value.axes.empty()) return number(expr.numbers[0], expr.symbol);
  std::vector<Phrase> parts;
  for (const Scalar& element : expr.numbers) parts.push_back(number(element));
  return tuple(parts);
}

Phrase LedgerStyle::size(const Expr& expr) const {
  std::optional<Phrase> product;
  for (const AxisId axis : expr.axes) {
    const Phrase factor = ink_ == Ink::Plain || record_.axes[axis].name == kUnnamedAxis
                              ? context_.size(axis)
                              : Phrase{fenced(context_.names.axis(axis), "||", expr.symbol)};
    product = product ? times(*product, factor, {}, "×") : factor;
  }
  return product.value_or(whole(1));
}

// Among indices, which go by their places, the axes before a subscript's own are marked as whole: W_{:,j}.
std::vector<Formula> LedgerStyle::in_place(const Expr& array, const AxisOrder& picked,
                                           const std::vector<Formula>& indices) const {
  if (ink_ != Ink::Plain || array.value.axes.empty()) return indices;
  AxisOrder all = context_.subscript_order(array, array.value.axes);
  std::erase_if(all, [&](AxisId axis) { return context_.hidden.contains(axis); });
  std::vector<Formula> placed;
  for (std::size_t at = 0; at < picked.size(); ++at) {
    const std::size_t place = std::ranges::find(all, picked[at]) - all.begin();
    placed.resize(std::max(placed.size(), place + 1), leaf(Form::Sign, ":"));
    placed[place] = indices[at];
  }
  return placed;
}

// A loop's own coordinate, or a label, says which axis it selects on. Any other index names it.
Phrase LedgerStyle::indexed(const Expr& expr, const record::Value& type, bool defining) {
  std::vector<Formula> indices;
  std::size_t plain_indices = 0;
  for (std::size_t at = 0; at < expr.axes.size(); ++at) {
    const Expr& index = record_[expr.operands[at + 1]];
    if (const AxisId part = part_taken(expr.axes[at], expr.operands[at + 1]); part.valid()) {
      indices.push_back(
          compared({context_.names.axis(expr.axes[at])}, "→", {context_.names.axis(part)}).formula);
      continue;
    }
    const Ink ink = std::exchange(ink_, Ink::Plain);
    const Phrase place = value(expr.operands[at + 1]);
    ink_ = ink;
    const bool plain = context_.implies_axis(index, expr.axes[at]);
    indices.push_back(plain ? place.formula
                            : compared({context_.names.axis(expr.axes[at])}, "=", place).formula);
    plain_indices += plain ? 1 : 0;
  }
  if (access_of(record_, expr.operands[0]).symbol.valid()) {
    if (plain_indices == indices.size()) indices = in_place(record_[expr.operands[0]], expr.axes, indices);
    return variable(expr.operands[0], type, indices, defining);
  }
  return subscripted(value(expr.operands[0]), indices);
}

// With J ≅ E + D, the index ⍳[D] + ≢[E] takes the part D.
AxisId LedgerStyle::part_taken(AxisId joined, ExprId index) const {
  AxisOrder parts;
  const Expr* at = &record_[index];
  for (; at->kind == Kind::Map && at->fn == Fn::Add; at = &record_[at->operands[0]]) {
    const Expr& before = record_[at->operands[1]];
    if (before.kind != Kind::Size || before.axes.size() != 1) return {};
    parts.insert(parts.begin(), before.axes[0]);
  }
  const record::LedgerEntry* entry = at->kind == Kind::Coordinate ? record_.entry(joined) : nullptr;
  if (entry == nullptr) return {};
  parts.push_back(at->axes[0]);
  return std::ranges::mismatch(parts, entry->sum).in1 == parts.end() ? parts.back() : AxisId();
}

Phrase LedgerStyle::map(const Expr& expr) {
  std::vector<Phrase> arguments;
  for (const ExprId operand : expr.operands) {
    const AxisSet outer = std::exchange(matched_, matched_ | AxisSet(expr.value.axes));
    arguments.push_back(phrase(operand));
    matched_ = outer;
  }
  if (expr.fn != Fn::Multiply) return elementwise(expr.fn, arguments, expr.symbol, context_.names.idioms());
  const Expr& a = record_[expr.operands[0]];
  const Expr& b = record_[expr.operands[1]];
  const Phrase left = as_number(arguments[0]);
  const Phrase right = as_number(arguments[1]);
  if (!is_array(a.value) || !is_array(b.value)) return times(left, right, expr.symbol, "×");
  if (expr.outer && shared_axes(a, b).empty())
    return contraction(left, leaf(Form::Operator, "⊗", expr.symbol), right);
  return hadamard(left, right, expr.symbol);
}

Phrase LedgerStyle::inner(const Expr& expr) {
  if (expr.fold != Fn::Add || expr.fn != Fn::Multiply) {
    return folded(expr.fold, {limits(fold_sign(expr.fold, expr.symbol), summed(expr.axes))}, map(expr));
  }
  const Phrase a = value(expr.operands[0]);
  const Phrase b = value(expr.operands[1]);
  const Formula dot = leaf(Form::Operator, "⋅", expr.symbol);
  // E4
  const bool evident = shared_axes(record_[expr.operands[0]], record_[expr.operands[1]]).size() == 1;
  return contraction(a, ink_ == Ink::Short && evident ? dot : limits(dot, summed(expr.axes)), b);
}

Phrase LedgerStyle::grade(const Expr& expr) {
  Phrase under{summed({expr.axes[0]})};
  if (expr.axes[1] != expr.axes[0]) under = compared(under, "→", {context_.names.axis(expr.axes[1])});
  return applied(limits(grade_sign(expr), under.formula), {value(expr.operands[0])});
}

// ∑ over edge → node = I
Phrase LedgerStyle::group(const Expr& expr) {
  std::vector<Formula> places;
  const Ink ink = std::exchange(ink_, Ink::Plain);
  for (std::size_t at = 0; at < expr.axes.size(); ++at)
    places.push_back(
        compared({context_.names.axis(expr.axes[at])}, "=", value(expr.operands[at + 1])).formula);
  ink_ = ink;
  const Phrase under = compared({summed(expr.renamings[0].from)}, "→", {listed(places)});
  return folded(expr.fold, {limits(fold_sign(expr.fold, expr.symbol), under.formula)},
                phrase(expr.operands[0]));
}

// Its rows and columns stand beneath it. A⁻¹ would be a power of each element.
Phrase LedgerStyle::of_matrix(std::string_view function, const Expr& expr) {
  std::vector<Phrase> arguments;
  for (const ExprId operand : expr.operands) arguments.push_back(value(operand));
  return applied(limits(leaf(Form::Function, function, expr.symbol), summed(expr.axes)), arguments);
}

// L8: renaming a stack and fusing its axis away is one operation, pack.
Phrase LedgerStyle::renamed(const Expr& expr) {
  std::vector<const Expr*> chain{&expr};
  while (record_[chain.back()->operands[0]].kind == Kind::Rename)
    chain.push_back(&record_[chain.back()->operands[0]]);
  const Expr& stack = record_[chain.back()->operands[0]];
  if (stack.kind != Kind::Stack || !has_factor(expr, stack.axes[0], &record::Renaming::from)) {
    return mapping("ρ", expr.symbol, arrows(expr), expr.operands[0]);
  }
  std::vector<Formula> steps;
  for (const Expr* rename : chain) steps.insert(steps.begin(), listed(arrows(*rename)));
  return mapping("pack", expr.symbol, {separated(steps, leaf(Form::Comma, ";"))}, stack.operands[0]);
}

// Its inverse is unpack.
Phrase LedgerStyle::unstacked(const Expr& expr) {
  std::vector<Formula> steps;
  for (const Expr* at = &record_[expr.operands[0]]; at->kind == Kind::Rename;
       at = &record_[at->operands[0]]) {
    steps.insert(steps.begin(), listed(arrows(*at)));
    if (has_factor(*at, expr.axes[0], &record::Renaming::to) && at->renamings[0].to[0] == expr.axes[0]) {
      return mapping("unpack", expr.symbol, {separated(steps, leaf(Form::Comma, ";"))}, at->operands[0]);
    }
  }
  return mapping("unstack", expr.symbol, {context_.names.axis(expr.axes[0])}, expr.operands[0]);
}

Phrase LedgerStyle::windows(const Expr& expr) {
  std::vector<Formula> rows;
  for (const record::Window& window : expr.windows) rows.push_back(window_arrow(context_.names, window));
  Phrase source = value(expr.operands[0]);
  if (expr.operands.size() > 1) {
    source = applied(subscript(leaf(Form::Function, "pad", expr.symbol), value(expr.operands[1]).formula),
                     {source});
  }
  const Formula under = rows.size() == 1 ? rows[0] : make(Form::Stack, rows);
  return applied(limits(leaf(Form::Function, "window", expr.symbol), under), {source});
}

Phrase LedgerStyle::call(record::FunctionId function, SymbolId written, const std::vector<ExprId>& arguments,
                         bool defining) {
  std::vector<Phrase> parts;
  for (const ExprId argument : spread_arguments(record_, arguments, record_[function])) {
    parts.push_back(defining ? target(argument) : value(argument));
  }
  return applied_to(function, written, parts);
}

Phrase LedgerStyle::applied_to(record::FunctionId function, SymbolId written,
                               const std::vector<Phrase>& arguments) const {
  const std::string_view prelude = context_.prelude_name(function);
  if (prelude == "sigmoid") return elementwise(Fn::Logistic, arguments, written, context_.names.idioms());
  if (prelude == "adam_start") {
    std::vector<Phrase> zeros;
    for (const std::string& field : record_[record_[record_[function].body.back()].value].value.fields)
      zeros.push_back(labelled(look_of(field), number(0, written)));
    return tuple(zeros);
  }
  const AxisOrder& axes = record_[function].axes;
  const Formula name = context_.names.function(function, written);
  return applied(axes.empty() ? name : limits(name, summed(axes)), arguments);
}

Phrase LedgerStyle::customised(const Expr& custom, const Phrase& result) const {
  const Formula rule = context_.names.function(record_[custom.operands[1]]);
  return applied(subscript(leaf(Form::Function, "custom", custom.symbol), rule), {result});
}

Phrase LedgerStyle::weave(const Expr& expr) {
  const Index index = context_.bind(expr.axes[0]);
  const auto outer = context_.weaves;
  context_.weaves[expr.axes[0]] = index;
  const Phrase body = value(expr.operands[0]);
  context_.weaves = outer;
  context_.release(index);
  const bool own_letter = index.runs == look_of(record_.axes[expr.axes[0]].name);
  const Phrase range =
      own_letter ? index.phrase() : compared(index.phrase(), "∈", {context_.names.axis(expr.axes[0])});
  return applied(limits(leaf(Form::Function, "stack", expr.symbol), range.formula), {body});
}

Phrase LedgerStyle::derivative(const Expr& expr) {
  const Ink ink = std::exchange(ink_, Ink::Plain);
  const Phrase variables = value(expr.operands[0]);
  ink_ = ink;
  const Phrase of = value(expr.operands[1]);
  const Formula head =
      subscript(leaf(Form::Sign, expr.kind == Kind::Gradient ? "∇" : "∂", expr.symbol), variables.formula);
  const bool named = record_[expr.operands[1]].kind == Kind::Name;
  return {row({head, named ? of.formula : fenced(of.formula)}), Level::Factor};
}

// E5: whatever rearranges shows its axes. A tuple that is written out gives the arguments.
Phrase LedgerStyle::mapping(std::string_view name, SymbolId symbol, const std::vector<Formula>& arrows,
                            ExprId operand) {
  const Formula head =
      subscript(leaf(name == "ρ" ? Form::Letter : Form::Function, name, symbol), listed(arrows));
  // ρρ(X) needs no brackets between.
  const Phrase argument = value(operand);
  const bool chained = name == "ρ" && record_[operand].kind == Kind::Rename;
  if (chained) return {row({head, leaf(Form::Times, " "), argument.formula})};
  if (record_[operand].kind == Kind::Tuple) return {row({head, argument.formula})};
  return applied(head, {argument});
}

Formula LedgerStyle::summed(const AxisOrder& order) const {
  const std::vector<Formula> names = context_.names.axes(order);
  Formula list = listed(names);
  // Long names go one under another, or they would push the operands far apart.
  if (constexpr double kWidest = 14; list->width > kWidest && order.size() > 1)
    list = make(Form::Stack, names);
  return ink_ == Ink::Plain ? list : make(Form::Summed, {list});
}

std::vector<Formula> LedgerStyle::arrows(const Expr& rename) const {
  const Names& names = context_.names;
  std::vector<Formula> found;
  for (const record::Renaming& arrow : rename.renamings) {
    found.push_back(compared({names.made_of(arrow.from, "⋅")}, "→", {names.made_of(arrow.to, "⋅")}).formula);
  }
  return found;
}

}  // namespace rosetta::math
