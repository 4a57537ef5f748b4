#include "faces/math/context.h"

#include <algorithm>
#include <utility>

namespace rosetta::math {

using record::Kind;

Index Context::bind(AxisId axis) {
  const Look look = names.index(axis, in_use_);
  in_use_.insert(look);
  Index index = Index::of(set(look, names.symbol(axis)), {look});
  index.runs = look;
  return index;
}

void Context::release(const Index& index) {
  for (const Look& look : index.letters) in_use_.erase(look);
}

AxisId Context::counts(const record::Expr& expr) const {
  if (expr.kind == Kind::Position) return expr.axes[0];
  const auto found = countdowns.find(expr.symbol);
  return expr.kind == Kind::Name && found != countdowns.end() ? found->second : AxisId();
}

bool Context::implies_axis(const record::Expr& index, AxisId axis) const {
  return index.kind == Kind::Label || counts(index) == axis;
}

Index Context::position(AxisId axis) const {
  const auto found = loops.find(axis);
  if (found != loops.end()) return found->second + Index{};
  const Look look = names.index(axis, {});
  return Index::of(set(look, names.symbol(axis)), {look});
}

Index Context::label(AxisId axis, std::int64_t coordinate) const {
  const std::vector<std::string>& labels = record.axes[axis].labels;
  Index index{.offset = coordinate};
  if (coordinate >= 0 && coordinate < std::ssize(labels)) {
    index.label = leaf(Form::Word, labels[coordinate], names.symbol(axis));
  }
  return index;
}

Phrase Context::size(AxisId axis) const {
  const Index size = length(axis);
  return size.constant() ? number(size.offset, names.symbol(axis)) : size.phrase();
}

Phrase Context::last(AxisId axis) const { return (length(axis) + -1).phrase(); }

Index Context::length(AxisId axis) const {
  const std::optional<Phrase> symbol = names.size(axis);
  return symbol ? Index::of(*symbol) : count(axis);
}

Index Context::count(AxisId axis) const {
  const SizeId formula = record.axes[axis].formula;
  return formula.valid() ? length(formula) : Index{.offset = record.axes.size(axis)};
}

Index Context::length(SizeId size) const {
  using enum SizeRule::Kind;
  const SizeRule& rule = record.axes.sizes[size];
  if (rule.kind == Constant) return {.offset = rule.a};
  if (!rule.is_arithmetic()) return Index::of(names.varying_size(size));
  const Index a = length(SizeId(rule.a));
  const Index b = length(SizeId(rule.b));
  if (rule.kind == Sum || rule.kind == Difference) return a + (rule.kind == Sum ? 1 : -1) * b;
  if (rule.kind == Maximum) return Index::of(elementwise(record::Fn::Max, {a.phrase(), b.phrase()}, {}, {}));
  return rule.kind == Product ? a * b : quotient(a, b);
}

std::optional<Index> Context::bound(AxisId axis) const {
  const SizeId formula = record.axes[axis].formula;
  if (!formula.valid() || record.axes.sizes[formula].is_arithmetic()) return std::nullopt;
  const SizeRule& rule = record.axes.sizes[formula];
  return rule.kind == SizeRule::Kind::Counted ? length(SizeId(rule.a))
                                              : Index{.offset = record.axes.size(axis)};
}

Phrase Context::variable(SymbolId symbol, const std::vector<std::string>& fields,
                         std::vector<Formula> indices) const {
  if (countdowns.contains(symbol)) return position(countdowns.at(symbol)).phrase();
  if (const auto history = histories.find(symbol); history != histories.end()) {
    indices[0] = (position(history->second.axis) + history->second.offset).formula();
    return set(names.look(history->second.name), symbol, indices);
  }
  const auto& clock = assigning_ ? next_times : times;
  if (const auto time = clock.find(symbol); time != clock.end()) {
    indices.insert(indices.begin(), time->second.formula());
  }
  return fields.empty() ? set(names.look(symbol), symbol, indices) : names.field(symbol, fields, indices);
}

Formula Context::distribution(const record::Expr& draw, const Phrase& spread) const {
  if (draw.kind == Kind::Shuffle) {
    return applied(leaf(Form::Function, "permutations", draw.symbol), {size(draw.axes[0])}).formula;
  }
  return applied(leaf(Form::Sign, draw.kind == Kind::Normal ? "𝒩" : "𝒰", draw.symbol), {whole(0), spread})
      .formula;
}

Phrase Context::draw(const record::Expr& draw, const std::vector<Formula>& indices) {
  if (!draws_.contains(&draw)) {
    if (!draw_letters_.contains(draw.span)) {
      const Look fresh = names.draw(in_use_);
      in_use_.insert(fresh);
      draw_letters_[draw.span] = fresh;
    }
    const Look& look = draw_letters_[draw.span];
    draws_[&draw] = look;
    const Formula law = distribution(draw);
    if (distributions_.empty() || !same(distributions_.back().second, law))
      distributions_.push_back({{}, law});
    distributions_.back().first.push_back(set(look, draw.symbol).formula);
  }
  // Each slice of a weave draws afresh.
  std::vector<Formula> all;
  for (const auto& [axis, index] : weaves) all.push_back(index.formula());
  all.insert(all.end(), indices.begin(), indices.end());
  return set(draws_[&draw], draw.symbol, all);
}

Look Context::mask(const Formula& entries) {
  const auto known = std::ranges::find_if(masks_, [&](const Formula& other) { return same(other, entries); });
  const auto place = static_cast<int>(known - masks_.begin());
  if (known == masks_.end()) masks_.push_back(entries);
  return names.mask(place);
}

Look Context::argument(const record::Expr& expr) {
  return names.argument(argument_numbers_.try_emplace(expr.span, argument_numbers_.size() + 1).first->second);
}

void Context::explain(const Formula& clause) {
  if (std::ranges::none_of(clauses_, [&](const Formula& said) { return same(said, clause); }))
    clauses_.push_back(clause);
}

Formula Context::take_clauses() {
  for (const auto& [letters, law] : std::exchange(distributions_, {}))
    explain(compared({listed(letters)}, "∼", {law}).formula);
  draws_.clear();
  std::vector<Formula> all;
  for (const Formula& clause : std::exchange(clauses_, {}))
    all.push_back(row({leaf(Form::Comma, ","), leaf(Form::Gap, ""), clause}));
  return all.empty() ? nullptr : row(std::move(all));
}

AxisOrder Context::shown(AxisOrder stored) const {
  AxisOrder axes = layout.ordered(std::move(stored));
  std::erase_if(axes, [&](AxisId axis) { return hidden.contains(axis); });
  return axes;
}

AxisOrder Context::subscript_order(const record::Expr& expr, AxisOrder stored) const {
  // The steps of a recurrence have their time first.
  if (expr.kind == Kind::Name && histories.contains(expr.symbol)) {
    AxisOrder axes = layout.ordered({stored.begin() + 1, stored.end()});
    axes.insert(axes.begin(), stored[0]);
    return axes;
  }
  AxisOrder axes = layout.ordered(std::move(stored));
  if (expr.kind != Kind::Call || !defined_by.contains(expr.function)) return axes;
  const AxisOrder defined =
      layout.ordered(record[record[record[defined_by.at(expr.function)].body.back()].value].value.axes);
  std::ranges::stable_sort(axes, {}, [&](AxisId axis) {
    return std::ranges::find_if(
        defined, [&](AxisId other) { return record.axes[other].name == record.axes[axis].name; });
  });
  return axes;
}

std::string_view Context::prelude_name(record::FunctionId id) const {
  const record::Function& function = record[id];
  return function.prelude && function.symbol.valid() ? record[function.symbol].name : std::string_view();
}

record::Value assigned_type(const record::Record& record, record::ExprId target) {
  const record::Expr& expr = record[target];
  if (expr.kind != Kind::Index) return expr.value;
  record::Value slice = assigned_type(record, expr.operands[0]);
  const AxisSet indexed(expr.axes);
  AxisSet present = AxisSet(slice.axes) - indexed;
  AxisOrder axes;
  for (const AxisId axis : slice.axes) {
    if (!indexed.contains(axis)) {
      axes.push_back(axis);
      continue;
    }
    const auto which = std::ranges::find(expr.axes, axis) - expr.axes.begin();
    for (const AxisId own : record[expr.operands[which + 1]].value.axes) {
      if (!present.contains(own)) axes.push_back(own);
      present.insert(own);
    }
  }
  slice.axes = std::move(axes);
  return slice;
}

bool only_renames(const record::Expr& rename) {
  return std::ranges::all_of(rename.renamings, [](const record::Renaming& arrow) {
    return arrow.from.size() + arrow.to.size() == 2;
  });
}

std::vector<record::ExprId> spread_arguments(const record::Record& record,
                                             const std::vector<record::ExprId>& arguments,
                                             const record::Function& function) {
  std::vector<record::ExprId> spread;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const record::Expr& argument = record[arguments[at]];
    const bool taken_apart =
        at < function.parameters.size() && record[function.parameters[at]].kind == Kind::Tuple;
    if (taken_apart && argument.kind == Kind::Tuple) {
      spread.insert(spread.end(), argument.operands.begin(), argument.operands.end());
    } else {
      spread.push_back(arguments[at]);
    }
  }
  return spread;
}

}  // namespace rosetta::math
