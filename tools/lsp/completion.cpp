#include "tools/lsp/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "lexer/primitives.h"
#include "tools/assist/completion.h"
#include "tools/assist/help.h"

namespace rosetta::lsp {
namespace {

using assist::Candidate;
using Kind = Occurrence::Kind;

// The names that can be seen from the cursor.
class Visible {
 public:
  explicit Visible(const Cursor& cursor) {
    for (const Occurrence& name : cursor.analysis->index.occurrences) {
      const bool is_in_scope = !name.scope.valid() || cursor.is_in(name.scope);
      if (cursor.is_in(name.span) || !is_in_scope) continue;
      const bool is_of_parameter =
          name.definition && cursor.analysis->index.occurrences[*name.definition].scope.valid();
      if (name.defines || (name.kind == Kind::Axis && !is_of_parameter)) add(name, cursor);
    }
  }

  [[nodiscard]] assist::Vocabulary vocabulary() const {
    assist::Vocabulary words;
    for (const PrimitiveRow& row : primitives()) {
      if (row.kind == PrimitiveKind::Named) words.names.emplace_back(row.glyph);
    }
    for (const auto& [key, name] : names_) {
      using enum Candidate::Kind;
      (key.first == Axis    ? words.axes
       : key.first == Label ? words.labels
                            : words.names)
          .push_back(name->name);
      words.names.insert(words.names.end(), name->fields.begin(), name->fields.end());
    }
    return words;
  }

  [[nodiscard]] const Occurrence* find(const Candidate& offer) const {
    const auto found = names_.find({offer.kind, offer.spelling});
    return found == names_.end() ? nullptr : found->second;
  }

 private:
  // A local hides an outer name, and the program's hides the prelude's. Else the latest with a type tells
  // most.
  void add(const Occurrence& name, const Cursor& cursor) {
    using enum Candidate::Kind;
    const auto merit = [&](const Occurrence& each) {
      const bool is_before = each.span.file != cursor.file || each.span.end < cursor.offset;
      return std::tuple(each.scope.valid(), !each.is_predefined, !each.types.empty(), each.defines,
                        is_before);
    };
    const Occurrence*& best = names_[{name.kind == Kind::Axis    ? Axis
                                      : name.kind == Kind::Label ? Label
                                                                 : Name,
                                      name.name}];
    if (best == nullptr || merit(name) >= merit(*best)) best = &name;
  }

  std::map<std::pair<Candidate::Kind, std::string>, const Occurrence*> names_;
};

Proposal::Kind kind_of(Candidate::Kind kind) {
  switch (kind) {
    case Candidate::Kind::Name: break;
    case Candidate::Kind::Axis: return Proposal::Kind::Axis;
    case Candidate::Kind::Label: return Proposal::Kind::Label;
    case Candidate::Kind::Keyword: return Proposal::Kind::Keyword;
    case Candidate::Kind::Glyph: return Proposal::Kind::Operator;
    case Candidate::Kind::Path: return Proposal::Kind::File;
  }
  return Proposal::Kind::Variable;
}

Proposal propose(const Candidate& offer, const Visible& visible, const Index& index) {
  Proposal made{kind_of(offer.kind), offer.spelling, offer.glyph.empty() ? offer.spelling : offer.glyph};
  if (offer.kind == Candidate::Kind::Path) return made;
  if (const Occurrence* name = visible.find(offer)) {
    if (name->kind == Kind::Function) made.kind = Proposal::Kind::Function;
    made.detail = fmt::to_string(fmt::join(name->types, " | "));
    made.documentation = name->definition ? index.occurrences[*name->definition].comment : name->comment;
    return made;
  }
  const PrimitiveRow* row = find_primitive(made.text);
  if (offer.kind == Candidate::Kind::Name && row != nullptr) made.kind = Proposal::Kind::Function;
  if (row != nullptr) made.detail = assist::names_of(*row);
  if (!offer.glyph.empty())
    made.detail = assist::shown(offer.glyph) + (row != nullptr ? " " : "") + made.detail;
  if (row != nullptr || offer.kind == Candidate::Kind::Keyword)
    made.documentation = assist::explain(made.text).value_or("");
  return made;
}

assist::Candidates candidates(std::string_view typed, const Path& folder, const Visible& visible) {
  std::size_t open_text = std::string_view::npos;
  bool is_in_comment = false;
  for (std::size_t at = 0; at < typed.size() && !is_in_comment; ++at) {
    const bool is_in_text = open_text != std::string_view::npos;
    if (typed[at] == '"') open_text = is_in_text ? std::string_view::npos : at + 1;
    is_in_comment = !is_in_text && (typed[at] == '#' || typed.substr(at).starts_with("⍝"));
  }
  if (open_text != std::string_view::npos)
    return assist::path_candidates(typed, open_text,
                                   [&](std::string_view written) { return folder / written; });
  assist::Candidates glyphs = assist::glyph_candidates(typed);
  if (!glyphs.offers.empty()) return glyphs;
  return is_in_comment ? assist::Candidates() : assist::name_candidates(typed, visible.vocabulary());
}

}  // namespace

Completion complete(const Cursor& cursor) {
  const SourceFile& file = cursor.analysis->sources[cursor.file];
  const std::uint32_t line = file.line_start(file.line_of(cursor.offset));
  const Visible visible(cursor);
  const auto [start, offers] =
      candidates(file.text().substr(line, cursor.offset - line), Path(file.name()).parent_path(), visible);
  Completion completion{{cursor.file, line + static_cast<std::uint32_t>(start), cursor.offset}};
  for (const Candidate& offer : offers)
    completion.proposals.push_back(propose(offer, visible, cursor.analysis->index));
  return completion;
}

}  // namespace rosetta::lsp
