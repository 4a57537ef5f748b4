// The symbols of sizes.

#include <algorithm>

#include "faces/math/layout.h"
#include "faces/math/names.h"

namespace rosetta::math {
namespace {

Look capitalised(Look look) {
  if (look.stem[0] >= 'a' && look.stem[0] <= 'z') look.stem[0] = static_cast<char>(look.stem[0] - 'a' + 'A');
  return look;
}

bool is_capital(const Look& look) {
  return look.stem.size() == 1 && look.stem[0] >= 'A' && look.stem[0] <= 'Z';
}

// `D` and `d` are sizes by custom, where `i` and `n` are indices.
bool is_a_size(const Look& axis) { return axis.prefix.empty() && (is_capital(axis) || axis.stem == "d"); }

const Node& stem_of(const Formula& name) { return name->form == Form::Scripts ? *name->parts[0] : *name; }

}  // namespace

void Names::find_size_names() {
  for (const record::LedgerEntry& entry : record_.ledger) {
    const auto& size = record_.axes[entry.axis].size;
    if (!entry.size_name.valid() || !size || record_.axes[entry.axis].formula.valid()) continue;
    if (assignments(entry.size_name) == 0) size_names_[entry.axis] = entry.size_name;  // the size was assumed
    if (assignments(entry.size_name) != 1) continue;
    // -D can resize an axis, and leave the name as it was.
    const record::ExprId value = assignments_[entry.size_name].begin()->second;
    const bool literal = value.valid() && record_[value].kind == record::Kind::Number;
    if (!literal || record_[value].numbers[0] == Scalar(*size)) size_names_[entry.axis] = entry.size_name;
  }
}

// The axes that need a symbol, in groups that share one. A size that the text of the program fixes, by labels
// or by the parts of a stack, stays a number.
std::vector<AxisOrder> Names::axes_by_size() const {
  std::vector<std::pair<AxisId, AxisId>> links;
  std::map<std::pair<std::string, std::optional<std::int64_t>>, AxisId> alike;
  AxisSet numbered;
  for (const record::LedgerEntry& entry : record_.ledger) {
    const Axis& axis = record_.axes[entry.axis];
    links.emplace_back(entry.axis, alike.try_emplace({axis.name, axis.size}, entry.axis).first->second);
    for (const AxisId other : entry.congruent) links.emplace_back(entry.axis, other);
    if (!axis.labels.empty() || !axis.size || axis.formula.valid()) numbered.insert(entry.axis);
  }
  for (const record::Expr& expr : record_.exprs) {
    if (expr.kind == record::Kind::Stack || expr.kind == record::Kind::Unstack) numbered.insert(expr.axes[0]);
  }
  const std::vector<AxisId> oldest = representatives(record_.axes, links);
  std::map<AxisId, AxisOrder> groups;
  for (const record::LedgerEntry& entry : record_.ledger) {
    if (!numbered.contains(entry.axis)) groups[oldest[entry.axis.index()]].push_back(entry.axis);
  }
  std::vector<AxisOrder> found;
  found.reserve(groups.size());
  for (auto& [first, group] : groups) found.push_back(std::move(group));
  return found;
}

void Names::give_size(const AxisOrder& group, const Look& look) {
  taken_.insert(look);
  values_.insert(look);
  const Phrase phrase = set(look, symbol(group[0]));
  sized_[&stem_of(phrase.formula)] = group[0];
  for (const AxisId axis : group) fixed_sizes_[axis] = phrase;
}

// These come before the indices, which must keep clear of them.
void Names::name_sizes_as_written(const std::vector<AxisOrder>& groups) {
  std::set<std::string> stems;
  for (const AxisOrder& group : groups) {
    const auto held = std::ranges::find_if(group, [&](AxisId axis) { return size_names_.contains(axis); });
    const Look own = look_of(record_.axes[group[0]].name);
    if (held != group.end()) {
      const SymbolId name = size_names_.at(*held);
      for (const AxisId axis : group) size_names_.try_emplace(axis, name);
    } else if (is_a_size(own) && !taken_.contains(own) && !value_stems_.contains(own.stem)) {
      give_size(group, own);
      stems.insert(own.stem);
    }
  }
  value_stems_.merge(stems);
}

// The capital of the index, as t runs up to T, or else of the axis's name. I is the identity, so i runs to N.
void Names::name_other_sizes(const std::vector<AxisOrder>& groups) {
  const std::set<Look> axes = looks_of_axes();
  for (const bool by_index : {true, false}) {
    for (const AxisOrder& group : groups) {
      if (size(group[0])) continue;
      const std::string& name = record_.axes[group[0]].name;
      const SymbolId axis = symbol(group[0]);
      const bool is_spelt = axis.valid() && !record_[axis].spelling.empty();
      const Look letter = index(group[0], {});
      const Look initial =
          capitalised(is_one_letter(look_of(name).stem) ? look_of(name) : Look{.stem = {name[0]}});
      if (by_index != (is_spelt || capitalised(letter).stem == initial.stem)) continue;
      Look look = by_index ? capitalised(letter) : initial;
      if (look.stem == "I" && (is_spelt || name == "i")) look.stem = "N";
      const bool suits = is_capital(look) && look.stem != "I" && look.stem != "O" && !taken_.contains(look) &&
                         !axes.contains(look) && !value_stems_.contains(look.stem);
      give_size(group, suits ? look : count_of(name));
    }
  }
}

void Names::name_varying_sizes() {
  std::map<std::string, Look> by_name;  // loops may count an axis of one name in turn
  const std::set<Look> axes = looks_of_axes();
  for (const record::LedgerEntry& entry : record_.ledger) {
    const Axis& axis = record_.axes[entry.axis];
    if (!axis.formula.valid() || record_.axes.sizes[axis.formula].is_arithmetic() ||
        varying_.contains(axis.formula))
      continue;
    if (!by_name.contains(axis.name)) {
      Look look = capitalised(index(entry.axis, {}));
      if (taken_.contains(look) || axes.contains(look)) look = count_of(axis.name);
      taken_.insert(look);
      values_.insert(by_name[axis.name] = look);
    }
    varying_[axis.formula] = {by_name[axis.name], entry.symbol};
  }
}

std::set<Look> Names::looks_of_axes() const {
  std::set<Look> looks;
  for (const record::LedgerEntry& entry : record_.ledger)
    looks.insert(look_of(record_.axes[entry.axis].name));
  return looks;
}

// N, with the axis's name beneath it.
Look Names::count_of(const std::string& axis) const {
  const bool could_be_an_element = std::ranges::any_of(record_.symbols, [](const record::Symbol& symbol) {
    return symbol.name == "N" && !symbol.value.axes.empty();
  });
  return unused({.stem = "N", .tail = axis, .tail_above = could_be_an_element});
}

SymbolId Names::size_name(AxisId axis) const {
  const auto found = size_names_.find(axis);
  return found == size_names_.end() ? SymbolId() : found->second;
}

std::optional<Phrase> Names::size(AxisId axis) const {
  if (const SymbolId name = size_name(axis); name.valid()) return set(look(name), name);
  const auto found = fixed_sizes_.find(axis);
  return found == fixed_sizes_.end() ? std::nullopt : std::optional(found->second);
}

AxisId Names::axis_sized_by(const Formula& formula) const {
  const auto found = sized_.find(&stem_of(formula));
  return found == sized_.end() ? AxisId() : found->second;
}

Phrase Names::varying_size(SizeId size) const {
  const auto& [look, symbol] = varying_.at(size);
  return set(look, symbol);
}

}  // namespace rosetta::math
