#include "tools/mrepl/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "base/unicode.h"
#include "lexer/primitives.h"
#include "tools/mrepl/paths.h"

namespace rosetta::repl {
namespace {

using assist::Candidate;
using assist::Candidates;

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kMostChoices = 200;

// Extends the word as far as the candidates agree.
Completion choose(std::string_view typed, const Candidates& candidates) {
  const auto& [start, offers] = candidates;
  if (offers.empty()) return {std::string(typed)};
  std::u32string common = unicode::decode(offers.front().spelling);
  const std::u32string last = unicode::decode(offers.back().spelling);
  common.erase(std::ranges::mismatch(common, last).in1, common.end());
  Completion completion{std::string(typed.substr(0, start)) + unicode::encode(common)};
  for (const Candidate& offer : offers | std::views::take(offers.size() == 1 ? 0 : kMostChoices))
    completion.choices.push_back((offer.glyph.empty() ? "" : assist::shown(offer.glyph) + " ") +
                                 offer.spelling);
  return completion;
}

Completion complete_path(std::string_view typed, std::size_t start) {
  return choose(typed, assist::path_candidates(typed, start, expand_home));
}

Completion complete_command(std::string_view typed, const std::vector<std::string>& commands) {
  std::vector<Candidate> offers;
  offers.reserve(commands.size());
  for (const std::string& command : commands) offers.push_back({.spelling = command});
  return choose(typed, assist::matching(typed, 0, offers));
}

std::optional<Completion> complete_backslash(std::string_view typed) {
  const Candidates candidates = assist::glyph_candidates(typed);
  if (candidates.offers.empty()) return std::nullopt;
  // `\gr` is `\grad`, not `\gradeup`.
  const Candidate& shortest = candidates.offers.front();
  if (!candidates.offers.back().spelling.starts_with(shortest.spelling)) return choose(typed, candidates);
  return Completion{unicode::nfc(fmt::format("{}{}", typed.substr(0, candidates.start), shortest.glyph))};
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

}  // namespace

Completion complete(std::string_view typed, const Vocabulary& vocabulary) {
  if (typed.find_first_not_of(' ') == kNone) return {std::string(typed) + "  "};
  if (std::ranges::count(typed, '"') % 2 == 1) return complete_path(typed, typed.rfind('"') + 1);
  if (typed.starts_with(':')) {
    const std::size_t space = typed.find(' ');
    if (space == kNone) return complete_command(typed, vocabulary.commands);
    if (std::ranges::count(vocabulary.path_commands, typed.substr(0, space)) != 0) {
      return complete_path(typed, std::min(typed.find_first_not_of(' ', space), typed.size()));
    }
  }
  if (auto glyph = complete_backslash(typed)) return *glyph;
  if (auto glyph = complete_symbol(typed)) return *glyph;
  return choose(typed, assist::name_candidates(typed, vocabulary));
}

}  // namespace rosetta::repl
