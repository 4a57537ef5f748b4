// Equations and tables as a LaTeX fragment, or as a whole document.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/unicode.h"
#include "faces/math/lines.h"
#include "faces/math/print/print.h"
#include "faces/math/tables.h"

namespace rosetta::math {
namespace {

// In letters.
constexpr double kPageWidth = 84;
constexpr int kMeaningWidth = 44;

// KaTeX knows both colours, and reads only the second argument. LaTeX reads the first, and does without
// colour if no package offers it.
constexpr std::string_view kColours = R"(\TextOrMath{\providecommand{\textcolor}[2]{#2}\ifdefined\definecolor
  \definecolor{maroon}{rgb}{0.5,0,0.08}\definecolor{darkgoldenrod}{rgb}{0.72,0.53,0.04}\fi}{}
)";

// The index style has colour only where a function's header shows shapes.
std::string with_colours(const std::string& fragment) {
  return fragment.find("\\textcolor{") == std::string::npos ? fragment : std::string(kColours) + fragment;
}

std::string quads(int count) {
  std::string space;
  for (; count > 0; count -= 2) space += count > 1 ? "\\qquad" : "\\quad";
  return space.empty() ? space : space + " ";
}

// Statements that only say where arrays lie share a row.
std::vector<Line> packed(const std::vector<Line>& lines) {
  const auto is_membership = [](const Line& line) {
    return line.equation.relation && line.equation.relation->text == "∈";
  };
  std::vector<Line> rows;
  for (const Line& line : lines) {
    if (!rows.empty() && is_membership(line) && is_membership(rows.back()) &&
        line.depth == rows.back().depth) {
      const auto& [left, relation, right] = line.equation;
      const Formula both = row(
          {rows.back().equation.right, leaf(Form::Comma, ","), leaf(Form::Gap, ""), left, relation, right});
      if (both->width < 0.7 * kPageWidth) {
        rows.back().equation.right = both;
        continue;
      }
    }
    rows.push_back(line);
  }
  return rows;
}

// Equations line up at their relations. Among loops and functions they are indented instead, like an
// algorithm's.
std::string equations(const std::vector<Line>& lines) {
  if (lines.empty()) return {};
  double widest_left = 0;
  bool indented = false;
  for (const Line& line : lines) {
    indented = indented || line.depth > 0 || (!line.equation.left && !line.is_legend);
    if (line.equation.left) widest_left = std::max(widest_left, line.equation.left->width);
  }
  indented = indented || widest_left > kPageWidth / 3;

  std::vector<std::string> rows;
  for (const Line& line : packed(lines)) {
    const auto& [left, relation, right] = line.equation;
    const int hanging = line.depth + (indented ? 3 : 1);
    const double taken =
        indented ? std::max<double>(2 * line.depth + (left ? left->width : 0), 2 * hanging) : widest_left;
    const std::vector<Formula> parts = wrap(right, std::max(kPageWidth - taken - 3, kPageWidth / 2));
    const std::string margin = indented ? "&" + quads(line.depth) : "&";
    const std::string first = to_latex(row({relation, parts[0]}));
    rows.push_back(!left      ? margin + first
                   : indented ? margin + to_latex(left) + " " + first
                              : to_latex(left) + " &" + first);
    for (std::size_t at = 1; at < parts.size(); ++at) {
      rows.push_back(fmt::format("&{}{{}} {}", quads(hanging), to_latex(parts[at])));
    }
  }
  return fmt::format("\\begin{{align*}}\n  {}\n\\end{{align*}}\n", fmt::join(rows, " \\\\\n  "));
}

std::vector<std::string> wrapped(std::string_view words) {
  std::vector<std::string> lines{""};
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    words.remove_prefix(std::min(word.size() + 1, words.size()));
    if (!lines.back().empty() && unicode::width(lines.back()) + unicode::width(word) >= kMeaningWidth)
      lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + std::string(word);
  }
  return lines;
}

