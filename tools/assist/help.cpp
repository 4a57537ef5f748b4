#include "tools/assist/help.h"

#include <fmt/format.h>

#include "lexer/lexer.h"

namespace rosetta::assist {
namespace {

std::string explain_use(const PrimitiveUse& use) {
  if (!use.exists()) return "";
  std::string text = fmt::format("{}   {}\n  {}\n", use.form, use.name, use.doc);
  if (!use.example.empty()) text += fmt::format("      {}\n", use.example);
  if (!use.yields.empty()) text += fmt::format("      ⍝ gives {}\n", use.yields);
  return text;
}

const PrimitiveRow* find_operator(const std::string& spelling) {
  Sources sources;
  for (const Token& token : tokenize(sources, sources.add("", spelling))) {
    const PrimitiveRow& row = row_of(token.primitive);
    if (token.is(TokenKind::Glyph) &&
        (row.kind == PrimitiveKind::Operator || token.span.end - token.span.begin == spelling.size()))
      return &row;
  }
  return nullptr;
}

}  // namespace

std::string names_of(const PrimitiveRow& row) {
  std::string names(row.one.name);
  if (row.two.exists() && row.two.name != row.one.name)
    names += fmt::format("{}{}", names.empty() ? "" : ", ", row.two.name);
  return names;
}

std::string explain(const PrimitiveRow& row) {
  return explain_use(row.one) + explain_use(row.two) +
         (row.ascii.empty() ? "" : fmt::format("Type {} as {}\n", row.glyph, row.ascii));
}

std::optional<std::string> explain(const std::string& spelling) {
  const std::string name = read_name(spelling).value_or(spelling);
  if (const PrimitiveRow* row = find_primitive(name)) return explain(*row);
  if (const PrimitiveRow* row = find_operator(spelling)) return explain(*row);
  for (const Keyword& keyword : keywords()) {
    if (keyword.word == name) return explain_use(keyword.use);
  }
  return std::nullopt;
}

}  // namespace rosetta::assist
