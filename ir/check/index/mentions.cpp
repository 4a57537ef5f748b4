#include "ir/check/index/mentions.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "ir/check/expressions/reading.h"
#include "ir/check/names.h"
#include "parser/walk.h"
#include "runtime/formats/format.h"

namespace rosetta::check {
namespace {

using Kind = Occurrence::Kind;
using formats::Format;

// Nothing if a name fills in its end.
std::optional<Format> format_of(const syntax::Text* path) {
  if (path == nullptr || path->pieces.empty() || path->pieces.back().is_name) return std::nullopt;
  return formats::format_of("file" + path->pieces.back().text);
}

// Whether the file may have an array under its variable's name. A table that is loaded whole does not.
bool has_keys(const syntax::Text* path, bool is_matrix = false) {
  const std::optional<Format> format = format_of(path);
  if (format == Format::Csv || format == Format::Tsv) return !is_matrix;
  return format != Format::Npy && format != Format::Bytes && format != Format::Other;
}

bool loads_by_name(const syntax::Phrase& value, bool is_matrix = false) {
  const auto* function = std::get_if<syntax::Name>(&value.items.front().atom);
  return function != nullptr && function->text == "load" && value.items.size() == 2 &&
         has_keys(std::get_if<syntax::Text>(&value.items[1].atom), is_matrix);
}

Referent program_axis(const std::string& name) { return {Kind::Axis, unprimed(name)}; }

class Finder {
 public:
  explicit Finder(const Context& cx) : cx_(cx) {}

  std::vector<Mention> run() {
    for (const std::string& name : std::views::keys(cx_.predefined.bindings))
      defined_.insert({.name = name, .is_predefined = true});
    // A used file is parsed after its user, and mostly checked before it.
    for (const syntax::Module& module : std::views::reverse(cx_.modules())) walk(module.statements);
    for (const auto& [at, doubt] : doubts_) add_candidates(mentions_[at], doubt);
    for (Mention& mention : mentions_) drop_undefined(mention);
    return std::move(mentions_);
  }

  void operator()(const syntax::Axes& axes) {
    for (const syntax::AxisClause& clause : axes.clauses) {
      document(declare_axis(clause.axis));
      if (clause.size) note_size(*clause.size);
      for (const syntax::Name& name : clause.names) {
        if (clause.kind == syntax::AxisClause::Kind::Labels) {
          document(define(name, {Kind::Label, name.text}));
        } else {
          read_axis(name);
        }
      }
    }
  }

  void operator()(const syntax::Windows& windows) {
    for (const syntax::Window& window : windows.windows) {
      read(window);
      kernels_.insert(window.kernel.text);
    }
  }

  void operator()(const syntax::Declaration& declaration) {
    int real_axes = 0;
    for (const syntax::Entry& entry :
         declaration.axes ? std::span(declaration.axes->entries) : std::span<const syntax::Entry>()) {
      if (entry.kind == syntax::Entry::Kind::Rest) continue;
      Mention& axis = declare_axis(entry.axis);
      if (entry.kind == syntax::Entry::Kind::Axis) axis.occurrence.annotated = entry.axis.span;
      if (entry.value) note_size(*entry.value);
      real_axes += entry.kind == syntax::Entry::Kind::Virtual ? 0 : 1;
    }
    Occurrence& name = assign(declaration.name, declaration.axes ? Span() : declaration.name.span);
    name.is_key = declaration.value && loads_by_name(*declaration.value, real_axes == 2);
  }

  void operator()(const syntax::Assignment& assignment) {
    const bool loads = loads_by_name(assignment.value);
    each_place(assignment.target, [&](const syntax::Place& place) {
      (place.fields.empty() ? assign(place.name, place.span) : change(place.name)).is_key = loads;
    });
  }

  void operator()(const syntax::Update& update) {
    read(update.indices);
    Occurrence& target = change(update.target.name);
    if (has_form_of_collecting(update, scopes_.back().loops)) target.annotated = update.indices.span;
  }

