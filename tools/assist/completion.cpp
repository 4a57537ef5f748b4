#include "tools/assist/completion.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/unicode.h"
#include "lexer/lexer.h"

namespace rosetta::assist {
namespace {

using Kind = Candidate::Kind;

constexpr std::size_t kNone = std::string_view::npos;

// Parts of names that have no ASCII spelling in a program, as LaTeX calls them.
constexpr BackslashName kNameParts[] = {
    {"\\hat", "\u0302"}, {"\\bar", "\u0304"}, {"\\tilde", "\u0303"}, {"\\dot", "\u0307"}, {"\\_0", "₀"},
    {"\\_1", "₁"},       {"\\_2", "₂"},       {"\\_3", "₃"},         {"\\_4", "₄"},       {"\\_5", "₅"},
    {"\\_6", "₆"},       {"\\_7", "₇"},       {"\\_8", "₈"},         {"\\_9", "₉"},
};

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
  const std::string_view statement = typed.substr(std::min(typed.find_first_not_of(" \t"), typed.size()));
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

void add(Kind kind, const std::vector<std::string>& spellings, std::vector<Candidate>& offers) {
  for (const std::string& spelling : spellings) offers.push_back({kind, spelling});
}

}  // namespace

Candidates matching(std::string_view typed, std::size_t start, std::vector<Candidate> offers) {
  const std::string word = unicode::nfc(typed.substr(start));
  std::erase_if(offers,
                [&](const Candidate& offer) { return !unicode::nfc(offer.spelling).starts_with(word); });
  std::ranges::stable_sort(offers, {}, &Candidate::spelling);
  const auto repeats = std::ranges::unique(offers, {}, &Candidate::spelling);
  offers.erase(repeats.begin(), repeats.end());
  return {start, std::move(offers)};
}

Candidates path_candidates(std::string_view typed, std::size_t start, const LocateFolder& locate) {
  const std::size_t slash = typed.rfind('/');
  const std::size_t name_start = slash == kNone || slash < start ? start : slash + 1;
  const std::filesystem::path folder = locate(typed.substr(start, name_start - start));
  std::vector<Candidate> offers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder / ".", error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool is_hidden = name.starts_with('.') && name_start == typed.size();
    if (is_hidden || std::ranges::any_of(unicode::decode(name), unicode::is_control)) continue;
    offers.push_back({Kind::Path, name + (entry->is_directory(error) ? "/" : "")});
  }
  return matching(typed, name_start, std::move(offers));
}

Candidates glyph_candidates(std::string_view typed) {
  const std::size_t start = typed.rfind('\\');
  if (start == kNone) return {};
  std::vector<BackslashName> names = backslash_names();
  names.insert(names.end(), std::begin(kNameParts), std::end(kNameParts));
  std::vector<Candidate> offers;
  offers.reserve(names.size());
  for (const BackslashName& name : names)
    offers.push_back({Kind::Glyph, std::string(name.ascii), std::string(name.glyph)});
  return matching(typed, start, std::move(offers));
}

Candidates name_candidates(std::string_view typed, const Vocabulary& vocabulary) {
  const Expected expected = expected_after(typed);
  std::vector<Candidate> offers;
  if (expected == Expected::Axis) {
    add(Kind::Axis, vocabulary.axes, offers);
    return matching(typed, start_of_name(typed, '-'), std::move(offers));
  }
  const std::size_t start = start_of_name(typed, '.');
  if (expected == Expected::Index) add(Kind::Label, vocabulary.labels, offers);
  add(Kind::Name, vocabulary.names, offers);
  const std::string_view before = typed.substr(0, typed.substr(0, start).find_last_not_of(" \t") + 1);
  for (const Keyword& keyword : keywords()) {
    if (may_follow(before, keyword)) offers.push_back({Kind::Keyword, std::string(keyword.word)});
  }
  return matching(typed, start, std::move(offers));
}

std::string shown(std::string_view glyph) {
  return (unicode::width(glyph) == 0 ? "◌" : "") + std::string(glyph);
}

}  // namespace rosetta::assist
