// Equations for the page and the terminal.

#include "faces/math/math.h"

#include <fmt/format.h>

#include "faces/markup.h"
#include "faces/math/lines.h"
#include "faces/math/print/print.h"
#include "faces/math/tables.h"

namespace rosetta::math {
namespace {

constexpr double kTerminalWidth = 64;  // in letters, which are fewer than the columns that they take

// The first row holds the left side. If that leaves too little room, the right side starts on the next.
std::vector<Formula> rows_of(const Equation& equation, double width) {
  const auto& [left, relation, right] = equation;
  const double room = width - (left ? left->width + relation->width : 0);
  if (left && right->width > room && room < 0.6 * width) {
    std::vector<Formula> rows = wrap(right, width - 2);
    rows.insert(rows.begin(), row({left, relation}));
    return rows;
  }
  std::vector<Formula> rows = wrap(right, room);
  rows[0] = row({left, relation, rows[0]});
  return rows;
}

std::string inline_mathml(const Formula& formula) {
  return formula ? "<math>" + to_mathml(formula) + "</math>" : "";
}

}  // namespace

std::vector<MathmlLine> mathml_lines(const record::Record& record, Style style, int width) {
  std::vector<MathmlLine> found;
  for (const Line& line : write_lines(record, record.program, style)) {
    const std::vector<Formula> rows = rows_of(line.equation, width);
    std::string inside;
    for (const Formula& part : rows) {
      inside +=
          rows.size() == 1
              ? to_mathml(part)
              : fmt::format(R"(<mtr><mtd style="text-align:left;padding:0.1em 0 0.1em {}em">{}</mtd></mtr>)",
                            inside.empty() ? 0 : 1, to_mathml(part));
    }
    if (rows.size() > 1) inside = R"(<mtable displaystyle="true">)" + inside + "</mtable>";
    found.push_back({R"(<math display="block">)" + inside + "</math>", line.statement, line.depth,
                     line.headline, line.conditions});
  }
  return found;
}

std::string mathml_ledger(const record::Record& record) {
  const std::vector<TableRow> rows = ledger_table(record, Style::Ledger);
  if (rows.empty()) return {};
  std::string out =
      "<table><thead><tr><th>Axis</th><th>Meaning</th><th>Size</th><th>Made of</th></tr></thead><tbody>";
  for (const TableRow& entry : rows) {
    out += fmt::format("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>", inline_mathml(entry.name),
                       escape_markup(entry.meaning), inline_mathml(entry.extent),
                       inline_mathml(entry.structure));
  }
  return out + "</tbody></table>";
}

std::string mathml_symbol(const record::Record& record, record::SymbolId symbol) {
  const record::Symbol& known = record[symbol];
  if (known.role == record::Role::Operator) return inline_mathml(leaf(Form::Prose, known.name));
  return inline_mathml(set(look_of(known.spelling.empty() ? known.name : known.spelling), {}).formula);
}

std::string text(const record::Record& record, record::StatementId statement, Style style) {
  std::string out;
  for (const Line& line : write_lines(record, {statement}, style)) {
    int depth = line.depth;
    for (const Formula& part : rows_of(line.equation, kTerminalWidth)) {
      std::vector<Formula> items(depth, leaf(Form::Gap, ""));
      items.push_back(part);
      out += to_text(row(std::move(items)));
      depth = line.depth + 2;
    }
  }
  return out;
}

}  // namespace rosetta::math