  void operator()(const syntax::Definition& definition) {
    assign(definition.name, {}).kind = Kind::Function;
    if (is_in_prelude()) return;
    scopes_.push_back({.body = definition.body.span});
    for (const syntax::Name& axis : definition.axes) {
      scopes_.back().axis_parameters.insert(unprimed(axis.text));
      define(axis, {Kind::Axis, unprimed(axis.text), definition.body.span});
    }
    const auto take = [&](const syntax::Place& place) {
      Occurrence& parameter = bind(place.name).occurrence;
      parameter.is_parameter = true;
      parameter.annotated = place.span;
    };
    if (definition.left) each_place(*definition.left, take);
    each_place(definition.right, take);
    walk(definition.body.statements);
    scopes_.pop_back();
  }

  void operator()(const syntax::Loop& loop) {
    const bool was_assigned = scopes_.back().assigned.contains(loop.axis.text);
    const Referent axis = axis_referent(loop.axis.text);
    Mention& mention = bind(loop.axis);
    mention.candidates = {axis};
    if (!loop.size) mention.occurrence.annotated = loop.axis.span;
    defined_.insert(axis);
    loop_names_.insert(loop.axis.text);

    scopes_.back().loops.push_back(loop.axis.text);
    walk(loop.body.statements);
    if (loop.until) walk(loop.until->statements);
    scopes_.back().loops.pop_back();
    if (!was_assigned) scopes_.back().assigned.erase(loop.axis.text);
  }

  void operator()(const syntax::Conditional& conditional) {
    walk(conditional.condition.statements);
    const std::set<std::string> by_first = assigned_by(conditional.then);
    for (const std::string& name : assigned_by(conditional.otherwise)) {
      if (by_first.contains(name)) note_assigned(name);
    }
  }

  void operator()(const syntax::Assertion& assertion) {
    if (assertion.text) read(*assertion.text);
  }

  void operator()(const syntax::Use& use) { read(use.path); }

  void operator()(const syntax::Outputs& outputs) {
    for (const syntax::Place& place : outputs.places) read(place.name);
  }

  void operator()(const syntax::Save& save) {
    read(save.path);
    for (const syntax::Text& key : save.keys) read(key);
    for (const syntax::Place& place : save.places)
      read(place.name).occurrence.is_key = save.keys.empty() && has_keys(&save.path);
  }

  void operator()(const syntax::Broken& broken) {
    for (const syntax::Name& name : broken.names) {
      if (cx_.ledger.has(name.text)) {
        read_axis(name);
      } else {
        bind(name);
      }
    }
  }

  void operator()(const auto& /*has names only in its phrases*/) {}

 private:
  // What else a name may be, which only the whole program can tell.
  enum class Doubt {
    Label,       // the `f` of `Z[G=f]`
    Axis,        // the `a` of "h.{a}"
    Coordinate,  // the `t` of `X[t]`
    Size,        // the `Mw` of `⧉[Mw]`
  };

  struct OpenScope {
    Span body;
    std::set<std::string> assigned;  // on every path so far
    std::vector<std::string> newly_assigned;
    std::set<std::string> axis_parameters;
    std::vector<std::string> loops;
  };

  struct Doubted {
    Doubt doubt;
    std::vector<Referent> values;  // that the name could be there
  };

  [[nodiscard]] bool is_in_prelude() const { return statement_->span.file == cx_.reporter.prelude; }

  void walk(std::span<const syntax::Statement> statements) {
    const syntax::Statement* outer = statement_;
    for (const syntax::Statement& statement : statements) {
      statement_ = &statement;
      if (const auto* update = std::get_if<syntax::Update>(&statement.form)) note_indices(update->indices);
      syntax::for_each_phrase(statement, [&](const syntax::Phrase& phrase) {
        for (const syntax::Item& item : phrase.items) read(item);
      });
      std::visit(*this, statement.form);
    }
    statement_ = outer;
  }

  static void each_place(const syntax::Pattern& pattern,
                         const std::function<void(const syntax::Place&)>& visit) {
    if (!pattern.is_tuple()) visit(pattern.place);
    for (const syntax::Pattern& part : pattern.parts) each_place(part, visit);
  }

