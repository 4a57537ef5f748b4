// Prints the tables that end docs/language.md, from the compiler's own rows.

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "lexer/primitives.h"

namespace rosetta {
namespace {

// Markdown ends a cell at a bar, even inside code.
std::string cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? "\\|" : std::string(1, c);
  return escaped;
}

std::string code(std::string_view text) { return text.empty() ? "" : "`" + cell(text) + "`"; }

void print_table(PrimitiveKind kind, std::string_view title) {
  fmt::print("\n### {}\n\n| form | ASCII | name | meaning | example | gives |\n|---|---|---|---|---|---|\n",
             title);
  for (const PrimitiveRow& row : primitives()) {
    for (const PrimitiveUse& use : {row.one, row.two}) {
      if (row.kind != kind || !use.exists()) continue;
      fmt::print("| {} | {} | {} | {} | {} | {} |\n", code(use.form), code(row.ascii), use.name,
                 cell(use.doc), code(use.example), code(use.yields));
    }
  }
}

void print_greek() {
  fmt::print("\n### Greek letters\n\n");
  for (const GreekLetter& greek : greek_letters()) {
    fmt::print("{} `{}`{}", greek.letter, greek.ascii, &greek == &greek_letters().back() ? "\n" : ", ");
  }
}

}  // namespace
}  // namespace rosetta

int main() {
  using rosetta::PrimitiveKind;
  rosetta::print_table(PrimitiveKind::ElementWise, "Element-wise glyphs");
  rosetta::print_table(PrimitiveKind::Function, "Other function glyphs");
  rosetta::print_table(PrimitiveKind::Operator, "Operators");
  rosetta::print_table(PrimitiveKind::Named, "Predefined names");
  rosetta::print_table(PrimitiveKind::Mark, "Marks");
  rosetta::print_greek();
}
