#pragma once

#include <string>
#include <vector>

#include "ir/record.h"

// The mathematics face: a record as equations, in LaTeX, MathML or plain text.
namespace rosetta::math {

enum class Style { Index, Matrix, Ledger, Short };

// The matrix style falls back on indices, and shares their symbols for sizes.
[[nodiscard]] constexpr bool uses_indices(Style style) {
  return style == Style::Index || style == Style::Matrix;
}

// One equation, or the heading of a loop, block or function whose lines follow it one level deeper.
struct MathmlLine {
  std::string mathml;  // a <math> element. A token that stands for a symbol has data-symbol="its id".
  record::StatementId statement;
  int depth = 0;
  bool headline = false;
  int conditions = 0;  // the blocks of an `if` that it stands in
};

// Every statement that has mathematics, in order. Long equations are broken into rows of about `width`
// letters.
[[nodiscard]] std::vector<MathmlLine> mathml_lines(const record::Record& record, Style style, int width = 60);

// The ledger as an HTML <table>, with data-symbol on each axis. Here and in the lines, shapes have the class
// "shape" (oxblood) and summed axes the class "summed" (bold gold), for the page's style sheet to colour.
[[nodiscard]] std::string mathml_ledger(const record::Record& record);

// One symbol as mathematics sets it, as a <math> element: for callouts.
[[nodiscard]] std::string mathml_symbol(const record::Record& record, record::SymbolId symbol);

struct Options {
  Style style = Style::Index;
  bool standalone = false;      // a whole document, with the title and blurb
  bool headlines_only = false;  // as after --only
};

// An amsmath fragment that pdfLaTeX and KaTeX accept.
[[nodiscard]] std::string latex(const record::Record& record, const Options& options);

// One statement, for the REPL: as LaTeX, and as lines of Unicode text.
[[nodiscard]] std::string latex(const record::Record& record, record::StatementId statement, Style style);
[[nodiscard]] std::string text(const record::Record& record, record::StatementId statement, Style style);

}  // namespace rosetta::math
