// Prints M's syntax highlighting for Vim or for TextMate, from the table of primitives.
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "lexer/primitives.h"

namespace rosetta {
namespace {

constexpr std::string_view kNotice =
    "Generated from lexer/primitives.cpp by `cmake --build build --target editors`.";

// Vim's very magic patterns and TextMate's differ only in these.
struct Dialect {
  std::string_view letter;
  std::string_view name_part;
  std::string_view followed_by;
  std::string_view not_followed_by;
  std::string_view preceded_by;
};
constexpr Dialect kVim = {"[[:lower:][:upper:]]", "([[:lower:][:upper:]0-9_₀-₉ₐ-ₜ′'])", "({})@=", "({})@!",
                          "({})@<="};
constexpr Dialect kTextMate = {R"(\p{L})", R"([\p{L}\p{M}0-9_₀-₉′'])", "(?={})", "(?!{})", "(?<={})"};

struct Rule {
  std::string_view vim_group;  // empty for what is not coloured
  std::string_view textmate_scope;
  std::string pattern;
};

std::string literal(std::string_view text) {
  std::string pattern;
  for (const char byte : text) {
    if (std::string_view(R"(\.*+|~<>=)").find(byte) != std::string_view::npos) pattern += '\\';
    pattern += byte;
  }
  return pattern;
}

class Grammar {
 public:
  explicit Grammar(const Dialect& dialect) : dialect_(dialect) {}

  // Where several match at one place, the first wins.
  [[nodiscard]] std::vector<Rule> rules() const {
    using enum Primitive;
    using enum PrimitiveKind;
    const std::string number = fmt::format(R"({}?(([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][-+¯_]?[0-9]+)?|{}))",
                                           any_of({HighMinus}), any_of({Infinity}));
    std::vector<std::string_view> greek;
    for (const GreekLetter& letter : greek_letters()) greek.push_back(letter.ascii);
    const std::string greek_letter = any_of(greek);
    return {
        {"Comment", "comment.line", any_of({Comment}) + ".*"},
        {"String", "string.quoted.double", R"("[^"]*")"},
        {"Keyword", "keyword.control", keyword()},
        {"Number", "constant.numeric", number},
        {"Function", "support.function", of_kinds({Named}) + name_end()},
        {"", "variable.other",
         fmt::format("({0}|{1})({0}|{2})*", greek_letter, dialect_.letter, dialect_.name_part)},
        {"Identifier", "variable.language", any_of({Left, Right})},
        {"Delimiter", "keyword.operator.assignment", any_of({Assign, Arrow, Congruent, Ellipsis, Diamond})},
        {"Operator", "keyword.operator", of_kinds({ElementWise, Function})},
        {"Special", "storage.modifier", of_kinds({Operator})},
    };
  }

 private:
  static std::string look(std::string_view around, std::string_view pattern) {
    return fmt::format(fmt::runtime(around), pattern);
  }

  [[nodiscard]] std::string name_end() const { return look(dialect_.not_followed_by, dialect_.name_part); }

  // A word is a keyword only where it can be no name.
  [[nodiscard]] std::string keyword() const {
    std::vector<std::string_view> first_words;
    for (const Keyword& keyword : keywords()) {
      if (keyword.use.form.starts_with(keyword.word) && keyword.word != "state")
        first_words.push_back(keyword.word);
    }
    const std::string is_no_target =
        look(dialect_.not_followed_by, R"(\s*(:|)" + any_of({Primitive::Assign}) + ")");
    const std::string before_a_name = look(dialect_.followed_by, fmt::format(R"(\s+\\?{})", dialect_.letter));
    return fmt::format(R"({}\s*({}|state{}){}{}|{}\s*(until|else\s+if|else){})",
                       look(dialect_.preceded_by, "^|[;⋄{]"), any_of(first_words), before_a_name, name_end(),
                       is_no_target, look(dialect_.preceded_by, "[}]"), name_end());
  }

  [[nodiscard]] std::string any_of(std::vector<std::string_view> spellings) const {
    std::erase(spellings, "");
    // This puts `<=` before `<`, which would otherwise match its start.
    std::ranges::sort(spellings, std::greater());
    std::vector<std::string> patterns;
    for (const std::string_view spelling : spellings) {
      const bool takes_letters = spelling.size() > 1 && spelling.starts_with('\\');
      patterns.push_back(literal(spelling) +
                         (takes_letters ? look(dialect_.not_followed_by, dialect_.letter) : ""));
    }
    return fmt::format("({})", fmt::join(patterns, "|"));
  }

  [[nodiscard]] std::string any_of(std::initializer_list<Primitive> chosen) const {
    std::vector<std::string_view> spellings;
    for (const Primitive id : chosen) spellings.insert(spellings.end(), {row_of(id).glyph, row_of(id).ascii});
    return any_of(spellings);
  }

  [[nodiscard]] std::string of_kinds(std::initializer_list<PrimitiveKind> kinds) const {
    std::vector<std::string_view> spellings;
    for (const PrimitiveRow& row : primitives()) {
      if (std::ranges::count(kinds, row.kind) != 0) spellings.insert(spellings.end(), {row.glyph, row.ascii});
    }
    return any_of(spellings);
  }

  const Dialect& dialect_;
};

// Vim allows only nine groups that capture.
std::string without_captures(std::string_view pattern) {
  std::string plain;
  for (const char byte : pattern) plain += byte == '(' ? "%(" : std::string(1, byte);
  return plain;
}

std::string vim() {
  std::string text =
      fmt::format("\" {}\nif exists('b:current_syntax')\n  finish\nendif\nscriptencoding utf-8\n", kNotice);
  std::vector<Rule> rules = Grammar(kVim).rules();
  std::ranges::reverse(rules);  // in Vim the last wins
  for (const Rule& rule : rules) {
    const std::string_view group = rule.vim_group.empty() ? "Name" : rule.vim_group;
    text += fmt::format("\nsyntax match rosettam{} `\\v{}`\n", group, without_captures(rule.pattern));
    if (!rule.vim_group.empty()) text += fmt::format("highlight default link rosettam{0} {0}\n", group);
  }
  return text + "\nlet b:current_syntax = 'rosettam'\n";
}

std::string textmate() {
  nlohmann::ordered_json grammar = {
      {"comment", kNotice}, {"name", "Rosetta M"}, {"scopeName", "source.rosettam"}};
  for (const Rule& rule : Grammar(kTextMate).rules()) {
    grammar["patterns"].push_back(
        {{"name", fmt::format("{}.rosettam", rule.textmate_scope)}, {"match", rule.pattern}});
  }
  return grammar.dump(2) + '\n';
}

}  // namespace
}  // namespace rosetta

int main(int argc, char** argv) try {
  const std::string_view editor = argc == 2 ? argv[1] : "";
  if (editor != "vim" && editor != "textmate")
    throw std::invalid_argument("usage: generate_grammar vim|textmate");
  std::cout << (editor == "vim" ? rosetta::vim() : rosetta::textmate());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
