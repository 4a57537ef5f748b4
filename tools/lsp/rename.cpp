#include "tools/lsp/rename.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "lexer/lexer.h"

namespace rosetta::lsp {
namespace {

using Kind = Occurrence::Kind;

template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  throw Refusal(fmt::format(reason, std::forward<Arguments>(arguments)...));
}

// "model.m:12"
std::string place_of(const Analysis& analysis, Span span) {
  if (!span.valid()) return analysis.path().filename();
  return fmt::format("{}:{}", Path(analysis.sources[span.file].name()).filename().string(),
                     analysis.sources.locate(span).line);
}

std::string primes_of(const std::string& name) { return name.substr(std::min(name.find("′"), name.size())); }

std::string stem_of(const std::string& name) { return name.substr(0, name.find("′")); }

// In its standard spelling.
std::string read_new_name(const std::string& wanted, bool is_axis) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(wanted, '-')) {
    const auto name = read_name(std::string(part.begin(), part.end()));
    if (!name || name == "⍺" || name == "⍵") refuse("`{}` is not a name", wanted);
    parts.push_back(*name);
  }
  if (parts.empty()) refuse("the new name is empty");
  if (parts.size() > 1 && !is_axis) refuse("only an axis's name can have a hyphen, as `{}` has", wanted);
  return fmt::to_string(fmt::join(parts, "-"));
}

void require_free(const Reference& member) {
  const Analysis& analysis = *member.analysis;
  const Occurrence& name = *member.name;
  const auto place = [&] { return place_of(analysis, name.span); };
  if (!analysis.index.is_complete) {
    refuse("not all of {} can be read, so some uses of `{}` might be missed; mend its errors first",
           analysis.path().filename().string(), name.name);
  }
  if (name.is_predefined) refuse("`{}` may be the predefined one at {}", name.name, place());
  if (name.kind == Kind::Label) refuse("`{}` may be a label at {}", name.name, place());
  if (name.is_key) {
    refuse(
        "at {0} the name `{1}` may also be the key or heading of an array in a file; write \"{1}\" there "
        "first",
        place(), name.name);
  }
}

// `a′` follows `a`, so a family with an axis keeps its primes.
std::vector<Renaming> edits_for(const std::vector<Reference>& family, const Occurrence& chosen,
                                const std::string& wanted) {
  const auto is_axis = [](const Reference& member) { return member.name->kind == Kind::Axis; };
  const bool has_axis = std::ranges::any_of(family, is_axis);
  const std::string name = read_new_name(wanted, has_axis);
  if (has_axis && !primes_of(name).empty() && primes_of(name) != primes_of(chosen.name))
    refuse("`{}` would be a copy of the axis `{}`; choose a name with no prime", name, stem_of(name));
  std::vector<Renaming> edits;
  for (const Reference& member : distinct(family))
    edits.push_back({member, has_axis ? stem_of(name) + primes_of(member.name->name) : name});
  return edits;
}

Drafts with_edits(Drafts drafts, const std::vector<Renaming>& edits) {
  std::set<Path> begun;
  for (const auto& [place, text] : std::views::reverse(edits)) {
    const Span span = place.name->span;
    std::string& draft = drafts[place.file()].text;
    if (begun.insert(place.file()).second) draft = place.analysis->sources[span.file].text();
    draft.replace(span.begin, span.end - span.begin, text);
  }
  return drafts;
}

// The likeliest reason for a difference: a name that was there already has joined the renamed ones.
void refuse_if_taken(const Analysis& before, const Analysis& after) {
  const std::vector<Occurrence>& olds = before.index.occurrences;
  const std::vector<Occurrence>& news = after.index.occurrences;
  std::map<std::size_t, std::string> renamed;  // by family: the old name
  for (std::size_t at = 0; at < olds.size(); ++at) {
    if (olds[at].name != news[at].name) renamed.try_emplace(news[at].family, olds[at].name);
  }
  for (std::size_t at = 0; at < olds.size(); ++at) {
    const auto joined = renamed.find(news[at].family);
    if (olds[at].name != news[at].name || joined == renamed.end() ||
        !before.files.contains(olds[at].span.file))
      continue;
    refuse("`{}` is taken, at {}, and could no longer be told from `{}`", olds[at].name,
           place_of(before, olds[at].span), joined->second);
  }
}

// The referents and families are numbered as they are met, so equal numbers mean the same ties.
void require_same_names(const Analysis& before, const Analysis& after, const std::string& wanted) {
  const std::vector<Occurrence>& olds = before.index.occurrences;
  const std::vector<Occurrence>& news = after.index.occurrences;
  const auto meaning = [](const Occurrence& name) {
    return std::tuple(name.kind, name.is_predefined, name.is_key, name.defines, name.referent, name.family);
  };
  const auto [old, changed] = std::ranges::mismatch(olds, news, {}, meaning, meaning);
  if (old == olds.end() && changed == news.end()) return;
  if (olds.size() == news.size()) refuse_if_taken(before, after);
  refuse("`{}` would not be read as the same name everywhere, as near {}", wanted,
         place_of(before, old != olds.end() ? old->span : Span()));
}

void require_same_diagnostics(const Analysis& before, const Analysis& after, const std::string& wanted) {
  const auto key = [](const Analysis& analysis, const Diagnostic& found) {
    return std::pair(found.name, place_of(analysis, found.span));
  };
  std::set<std::pair<std::string, std::string>> known;
  for (const Diagnostic& found : before.diagnostics) known.insert(key(before, found));
  for (const Diagnostic& found : after.diagnostics) {
    if (!known.contains(key(after, found)))
      refuse("with the name `{}`, {} would be at fault: {}", wanted, place_of(after, found.span),
             found.message);
  }
}

}  // namespace

const Occurrence& renamable(const Cursor& cursor) {
  const Occurrence* name = cursor.occurrence();
  if (name == nullptr) {
    refuse("there is no value, function or axis here{}",
           cursor.analysis->index.is_complete ? "" : " that can be read; mend the errors first");
  }
  if (name->name == "⍺" || name->name == "⍵" || (name->is_predefined && !name->defines && !name->definition))
    refuse("`{}` is built in", name->name);
  if (name->kind == Kind::Label) refuse("`{}` is a label, which data files may spell too", name->name);
  require_free({cursor.analysis, name});
  return *name;
}

std::vector<Renaming> rename(Workspace& workspace, const Cursor& cursor, const std::string& wanted) {
  const Occurrence& chosen = renamable(cursor);
  const std::vector<Reference> family = references(workspace, cursor);
  std::ranges::for_each(family, require_free);
  const auto is_defined = [](const Reference& member) {
    return member.name->definition || member.name->kind == Kind::Axis;
  };
  if (std::ranges::none_of(family, is_defined))
    refuse("no program here defines `{}`, so its definition cannot be renamed with it", chosen.name);

  std::vector<Renaming> edits = edits_for(family, chosen, wanted);
  const Drafts edited = with_edits(workspace.drafts(), edits);
  std::set<const Analysis*> compared;
  for (const Reference& member : family) {
    const Analysis& before = *member.analysis;
    if (!compared.insert(&before).second) continue;
    const auto after = workspace.analyse(before.path(), edited);
    require_same_names(before, *after, wanted);
    require_same_diagnostics(before, *after, wanted);
  }
  return edits;
}

}  // namespace rosetta::lsp