// Columns that would be empty are left out. An array cannot run over a page, so a long table comes in
// several.
std::string table(const std::vector<TableRow>& entries, std::string_view name, std::string_view extent) {
  constexpr std::size_t kRowsPerArray = 36;
  const bool meanings =
      std::ranges::any_of(entries, [](const TableRow& entry) { return !entry.meaning.empty(); });
  const bool structures =
      std::ranges::any_of(entries, [](const TableRow& entry) { return entry.structure != nullptr; });
  const auto cells = [&](const TableRow& entry, const std::string& words) {
    const auto cell = [](const Formula& formula) { return formula ? to_latex(formula) : ""; };
    return cell(entry.name) +
           (meanings ? " & " + cell(words.empty() ? nullptr : leaf(Form::Prose, words)) : "") + " & " +
           cell(entry.extent) + (structures ? " & " + cell(entry.structure) : "");
  };
  std::vector<std::string> rows;
  for (const TableRow& entry : entries) {
    bool first = true;
    for (const std::string& words : wrapped(entry.meaning)) {
      rows.push_back(cells(std::exchange(first, false) ? entry : TableRow(), words));
    }
  }
  const std::string head = cells({leaf(Form::Prose, name), {}, leaf(Form::Prose, extent)}, "Meaning");
  const std::string columns(2 + (meanings ? 1 : 0) + (structures ? 1 : 0), 'l');
  std::string out;
  for (std::size_t at = 0; at < rows.size(); at += kRowsPerArray) {
    const std::span<const std::string> part(&rows[at], std::min(kRowsPerArray, rows.size() - at));
    out += fmt::format("\\begin{{equation*}}\n  \\begin{{array}}{{{}}}\n    {} \\\\ \\hline\n    {}\n",
                       columns, head, fmt::join(part, " \\\\\n    "));
    out += "  \\end{array}\n\\end{equation*}\n";
  }
  return out;
}

// pdfLaTeX shows the code of a character that it lacks. XeLaTeX and LuaLaTeX take it from their font.
std::string preamble(std::string_view body) {
  std::string out =
      "\\documentclass{article}\n\\usepackage{amsmath,color}\n"
      "\\setlength{\\textwidth}{16cm}\\setlength{\\oddsidemargin}{0.25cm}\n"
      "\\pagestyle{empty}\n\\allowdisplaybreaks\n";
  const std::u32string characters = unicode::decode(body);
  std::set<char32_t> foreign(characters.begin(), characters.end());
  std::erase_if(foreign, [](char32_t character) { return character < 0x80; });
  if (foreign.empty()) return out;
  out += "\\ifdefined\\Umathcode\n  \\usepackage{fontspec}\n\\else\n";
  for (const char32_t character : foreign) {
    out += fmt::format("  \\DeclareUnicodeCharacter{{{0:04X}}}{{[U+{0:04X}]}}\n",
                       static_cast<std::uint32_t>(character));
  }
  return out + "\\fi\n";
}

}  // namespace

std::string latex(const record::Record& record, const Options& options) {
  const bool indexed = uses_indices(options.style);
  const std::string ledger = table(ledger_table(record, options.style), indexed ? "Index" : "Axis", "Size");
  const std::string body = equations(
      write_lines(record, record.program, options.style, options.headlines_only, !options.headlines_only));
  const std::string fragment = with_colours((indexed || options.headlines_only ? "" : ledger) + body);
  if (!options.standalone) return fragment;

  std::string page;
  if (!record.title.empty()) page += fmt::format("\\section*{{{}}}\n", latex_text(record.title));
  if (!record.blurb.empty()) page += latex_text(record.blurb) + "\n";
  page += fragment;
  if (!options.headlines_only) {
    page += table(symbol_table(record, options.style), "Symbol", "Shape") + (indexed ? ledger : "");
  }
  // A document with nothing in it gives no page at all.
  if (body.empty()) page += "\\null\n";
  return preamble(page) + "\\begin{document}\n" + page + "\\end{document}\n";
}

std::string latex(const record::Record& record, record::StatementId statement, Style style) {
  const std::vector<Line> lines = write_lines(record, {statement}, style);
  if (lines.size() != 1) return with_colours(equations(lines));
  const auto& [left, relation, right] = lines[0].equation;
  return to_latex(row({left, relation, right})) + "\n";
}

}  // namespace rosetta::math