  // Walks the block, and takes back what it assigned.
  std::set<std::string> assigned_by(const syntax::Block& block) {
    const std::size_t before = scopes_.back().newly_assigned.size();
    walk(block.statements);
    OpenScope& scope = scopes_.back();
    std::set<std::string> names;
    for (; scope.newly_assigned.size() > before; scope.newly_assigned.pop_back())
      names.insert(scope.assigned.extract(scope.newly_assigned.back()));
    return names;
  }

  void note_assigned(const std::string& name) {
    if (scopes_.back().assigned.insert(name).second) scopes_.back().newly_assigned.push_back(name);
  }

  void note_size(const syntax::Phrase& size) {
    if (const syntax::Name* name = bare_name(size))
      std::ranges::copy(value_referents(name->text), std::back_inserter(sizes_[name->text]));
  }

  void note_indices(const syntax::Brackets& brackets) {
    for (const syntax::Entry& entry : brackets.entries) {
      if (entry.value && bare_name(*entry.value) != nullptr) indices_.insert(entry.value->span);
    }
  }

  // From the innermost scope out to the first that is sure to have it.
  [[nodiscard]] std::vector<Referent> value_referents(const std::string& name) const {
    std::vector<Referent> found;
    for (const OpenScope& scope : std::views::reverse(scopes_)) {
      found.push_back({Kind::Value, name, scope.body});
      if (scope.assigned.contains(name)) return found;
    }
    found.push_back({.name = name, .is_predefined = true});
    return found;
  }

  [[nodiscard]] Referent axis_referent(const std::string& name) const {
    for (const OpenScope& scope : std::views::reverse(scopes_)) {
      if (scope.axis_parameters.contains(unprimed(name))) return {Kind::Axis, unprimed(name), scope.body};
    }
    return program_axis(name);
  }

  Mention& add(const syntax::Name& name, std::vector<Referent> candidates) {
    return mentions_.emplace_back(Mention{{name.text, name.span}, name.span, std::move(candidates)});
  }

  void doubt_last(Doubt doubt) {
    doubts_.emplace_back(mentions_.size() - 1,
                         Doubted{doubt, value_referents(mentions_.back().occurrence.name)});
  }

  Mention& define(const syntax::Name& name, const Referent& referent) {
    Mention& mention = add(name, {referent});
    mention.bound = referent;
    mention.occurrence.defines = true;
    mention.occurrence.scope = referent.scope;
    mention.occurrence.statement = statement_->span;
    defined_.insert(referent);
    return mention;
  }

  Mention& document(Mention& mention) const {
    if (!statement_->comment) return mention;
    const syntax::Comment& comment = *statement_->comment;
    mention.occurrence.comment = comment.spelling + (comment.spelling.empty() ? "" : " ") + comment.text;
    return mention;
  }

  Mention& bind(const syntax::Name& name) {
    if (!is_in_prelude()) note_assigned(name.text);
    return define(name, {Kind::Value, name.text, scopes_.back().body, is_in_prelude()});
  }

  Occurrence& assign(const syntax::Name& name, Span annotated) {
    Occurrence& occurrence = document(bind(name)).occurrence;
    occurrence.annotated = annotated;
    return occurrence;
  }

  // An assignment to a part, which starts from the name's old value.
  Occurrence& change(const syntax::Name& name) {
    std::vector<Referent> old = value_referents(name.text);
    Mention& mention = document(bind(name));
    mention.candidates = std::move(old);
    return mention.occurrence;
  }

  // The checker tells whether it is the program's or a call's own, so it is bound to neither.
  Mention& declare_axis(const syntax::Name& name) {
    Mention& mention = define(name, axis_referent(name.text));
    mention.bound.reset();
    return mention;
  }

  void read_axis(const syntax::Name& name) { add(name, {axis_referent(name.text)}); }

  Mention& read(const syntax::Name& name) {
    Mention& mention = add(name, value_referents(name.text));
    if (indices_.contains(name.span)) doubt_last(Doubt::Label);
    return mention;
  }

  void read(const syntax::Text& text) {
    for (const syntax::Text::Piece& piece : text.pieces) {
      if (!piece.is_name) continue;
      Mention& mention = read(syntax::Name{piece.text, piece.span});
      mention.occurrence.span = {piece.span.file, piece.span.begin + 1, piece.span.end - 1};
      if (const Referent axis = axis_referent(piece.text); axis.scope.valid()) {
        mention.candidates.push_back(axis);
      } else {
        doubt_last(Doubt::Axis);
      }
    }
  }

