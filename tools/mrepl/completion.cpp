#include "tools/mrepl/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>

#include "base/unicode.h"
#include "lexer/lexer.h"
#include "tools/mrepl/paths.h"

namespace rosetta::repl {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kMostChoices = 200;

// Parts of names that have no ASCII spelling in a program, as LaTeX calls them.
constexpr BackslashName kNameParts[] = {
    {"\\hat", "\u0302"}, {"\\bar", "\u0304"}, {"\\tilde", "\u0303"}, {"\\dot", "\u0307"}, {"\\_0", "₀"},
    {"\\_1", "₁"},       {"\\_2", "₂"},       {"\\_3", "₃"},         {"\\_4", "₄"},       {"\\_5", "₅"},
    {"\\_6", "₆"},       {"\\_7", "₇"},       {"\\_8", "₈"},         {"\\_9", "₉"},
};

// Extends the word that starts at `start` as far as the candidates agree.
Completion choose(std::string_view typed, std::size_t start, std::vector<std::string> candidates) {
  const std::string word = unicode::nfc(typed.substr(start));
  std::erase_if(candidates, [&](const std::string& other) { return !unicode::nfc(other).starts_with(word); });
  if (candidates.empty()) return {std::string(typed)};
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

  std::u32string common = unicode::decode(candidates.front());
  const std::u32string last = unicode::decode(candidates.back());
  common.erase(std::ranges::mismatch(common, last).in1, common.end());
  candidates.resize(candidates.size() == 1 ? 0 : std::min(candidates.size(), kMostChoices));
  return {std::string(typed.substr(0, start)) + unicode::encode(common), candidates};
}

Completion complete_path(std::string_view typed, std::size_t start) {
  const std::size_t slash = typed.rfind('/');
  const std::size_t name_start = slash == kNone || slash < start ? start : slash + 1;
  const std::filesystem::path folder = expand_home(typed.substr(start, name_start - start)) / ".";
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool is_hidden = name.starts_with('.') && name_start == typed.size();
    if (is_hidden || std::ranges::any_of(unicode::decode(name), unicode::is_control)) continue;
    names.push_back(name + (entry->is_directory(error) ? "/" : ""));
  }
  return choose(typed, name_start, names);
}

// Nothing if no backslash name starts so, as after the scan in `+\X`.
std::optional<Completion> complete_backslash(std::string_view typed) {
  const std::size_t start = typed.rfind('\\');
  if (start == kNone) return std::nullopt;
  const std::string_view word = typed.substr(start);
  std::vector<BackslashName> names = backslash_names();
  names.insert(names.end(), std::begin(kNameParts), std::end(kNameParts));
  std::erase_if(names, [&](const BackslashName& name) { return !name.ascii.starts_with(word); });
  if (names.empty()) return std::nullopt;

  const BackslashName shortest = std::ranges::min(names, {}, &BackslashName::ascii);
  const auto is_longer = [&](const BackslashName& name) { return name.ascii.starts_with(shortest.ascii); };
  if (std::ranges::all_of(names, is_longer)) {  // `\gr` is `\grad`, not `\gradeup`
    return Completion{unicode::nfc(fmt::format("{}{}", typed.substr(0, start), shortest.glyph))};
  }
  std::vector<std::string> spellings;
  spellings.reserve(names.size());
  for (const BackslashName& name : names) spellings.emplace_back(name.ascii);
  Completion completion = choose(typed, start, spellings);
  for (std::string& choice : completion.choices) {
    const std::string_view glyph = std::ranges::find(names, choice, &BackslashName::ascii)->glyph;
    choice = fmt::format("{}{} {}", unicode::width(glyph) == 0 ? "◌" : "", glyph, choice);
  }
  return completion;
}

// `<-` and its like.
std::optional<Completion> complete_symbol(std::string_view typed) {
  for (const PrimitiveRow& row : primitives()) {
    const bool may_be_in_name = row.id == Primitive::Minus || row.id == Primitive::HighMinus;
    if (row.ascii.empty() || may_be_in_name || !typed.ends_with(row.ascii)) continue;
    return Completion{fmt::format("{}{}", typed.substr(0, typed.size() - row.ascii.size()), row.glyph)};
  }
  return std::nullopt;
}

// Where the name that ends the text starts. It may hold `joiner`: a hyphen or a dot.
std::size_t start_of_name(std::string_view typed, char32_t joiner) {
  std::size_t start = kNone;
  for (std::size_t at = 0; at < typed.size();) {
    const std::size_t here = at;
    const char32_t character = unicode::next(typed, at);
    if (start == kNone && starts_name(character)) start = here;
    if (!continues_name(character) && character != joiner && character != U'′') start = kNone;
  }
  return std::min(start, typed.size());
}

enum class Expected { Value, Axis, Index };

Expected expected_after(std::string_view typed) {
  const std::string_view statement = typed.substr(std::min(typed.find_first_not_of(' '), typed.size()));
  const bool lists_axes =
      statement.starts_with("for ") || statement.starts_with("axis ") || statement.starts_with("window ");
  std::vector<Expected> levels{lists_axes ? Expected::Axis : Expected::Value};
  for (const char byte : typed) {
    Expected& level = levels.back();
    if (byte == '=' && level == Expected::Axis) level = Expected::Index;
    if (byte == ',' && level == Expected::Index) level = Expected::Axis;
    if (byte == '{' || byte == '}') level = Expected::Value;
    if (byte == '[') levels.push_back(Expected::Axis);
    if (byte == ']' && levels.size() > 1) levels.pop_back();
  }
  return levels.back();
}

bool may_follow(std::string_view before, const Keyword& keyword) {
  if (!keyword.use.form.starts_with(keyword.word)) return before.ends_with('}');
  return before.empty() || before.ends_with('{') || before.ends_with(';') || before.ends_with("⋄") ||
         (keyword.word == "if" && before.ends_with("else"));
}

Completion complete_name(std::string_view typed, const Vocabulary& vocabulary) {
  const Expected expected = expected_after(typed);
  if (expected == Expected::Axis) return choose(typed, start_of_name(typed, '-'), vocabulary.axes);
  const std::size_t start = start_of_name(typed, '.');
  std::vector<std::string> names = vocabulary.names;
  if (expected == Expected::Index)
    names.insert(names.end(), vocabulary.labels.begin(), vocabulary.labels.end());
  const std::string_view before = typed.substr(0, typed.substr(0, start).find_last_not_of(' ') + 1);
  for (const Keyword& keyword : keywords()) {
    if (may_follow(before, keyword)) names.emplace_back(keyword.word);
  }
  return choose(typed, start, names);
}

}  // namespace

Completion complete(std::string_view typed, const Vocabulary& vocabulary) {
  if (typed.find_first_not_of(' ') == kNone) return {std::string(typed) + "  "};
  if (std::ranges::count(typed, '"') % 2 == 1) return complete_path(typed, typed.rfind('"') + 1);
  if (typed.starts_with(':')) {
    const std::size_t space = typed.find(' ');
    if (space == kNone) return choose(typed, 0, vocabulary.commands);
    if (std::ranges::count(vocabulary.path_commands, typed.substr(0, space)) != 0) {
      return complete_path(typed, std::min(typed.find_first_not_of(' ', space), typed.size()));
    }
  }
  if (auto glyph = complete_backslash(typed)) return *glyph;
  if (auto glyph = complete_symbol(typed)) return *glyph;
  return complete_name(typed, vocabulary);
}

}  // namespace rosetta::repl
