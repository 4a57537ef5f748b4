#include "faces/math/adjoint/axis_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/unicode.h"
#include "faces/math/adjoint/textbook.h"
#include "faces/walk.h"

namespace rosetta::math::adjoint {

AxisNames::AxisNames(const Derivation& derivation)
    : derivation_(derivation),
      record_(derivation.record),
      axes_(derivation.graph().axes),
      names_(axes_.count()) {
  const Graph& graph = derivation.graph();
  std::vector<AxisSet> meets(axes_.count());
  for (NodeId id(0); id.index() < graph.size(); ++id.value) {
    const auto* contract = graph[id].as<op::Contract>();
    const AxisSet axes = contract != nullptr ? graph.axes_of(id) | contract->axes : graph.axes_of(id);
    for (const AxisId axis : axes) {
      if (!meets[axis.index()].includes(axes)) meets[axis.index()] = meets[axis.index()] | axes;
    }
  }

  std::map<std::string, std::optional<std::int64_t>> sizes;
  for (const bool is_users : {true, false}) {
    for (AxisId id(0); id.index() < axes_.count(); ++id.value) {
      const record::LedgerEntry* entry = record_.entry(id);
      std::string name = axes_[id].name;
      if (is_users != (name == kUnnamedAxis || !derivation.newly_named({id}).empty() ||
                       (entry != nullptr && !entry->own)))
        continue;
      const auto is_taken = [&] {
        return sizes.try_emplace(without_primes(name), axes_[id].size).first->second != axes_[id].size;
      };
      for (int number = 1; is_taken() && !is_users; ++number)
        name = unicode::subscripted(without_primes(axes_[id].name), number);
      while (!is_users && std::ranges::any_of(meets[id.index()],
                                              [&](AxisId other) { return names_[other.index()] == name; }))
        name += "′";
      names_[id.index()] = name;
    }
  }
}

const std::string& AxisNames::operator()(AxisId axis) {
  const std::string& name = names_[axis.index()];
  if (name == kUnnamedAxis) throw NeedsNames();
  const std::string root = without_primes(name);
  if (!axes_[axis].size || !sized_.insert(root).second) return name;
  if ((!derivation_.newly_named({axis}).empty() || derivation_.names_a_bound(root)) &&
      !axes_[axis].formula.valid()) {
    new_names_ += fmt::format("axis {} = {}\n", root, axes_.size(axis));
    return name;
  }
  const auto& labels = axes_[axis].labels;
  const std::string size = labels.empty() ? size_text(axis) : fmt::format("{{{}}}", fmt::join(labels, ", "));
  size.empty() ? declare_window(axis) : declarations_.push_back(fmt::format("axis {} = {}", root, size));
  // A call's result brings these with it.
  if (const record::LedgerEntry* entry = record_.entry(axis);
      entry != nullptr && !derivation_.is_padded(axis)) {
    for (const AxisId other : entry->congruent) relate(axis, {other}, "");
    for (const AxisOrder& factors : entry->products) relate(axis, factors, " × ");
    if (!entry->sum.empty()) relate(axis, entry->sum, " + ");
  }
  return name;
}

AxisId AxisNames::having_size(SizeId size) const {
  for (const record::LedgerEntry& entry : record_.ledger) {
    if (!entry.own && record_.axes[entry.axis].formula == size && !derivation_.is_padded(entry.axis) &&
        sized_.contains(names_[entry.axis.index()])) {
      return entry.axis;
    }
  }
  return {};
}

std::string AxisNames::size_text(AxisId axis) const {
  if (!axes_[axis].formula.valid()) return std::to_string(axes_.size(axis));
  const AxisId like = having_size(axes_[axis].formula);
  const bool is_another = like.valid() && names_[like.index()] != without_primes(names_[axis.index()]);
  return is_another ? "≢[" + names_[like.index()] + "]" : "";
}

std::string AxisNames::with_size(AxisId axis) {
  const std::string& name = names_[axis.index()];
  if (without_primes(name) == counting) throw NeedsNames();
  if (derivation_.names_a_bound(without_primes(name)) && !axes_[axis].formula.valid()) return (*this)(axis);
  const std::string size = size_text(axis);
  return size.empty() ? name : name + "=" + size;
}

// Only the window that a size follows from can state it.
void AxisNames::declare_window(AxisId position) {
  for (const record::Expr& expr : record_.exprs) {
    const auto window = std::ranges::find(expr.windows, position, &record::Window::position);
    if (window == expr.windows.end()) continue;
    const std::string statement =
        "window " + arrow(window->source,
                          {{{position, window->stride}, {window->kernel, window->dilation}}, window->offset});
    return declarations_.push_back(statement);
  }
}

std::string AxisNames::arrow(AxisId source, const Affine& index) {
  const auto steps = [&](const Affine::Term& term) {
    return (term.stride == 1 ? "" : std::to_string(term.stride) + " ") + (*this)(term.axis);
  };
  const std::string offset =
      index.offset == 0 ? "" : fmt::format(" {} {}", index.offset < 0 ? "−" : "+", std::abs(index.offset));
  return fmt::format("{} → {} + {}{}", (*this)(source), steps(index.terms.at(0)), steps(index.terms.at(1)),
                     offset);
}

std::string AxisNames::list(const AxisOrder& order, std::string_view separator) {
  std::vector<std::string> names;
  for (const AxisId id : order) names.push_back((*this)(id));
  return fmt::to_string(fmt::join(names, separator));
}

std::string AxisNames::type(const record::Value& value, bool sized) {
  if (has_unnamed(value.axes)) throw NeedsNames();
  std::vector<std::string> names;
  for (const AxisId id : value.axes) names.push_back(sized ? with_size(id) : (*this)(id));
  for (const AxisId id : value.virtual_axes) {
    const bool is_real = std::ranges::any_of(value.axes, [&](AxisId real) { return are_alike(real, id); });
    const std::string name = "(" + names_[id.index()] + ")";
    if (!is_real && !has_unnamed({id}) && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (value.repeats_over_any) names.emplace_back("…");
  return fmt::format("[{}]", fmt::join(names, ", "));
}

bool AxisNames::has_unnamed(const AxisOrder& order) const {
  return std::ranges::any_of(order, [&](AxisId id) { return names_[id.index()] == kUnnamedAxis; });
}

bool AxisNames::is_label(const std::string& name) const {
  return std::ranges::any_of(record_.ledger, [&](const record::LedgerEntry& entry) {
    return std::ranges::count(axes_[entry.axis].labels, name) > 0;
  });
}

void AxisNames::relate(AxisId whole, const AxisOrder& parts, std::string_view sign) {
  const std::string name = (*this)(whole);
  const std::string relation = fmt::format("axis {} ≅ {}", name, list(parts, sign));
  if (parts.size() == 1 && without_primes(name) == without_primes((*this)(parts[0]))) return;
  const record::LedgerEntry* entry = record_.entry(whole);
  const bool is_known = sign != " × " || (entry != nullptr && std::ranges::count(entry->products, parts) > 0);
  const AxisSet all = AxisSet(parts) | AxisSet{whole};
  if (is_known && std::ranges::any_of(related_, [&](const AxisSet& axes) { return axes.includes(all); }))
    return;
  if (stated_.insert(relation).second) declarations_.push_back(relation);
}

void AxisNames::pass(const record::Statement& statement, bool is_kept) {
  const auto note = [&](AxisId axis) {
    if (!axis.valid() || record_.entry(axis) == nullptr || (!is_kept && record_.entry(axis)->own)) return;
    if (derivation_.is_padded(axis)) {
      if (is_kept) counted_.insert(record_.axes[axis].formula);
      return;
    }
    is_kept ? static_cast<void>(sized_.insert(without_primes(names_[axis.index()])))
            : static_cast<void>((*this)(axis));
  };
  note(statement.axis);
  if (statement.kind == record::Statement::Kind::Setting) {
    related_.emplace_back();
    for (const record::Token& token : tokens_in(record_, statement.span)) {
      note(record_[token.symbol].axis);
      related_.back().insert(record_[token.symbol].axis);
    }
  }
  for (const record::ExprId root : {statement.value, is_kept ? statement.target : record::ExprId()}) {
    each_expr(record_, root, [&](const record::Expr& expr) {
      expr.value.each_leaf([&](const record::Value& leaf) { std::ranges::for_each(leaf.axes, note); });
    });
  }
}

}  // namespace rosetta::math::adjoint