  void read(const syntax::Window& window) {
    for (const syntax::Name* axis : {&window.source, &window.position, &window.kernel}) read_axis(*axis);
  }

  void read(const syntax::Brackets& brackets, Doubt of_bare_axis = Doubt::Coordinate) {
    using enum syntax::Entry::Kind;
    for (const syntax::Entry& entry : brackets.entries) {
      if (entry.kind == Axis || entry.kind == Bound || entry.kind == Virtual) read_axis(entry.axis);
      if (entry.kind == Axis) doubt_last(of_bare_axis);
      if (entry.kind == Bound) note_size(*entry.value);
      for (const syntax::Name& axis : entry.from) read_axis(axis);
      for (const syntax::Name& axis : entry.to) read_axis(axis);
      if (entry.window) read(*entry.window);
    }
  }

  void read(const syntax::Item& item) {
    const auto* glyph = std::get_if<syntax::Glyph>(&item.atom);
    if (const auto* name =
            glyph != nullptr ? std::get_if<syntax::Name>(&glyph->g) : std::get_if<syntax::Name>(&item.atom)) {
      read(*name);
    } else if (const auto* text = std::get_if<syntax::Text>(&item.atom)) {
      read(*text);
    } else if (const auto* derivative = std::get_if<syntax::Derivative>(&item.atom)) {
      each_place(derivative->target, [&](const syntax::Place& place) { read(place.name); });
    } else if (const auto* block = std::get_if<syntax::Block>(&item.atom)) {
      scopes_.push_back({.body = block->span, .assigned = {"⍺", "⍵"}});
      walk(block->statements);
      scopes_.pop_back();
    }
    const bool is_window = glyph != nullptr && glyph->f == Primitive::Window;
    for (const syntax::Suffix& suffix : item.suffixes) {
      note_indices(suffix.brackets);
      read(suffix.brackets, is_window ? Doubt::Size : Doubt::Coordinate);
    }
  }

  void add_candidates(Mention& mention, const Doubted& doubted) {
    const std::string& name = mention.occurrence.name;
    std::vector<Referent>& candidates = mention.candidates;
    switch (doubted.doubt) {
      case Doubt::Label: candidates.insert(candidates.begin(), {Kind::Label, name}); break;
      case Doubt::Axis: candidates.push_back(program_axis(name)); break;
      case Doubt::Coordinate:
        if (loop_names_.contains(name)) std::ranges::copy(doubted.values, std::back_inserter(candidates));
        break;
      case Doubt::Size:
        mention.is_settled =
            !kernels_.contains(name) && sizes_.contains(name) && !candidates[0].scope.valid();
        if (mention.is_settled) candidates = sizes_[name];
        break;
    }
  }

  // Naming an axis is enough to make one. A name that nothing defines is left for a user of the file to
  // assign.
  void drop_undefined(Mention& mention) const {
    const std::string& name = mention.occurrence.name;
    const Referent first = mention.candidates.front();
    std::erase_if(mention.candidates, [&](const Referent& candidate) {
      const bool is_axis = candidate.kind == Kind::Axis && (candidate == first || cx_.ledger.has(name));
      return !is_axis && !defined_.contains(candidate);
    });
    const bool is_argument = name == "⍺" || name == "⍵";
    if (mention.candidates.empty()) mention.candidates = {is_argument ? first : Referent{Kind::Value, name}};
  }

  const Context& cx_;
  const syntax::Statement* statement_ = nullptr;
  std::vector<OpenScope> scopes_{1};  // the top level first
  std::vector<Mention> mentions_;
  std::vector<std::pair<std::size_t, Doubted>> doubts_;
  std::set<Referent> defined_;
  std::set<Span> indices_;  // names that are the whole of an index
  std::set<std::string> loop_names_;
  std::set<std::string> kernels_;                       // of `window` statements
  std::map<std::string, std::vector<Referent>> sizes_;  // the values that give an axis its size by name
};

}  // namespace

std::vector<Mention> find_mentions(const Context& cx) { return Finder(cx).run(); }

}  // namespace rosetta::check
