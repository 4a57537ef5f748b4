#include "parser/parser.h"

#include <utility>
#include <vector>

#include "lexer/lexer.h"
#include "parser/comments.h"
#include "parser/grammar.h"

namespace rosetta {

syntax::Module parse(const Sources& sources, FileId file) {
  syntax::Module module{.file = file};
  try {
    const std::vector<Token> tokens = tokenize(sources, file);
    syntax::Cursor cursor(sources, tokens);
    module.statements = syntax::parse_statements(cursor);
    module.opening = syntax::opening_comments(tokens);
    module.errors = std::move(cursor.errors);
  } catch (const Error& error) {
    module.errors.push_back(error.diagnostic);
  }
  return module;
}

std::string open_brackets(std::string text) {
  Sources sources;
  try {
    const std::vector<Token> tokens = tokenize(sources, sources.add("", std::move(text)));
    const std::vector<std::size_t> partners = syntax::match_brackets(tokens);
    std::string open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (partners[i] != syntax::kNoPartner) {
        i = partners[i];
      } else if (syntax::closes(tokens[i]) || tokens[i].is(TokenKind::UnclosedText)) {
        return "";  // no further line could mend it
      } else if (syntax::opens(tokens[i])) {
        open += tokens[i].text;
      }
    }
    return open;
  } catch (const Error&) {
    return "";
  }
}

}  // namespace rosetta
