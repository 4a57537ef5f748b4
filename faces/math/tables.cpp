#include "faces/math/tables.h"

#include "faces/math/ledger_style.h"

namespace rosetta::math {
namespace {

constexpr std::size_t kMostLabelsShown = 8;

// "u steps down the kernel" stands beside u, and in ledger notation there is no u.
std::string meaning(const record::Symbol& symbol) {
  if (symbol.doc == symbol.spelling) return {};
  const bool spelt = !symbol.spelling.empty() && symbol.doc.starts_with(symbol.spelling + " ");
  return spelt ? symbol.doc.substr(symbol.spelling.size() + 1) : symbol.doc;
}

Formula labels(const Axis& axis) {
  std::vector<Formula> items;
  for (const std::string& label : axis.labels) {
    items.push_back(items.size() < kMostLabelsShown ? leaf(Form::Word, label) : leaf(Form::Sign, "…"));
    if (items.size() > kMostLabelsShown) break;
  }
  return fenced(listed(items));
}

Formula extent(const Context& context, AxisId axis) {
  const std::optional<std::int64_t> size = context.record.axes[axis].size;
  if (!size) return nullptr;
  if (const std::optional<Index> bound = context.bound(axis))
    return compared(context.size(axis), "≤", bound->phrase()).formula;
  const SymbolId name = context.names.size_name(axis);
  // A size that was only assumed has a name, and no number worth showing.
  const bool has_both = context.names.size(axis) && (!name.valid() || context.names.assignments(name) > 0);
  return (has_both ? compared(context.size(axis), "=", whole(*size)) : context.size(axis)).formula;
}

Formula structure(const Context& context, const record::LedgerEntry& entry) {
  const Axis& axis = context.record.axes[entry.axis];
  std::vector<Formula> facts;
  if (!axis.labels.empty()) facts.push_back(labels(axis));
  const auto relate = [&](const AxisOrder& axes, std::string_view sign) {
    facts.push_back(row({context.names.axis(entry.axis),
                         row({leaf(Form::Relation, "≅"), context.names.made_of(axes, sign)})}));
  };
  for (const AxisId other : entry.congruent) relate({other}, "");
  for (const AxisOrder& factors : entry.products) relate(factors, "⋅");
  if (!entry.sum.empty()) relate(entry.sum, "+");
  for (const record::Window& window : context.record.windows) {
    if (window.source == entry.axis) facts.push_back(window_arrow(context.names, window));
  }
  return facts.empty() ? nullptr : listed(facts);
}

}  // namespace

std::vector<TableRow> ledger_table(const record::Record& record, Style style) {
  const Context context(record, style);
  std::vector<TableRow> rows;
  std::set<std::string> listed;
  for (const record::LedgerEntry& entry : record.ledger) {
    if (!listed.insert(record.axes[entry.axis].name).second) continue;
    Formula name = context.names.axis(entry.axis);
    if (uses_indices(style)) name = compared(context.position(entry.axis).phrase(), "∈", {name}).formula;
    rows.push_back({name, entry.symbol.valid() ? meaning(record[entry.symbol]) : "",
                    extent(context, entry.axis), structure(context, entry)});
  }
  return rows;
}

std::vector<TableRow> symbol_table(const record::Record& record, Style style) {
  const Context context(record, style);
  std::set<SymbolId> own;
  for (const record::Statement& statement : record.statements) {
    if (!record.sources.contains(statement.span.file) || !statement.target.valid()) continue;
    for (const SymbolId name : record::assigned(record, statement.target)) own.insert(name);
  }
  for (const record::Function& function : record.functions) {
    if (!function.prelude && function.symbol.valid()) own.insert(function.symbol);
  }
  std::vector<TableRow> rows;
  for (const SymbolId id : own) {
    const record::Symbol& symbol = record[id];
    if (symbol.doc.empty()) continue;
    std::vector<Formula> axes;
    for (const AxisId axis : context.layout.ordered(symbol.value.axes)) {
      axes.push_back(uses_indices(style) && record.axes[axis].size ? context.size(axis).formula
                                                                   : context.names.axis(axis));
    }
    rows.push_back({context.variable(id, {}, {}).formula, meaning(symbol),
                    axes.empty() ? nullptr : separated(axes, leaf(Form::Operator, "×"))});
  }
  return rows;
}

}  // namespace rosetta::math
