#include "faces/math/index_style.h"

#include <algorithm>

#include "base/error.h"
#include "faces/math/routines.h"
#include "faces/walk.h"

namespace rosetta::math {

using record::Expr;
using record::ExprId;
using record::Fn;
using record::Kind;
using Path = IndexStyle::Path;

namespace {

std::size_t depth_of_leaf(const record::Value& type, const Path& path) {
  std::vector<std::string> fields;
  leaf_at(type, path, &fields);
  return fields.size();
}

// Whether it is an adjoint by its name, whatever its axes are called.
bool is_an_adjoint(const Context& context, ExprId id) {
  const Expr* expr = &context.record[id];
  while (expr->kind == Kind::Rename && only_renames(*expr)) expr = &context.record[expr->operands[0]];
  return expr->kind == Kind::Name && context.names.look(expr->symbol).prefix.starts_with("δ");
}

}  // namespace

Path inside(int part, Path path) {
  path.insert(path.begin(), part);
  return path;
}

const record::Value& leaf_at(const record::Value& type, const Path& path, std::vector<std::string>* fields) {
  const record::Value* at = &type;
  for (const int part : path) {
    if (!at->is_tuple()) break;
    if (fields != nullptr) fields->push_back(at->fields.empty() ? std::to_string(part) : at->fields[part]);
    at = &at->parts[part];
  }
  return *at;
}

Phrase IndexStyle::element(ExprId id, const At& at, const Path& path) {
  const Expr& expr = record_[id];
  switch (expr.kind) {
    case Kind::Number:
    case Kind::Text:
    case Kind::Function:
    case Kind::Load: return whole_array(id, at, path);
    case Kind::Name: return name(expr, at, path);
    case Kind::Position: return context_.position(expr.axes[0]).phrase();
    case Kind::Label: return number(expr.numbers[0]);
    case Kind::Coordinate: return at.at(expr.axes[0]).phrase();
    case Kind::Size: return size(expr.axes, expr.symbol);
    case Kind::Normal:
    case Kind::Uniform:
    case Kind::Shuffle:
      return context_.draw(expr, indices(context_.shown(leaf_at(expr.value, path).axes), at));
    case Kind::Tuple: return element(expr.operands[path.at(0)], at, {path.begin() + 1, path.end()});
    case Kind::Field:
      return element(expr.operands[0], at, inside(expr.part, expr.value.is_tuple() ? path : Path()));
    case Kind::Map: return map(expr, at, path);
    case Kind::Reduce: {
      const AxisSet present(leaf_at(record_[expr.operands[0]].value, path).axes);
      AxisOrder axes = expr.axes;
      std::erase_if(axes, [&](AxisId axis) { return !present.contains(axis); });
      return fold(expr.fold, expr.symbol, axes, expr, at,
                  [&](const At& in) { return element(expr.operands[0], in, path); });
    }
    case Kind::Scan: return scan(expr, at, path);
    case Kind::ArgMax:
    case Kind::ArgMin:
      return with_letters(expr.axes, at, [&](const At& in) {
        const Formula head =
            leaf(Form::Function, expr.kind == Kind::ArgMax ? "argmax" : "argmin", expr.symbol);
        return prefixed(limits(head, range(expr.axes[0], in.at(expr.axes[0]))),
                        as_number(element(expr.operands[0], in, path)));
      });
    case Kind::GradeUp:
    case Kind::GradeDown: return grade(expr, at, path);
    case Kind::Group: return group(expr, at, path);
    case Kind::Solve: return solve(expr, at, path);
    case Kind::Cholesky: return of_matrix("chol", expr, expr.axes, at, path);
    case Kind::Determinant: return of_matrix("det", expr, {}, at, path);
    case Kind::LogDeterminant: return log_of_size(of_matrix("det", expr, {}, at, path), expr.symbol);
    case Kind::Eigen:
      return path.at(depth_of_leaf(record_[expr.operands[0]].value, path)) == 0
                 ? of_matrix("eigval", expr, {expr.axes[1]}, at, path)
                 : of_matrix("eigvec", expr, expr.axes, at, path);
    case Kind::Total:
      if (!comes_apart(expr.operands[0])) return arrays_.value(id);
      return total(expr, record_[expr.operands[0]].value, {});
    case Kind::Inner:
      return fold(expr.fold, expr.symbol, expr.axes, expr, at,
                  [&](const At& in) { return map(expr, in, path); });
    case Kind::Index: return element(expr.operands[0], gathered(expr, at, path), path);
    case Kind::Reverse: return reverse(expr, at, path);
    case Kind::Transpose: return element(expr.operands[0], at, path);
    case Kind::Rename: return rename(expr, at, path);
    case Kind::Window: return window(expr, at, path);
    case Kind::Join:
    case Kind::Stack: return join(expr, at, path);
    case Kind::Split:
    case Kind::Unstack: return part(expr, at, path);
    case Kind::Call: return call(id, at, path);
    case Kind::Custom: return arrays_.customised(expr, as_number(element(expr.operands[0], at, path)));
    case Kind::Weave: return weave(expr, at, path);
    case Kind::Slice: {
      At sliced = at;
      sliced[expr.axes[0]] = context_.weaves.at(expr.axes[0]);
      return element(expr.operands[0], sliced, path);
    }
    case Kind::Gradient:
    case Kind::Jacobian: return derivative(expr, at, path);
  }
  throw InternalError("an expression has no index notation");
}

Phrase IndexStyle::with_letters(const AxisOrder& axes, At at, const std::function<Phrase(const At&)>& write) {
  for (const AxisId axis : axes) at[axis] = context_.bind(axis);
  Phrase phrase = write(at);
  for (const AxisId axis : axes) context_.release(at[axis]);
  return phrase;
}

Phrase IndexStyle::with_factors(const AxisOrder& axes, const Expr& value,
                                const std::function<Phrase(const At&)>& write) {
  At at;
  for (const AxisId axis : axes) {
    const auto arrow = std::ranges::find(value.renamings, AxisOrder{axis}, &record::Renaming::to);
    const bool fuses = value.kind == Kind::Rename && arrow != value.renamings.end() && arrow->from.size() > 1;
    at[axis] = bind_factors(fuses ? arrow->from : AxisOrder{axis});
  }
  Phrase phrase = write(at);
  for (const AxisId axis : axes) context_.release(at[axis]);
  return phrase;
}

// The coordinate along the fusion of these axes, each of which gets a new letter.
Index IndexStyle::bind_factors(const AxisOrder& factors) {
  At parts;
  for (const AxisId factor : factors) parts[factor] = context_.bind(factor);
  Index index = fused(factors, parts);
  if (factors.size() == 1) return index;
  index.factor_axes = factors;
  for (const AxisId factor : factors) index.factors.push_back(parts[factor]);
  return index;
}

std::vector<Formula> IndexStyle::indices(const AxisOrder& axes, const At& at) const {
  std::vector<Formula> found;
  if (scalars_only) return found;
  std::size_t needed = 0;
  for (const AxisId axis : axes) {
    if (context_.hidden.contains(axis)) continue;
    found.push_back(at.at(axis).formula());
    if (at.at(axis).extent == Index::Extent::One) needed = found.size();
  }
  found.resize(needed);
  return found;
}

Index IndexStyle::fused(const AxisOrder& factors, const At& at) const {
  if (factors.size() == 1) return at.at(factors[0]);
  Index index;
  for (const AxisId factor : factors) index = context_.length(factor) * index + at.at(factor);
  return index;
}

bool IndexStyle::comes_apart(ExprId id) const {
  const Expr& expr = record_[id];
  if (!expr.value.is_tuple()) return true;
  if (expr.kind == Kind::Call || expr.kind == Kind::Load || expr.kind == Kind::Normal ||
      expr.kind == Kind::Uniform) {
    return false;
  }
  return std::ranges::all_of(expr.operands, [&](ExprId operand) { return comes_apart(operand); });
}

Phrase IndexStyle::name(const Expr& expr, const At& at, const Path& path) const {
  std::vector<std::string> fields;
  const record::Value& type = leaf_at(expr.value, path, &fields);
  return context_.variable(expr.symbol, fields, indices(context_.subscript_order(expr, type.axes), at));
}

// Sizes that have no name are multiplied out.
Phrase IndexStyle::size(const AxisOrder& axes, SymbolId symbol) const {
  AxisSet nameless;
  std::optional<Phrase> named;
  for (const AxisId axis : axes) {
    if (!context_.length(axis).constant()) {
      named = named ? times(*named, context_.size(axis)) : context_.size(axis);
    } else {
      nameless.insert(axis);
    }
  }
  const Phrase count = number(record_.axes.volume(nameless), symbol);
  return !named ? count : nameless.empty() ? *named : times(count, *named);
}

Phrase IndexStyle::map(const Expr& expr, const At& at, const Path& path) {
  if (expr.fn == Fn::Divide) return quotient_of(expr, at, path);
  std::vector<Phrase> arguments;
  for (const ExprId operand : expr.operands) arguments.push_back(element(operand, at, path));
  return elementwise(expr.fn, arguments, expr.symbol, context_.names.idioms());
}

// (a ÷ b) ÷ c has one bar.
Phrase IndexStyle::quotient_of(const Expr& expr, const At& at, const Path& path) {
  std::vector<ExprId> divisors = {expr.operands[1]};
  ExprId dividend = expr.operands[0];
  for (; record_[dividend].kind == Kind::Map && record_[dividend].fn == Fn::Divide;
       dividend = record_[dividend].operands[0]) {
    divisors.push_back(record_[dividend].operands[1]);
  }
  const Phrase above = as_number(element(dividend, at, path));
  Phrase below = as_number(element(divisors.back(), at, path));
  for (divisors.pop_back(); !divisors.empty(); divisors.pop_back()) {
    const Phrase next = as_number(element(divisors.back(), at, path));
    below = same(below.formula, next.formula) ? elementwise(Fn::Square, {next}, {}, {}) : times(below, next);
  }
  return over(above, below, expr.symbol);
}

// A window's offset is a number, against which the size of its kernel can cancel.
Phrase IndexStyle::reverse(const Expr& expr, At at, const Path& path) {
  const AxisId axis = expr.axes[0];
  const Expr* under = &expr;
  while (under->kind == Kind::Reverse) under = &record_[under->operands[0]];
  const bool is_kernel = std::ranges::count(under->windows, axis, &record::Window::kernel) > 0;
  at[axis] = (is_kernel ? context_.count(axis) : context_.length(axis)) + -1 * at.at(axis) + -1;
  return element(expr.operands[0], at, path);
}

Formula IndexStyle::range(AxisId axis, const Index& index) const {
  return compared(compared(whole(0), "≤", index.phrase()), "<", context_.size(axis)).formula;
}

// An axis that the body makes by fusing others is run over by way of those, which need no division.
Phrase IndexStyle::fold(Fn fn, SymbolId symbol, const AxisOrder& axes, const Expr& expr, const At& at,
                        const std::function<Phrase(const At&)>& body) {
  const Formula sign = fold_sign(fn, symbol);
  std::vector<Formula> heads;
  At in = at;
  for (const AxisId axis : context_.layout.ordered(axes)) {
    const AxisOrder factors = factors_of(axis, expr);
    const Index& whole_index = in[axis] = bind_factors(factors);
    for (std::size_t which = 0; which < factors.size(); ++which) {
      const AxisId factor = factors[which];
      const Index& index = factors.size() == 1 ? whole_index : whole_index.factors[which];
      heads.push_back(
          sign->form == Form::Large
              ? limits(sign, compared(index.phrase(), "=", whole(0)).formula, context_.last(factor).formula)
              : limits(sign, range(factor, index)));
    }
  }
  Phrase phrase = folded(fn, heads, body(in));
  for (const AxisId axis : axes) context_.release(in[axis]);
  return phrase;
}

AxisOrder IndexStyle::factors_of(AxisId axis, const Expr& expr) const {
  AxisOrder factors{axis};
  const record::LedgerEntry* entry = record_.entry(axis);
  if (entry == nullptr || entry->products.empty()) return factors;
  for (const ExprId operand : expr.operands) {
    each_expr(record_, operand, [&](const Expr& inner) {
      for (const record::Renaming& arrow : inner.renamings) {
        if (inner.kind == Kind::Rename && arrow.to == AxisOrder{axis} && arrow.from.size() > 1)
          factors = arrow.from;
      }
    });
  }
  return factors;
}

Phrase IndexStyle::scan(const Expr& expr, const At& at, const Path& path) {
  const Phrase end = at.at(expr.axes[0]).phrase();
  return with_letters(expr.axes, at, [&](const At& in) {
    const Formula sign = fold_sign(expr.fold, expr.symbol);
    const Phrase index = in.at(expr.axes[0]).phrase();
    const Formula head = sign->form == Form::Large
                             ? limits(sign, compared(index, "=", whole(0)).formula, end.formula)
                             : limits(sign, compared(compared(whole(0), "≤", index), "≤", end).formula);
    return folded(expr.fold, {head}, element(expr.operands[0], in, path));
  });
}

Phrase IndexStyle::total(const Expr& expr, const record::Value& type, const Path& path) {
  if (!type.is_tuple()) {
    return as_number(fold(Fn::Add, expr.symbol, type.axes, expr, {},
                          [&](const At& in) { return element(expr.operands[0], in, path); }));
  }
  std::optional<Phrase> sum;
  Path inner = path;
  inner.push_back(0);
  for (const record::Value& part : type.parts) {
    const Phrase term = total(expr, part, inner);
    sum = sum ? plus(*sum, term, expr.symbol) : term;
    ++inner.back();
  }
  return *sum;
}

IndexStyle::At IndexStyle::gathered(const Expr& expr, const At& at, const Path& path) {
  std::set<Look> letters;
  for (const auto& [axis, index] : at) letters.insert(index.letters.begin(), index.letters.end());
  At source = at;
  for (std::size_t which = 0; which < expr.axes.size(); ++which) {
    const ExprId id = expr.operands[which + 1];
    const Expr& index = record_[id];
    const bool literal =
        index.kind == Kind::Label || (index.kind == Kind::Number && index.value.axes.empty());
    const auto* constant = literal ? std::get_if<std::int64_t>(index.numbers.data()) : nullptr;
    source[expr.axes[which]] = constant != nullptr
                                   ? context_.label(expr.axes[which], *constant)
                                   : Index::of(as_number(element(id, at, path)),
                                               index.value.axes.empty() ? std::set<Look>() : letters);
  }
  return source;
}

Phrase IndexStyle::rename(const Expr& expr, const At& at, const Path& path) {
  At source = at;
  for (const record::Renaming& arrow : expr.renamings) {
    const Index& known = at.at(arrow.to[0]);
    if (arrow.to.size() == 1 && known.factor_axes == arrow.from) {
      for (std::size_t factor = 0; factor < arrow.from.size(); ++factor)
        source[arrow.from[factor]] = known.factors[factor] + Index{};
      continue;
    }
    Index rest = fused(arrow.to, at);
    rest.label = nullptr;
    for (std::size_t factor = arrow.from.size() - 1; factor > 0; --factor) {
      const Index size =
          rest.constant() ? context_.count(arrow.from[factor]) : context_.length(arrow.from[factor]);
      source[arrow.from[factor]] = remainder(rest, size);
      rest = quotient(rest, size);
    }
    source[arrow.from[0]] = rest;
  }
  return element(expr.operands[0], source, path);
}

// Only the ends that a window really crosses are tested. A named array is simply padded.
Phrase IndexStyle::window(const Expr& expr, const At& at, const Path& path) {
  At source = at;
  std::optional<Phrase> within;
  for (const record::Window& window : expr.windows) {
    const Index place =
        window.stride * at.at(window.position) + window.dilation * at.at(window.kernel) + window.offset;
    source[window.source] = place;
    const std::int64_t furthest = window.stride * (record_.axes.size(window.position) - 1) +
                                  window.dilation * (record_.axes.size(window.kernel) - 1) + window.offset;
    Phrase test = place.phrase();
    if (window.offset < 0) test = compared(whole(0), "≤", test);
    // Where sizes vary, a window that has a fill may cross the end at some sizes only.
    const bool varies = record_.axes.varies(AxisSet{window.source, window.position, window.kernel});
    if (varies ? expr.operands.size() > 1 : furthest >= record_.axes.size(window.source))
      test = compared(test, "<", context_.size(window.source));
    if (test.level == Level::Relation) within = within ? elementwise(Fn::And, {*within, test}, {}, {}) : test;
  }
  if (!within) return element(expr.operands[0], source, path);

  const Phrase fill = as_number(element(expr.operands.at(1), {}));
  const Expr& padded = record_[expr.operands[0]];
  if (fill.formula->text == "0" && is_an_adjoint(context_, expr.operands[0])) {
    context_.explain(leaf(Form::Prose, "with 0 for an index out of range", expr.symbol));
    return element(expr.operands[0], source, path);
  }
  if (padded.kind != Kind::Name || padded.value.is_tuple()) {
    return cases({{element(expr.operands[0], source, path), within->formula}, {fill, nullptr}}, expr.symbol);
  }
  const Formula pad = subscript(leaf(Form::Function, "pad", expr.symbol), fill.formula);
  return subscripted(applied(pad, {arrays_.value(expr.operands[0])}),
                     indices(context_.subscript_order(padded, padded.value.axes), source));
}

// Join and Stack choose a part by the coordinate.
Phrase IndexStyle::join(const Expr& expr, const At& at, const Path& path) {
  const Index& index = at.at(expr.axes[0]);
  const int count = static_cast<int>(record_[expr.operands[0]].value.parts.size());
  const bool stacks = expr.kind == Kind::Stack;
  std::vector<Case> choices;
  Index start;
  for (int part = 0; part < count; ++part) {
    const Index end = start + (stacks             ? Index{.offset = 1}
                               : index.constant() ? context_.count(expr.axes[part + 1])
                                                  : context_.length(expr.axes[part + 1]));
    At source = at;
    if (!stacks) source[expr.axes[part + 1]] = index + -1 * start;
    if (index.constant() && end.constant() && start.offset <= index.offset && index.offset < end.offset) {
      return element(expr.operands[0], source, inside(part, path));
    }
    const Phrase test = stacks ? compared(index.phrase(), "=", {context_.label(expr.axes[0], part).formula()})
                               : compared(index.phrase(), "<", end.phrase());
    choices.push_back({element(expr.operands[0], source, inside(part, path)),
                       stacks || part + 1 < count ? test.formula : nullptr});
    start = end;
  }
  return cases(choices, expr.symbol);
}

// Split and Unstack make a tuple of each leaf.
Phrase IndexStyle::part(const Expr& expr, At at, Path path) {
  const std::size_t depth = depth_of_leaf(record_[expr.operands[0]].value, path);
  const int which = path.at(depth);
  path.resize(depth);
  if (expr.kind == Kind::Unstack) {
    at[expr.axes[0]] = context_.label(expr.axes[0], which);
  } else {
    Index index = at.at(expr.axes[which + 1]) + Index{};
    for (int before = 0; before < which; ++before) index = index + context_.length(expr.axes[before + 1]);
    at[expr.axes[0]] = index;
  }
  return element(expr.operands[0], at, path);
}

Phrase IndexStyle::weave(const Expr& expr, const At& at, const Path& path) {
  const auto outer = context_.weaves;
  context_.weaves[expr.axes[0]] = at.at(expr.axes[0]);
  Phrase phrase = element(expr.operands[0], at, path);
  context_.weaves = outer;
  return phrase;
}

// A Jacobian's axes are y's, then the target's, primed.
Phrase IndexStyle::derivative(const Expr& expr, const At& at, const Path& path) {
  const Expr& y = record_[expr.operands[1]];
  const auto middle = path.begin() + static_cast<std::ptrdiff_t>(depth_of_leaf(y.value, path));
  const Path target_path(middle, path.end());
  const AxisOrder& axes = leaf_at(expr.value, path).axes;
  const AxisOrder& target_axes = leaf_at(record_[expr.operands[0]].value, target_path).axes;
  At target_at;
  for (std::size_t which = 0; which < target_axes.size(); ++which) {
    target_at[target_axes[which]] = at.at(axes[axes.size() - target_axes.size() + which]);
  }
  const Formula sign = leaf(Form::Sign, "∂", expr.symbol);
  const Phrase under{row({sign, element(expr.operands[0], target_at, target_path).formula})};
  const Phrase of = as_number(element(expr.operands[1], at, {path.begin(), middle}));
  if (y.kind == Kind::Name) return over({row({sign, of.formula})}, under, expr.symbol);
  return prefixed(over({sign}, under, expr.symbol).formula,
                  of.level == Level::Product && !of.open ? Phrase{fenced(of.formula)} : of);
}

Phrase IndexStyle::whole_array(ExprId id, const At& at, const Path& path) {
  std::vector<std::string> fields;
  const record::Value& type = leaf_at(record_[id].value, path, &fields);
  const std::optional<Phrase> call =
      whole_call && record_[id].kind == Kind::Call ? whole_call(id) : std::nullopt;
  Phrase array = call ? *call : arrays_.value(id);
  for (const std::string& field : fields) {
    array = {row({array.formula, leaf(Form::Sign, "."), leaf(Form::Word, field)})};
  }
  return subscripted(array, indices(context_.subscript_order(record_[id], type.axes), at));
}

}  // namespace rosetta::math
