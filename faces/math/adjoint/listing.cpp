#include "faces/math/adjoint/listing.h"

#include <algorithm>
#include <map>
#include <set>

namespace rosetta::math::adjoint {
namespace {

using record::Statement;
using Step = Outline::Step;

std::size_t comment_start(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    quoted ^= line[at] == '"';
    if (!quoted && (line[at] == '#' || line.substr(at).starts_with("⍝"))) return at;
  }
  return std::string_view::npos;
}

std::string_view trimmed(std::string_view text) { return text.substr(0, text.find_last_not_of(" \t\r") + 1); }

// Where the first brace of the text closes, given that only comments and separators come before it.
std::size_t closing_brace(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    if (line.find('}') < comment_start(line)) return at + line.find('}');
    at += line.size() + 1;
  }
  return text.size();
}

// Without the comments and spaces that end it.
std::string_view code_of(std::string_view text) {
  while (true) {
    const std::size_t start = text.rfind('\n') + 1;
    const std::string_view line = trimmed(text.substr(start, comment_start(text.substr(start))));
    if (!line.empty() || start == 0) return text.substr(0, start + line.size());
    text = text.substr(0, start - 1);
  }
}

// A statement's text, some of whose spans are replaced.
std::string with_replaced(std::string text, Span whole,
                          std::map<Span, std::string, std::greater<>> replacements) {
  for (const auto& [span, with] : replacements) {
    const std::size_t at = span.begin - whole.begin;
    const bool touches = at > 0 && std::string_view(" ([").find(text[at - 1]) == std::string_view::npos;
    text.replace(at, span.end - span.begin, (touches ? " " : "") + with);
  }
  return text;
}

bool is_declaration(const Statement& statement) {
  return statement.kind == Statement::Kind::Declare || statement.kind == Statement::Kind::State;
}

class Listing {
 public:
  Listing(const Derivation& derivation, const Outline& outline, Script& script, Equations& equations)
      : derivation_(derivation),
        record_(derivation.record),
        outline_(outline),
        script_(script),
        equations_(equations),
        text_(derivation, script) {}

  void write() {
    find_known_conditions();
    for (Outline::Time time = 0; time < outline_.steps().size(); ++time) {
      script_.file = outline_.steps()[time].statement->span.file;
      open_known_conditions(time);
      write_step(time);
      equations_.collect();
    }
    script_.file = record_.file;
    copy_comments(record_.file, static_cast<std::uint32_t>(record_.sources.at(record_.file).size()));
  }

 private:
  void write_step(Outline::Time time) {
    const Step& step = outline_.steps()[time];
    const Span span = step.statement->span;
    if (known_ends_.contains(time)) return close_known_condition(span);
    const bool starts =
        step.kind == Step::Kind::Statement || step.kind == Step::Kind::Open || step.kind == Step::Kind::If;
    copy_comments(span.file, starts ? span.begin : next_brace(span));
    switch (step.kind) {
      case Step::Kind::Statement: return write_statement(time);
      case Step::Kind::Open: return open_loop(time);
      case Step::Kind::Until: until_ = with_value(time, {span.file, next_brace(span), span.end}); return;
      case Step::Kind::Close: return close_loop(time);
      case Step::Kind::If: return open_if(time);
      case Step::Kind::Else: return open_else(*step.statement);
      case Step::Kind::EndIf: return close_if(step);
    }
  }

  // The end of the block that has been written, or of the statement if none is left.
  std::uint32_t next_brace(Span statement) {
    const std::uint32_t from = std::min(copied_to_[statement.file], statement.end);
    return from +
           static_cast<std::uint32_t>(closing_brace(record_.text({statement.file, from, statement.end})));
  }

  // An `if` that is known at compile time comes after the statements of its chosen block. The rest of its
  // text goes around them as it is.
  void find_known_conditions() {
    const std::vector<Step>& steps = outline_.steps();
    for (Outline::Time end = 0; end < steps.size(); ++end) {
      const Span span = steps[end].statement->span;
      if (steps[end].statement->kind != Statement::Kind::Setting) continue;
      Outline::Time first = end;
      for (Outline::Time time = end; time-- > 0;) {
        const Span inner = steps[time].statement->span;
        if (encloses(span, inner)) first = time;
        if (first != time && inner.file == span.file) break;
      }
      if (first == end) continue;
      known_starts_[first].insert(known_starts_[first].begin(), span);
      known_ends_.insert(end);
    }
  }

  void open_known_conditions(Outline::Time time) {
    if (!known_starts_.contains(time)) return;
    std::vector<Span> nested = known_starts_.at(time);
    nested.push_back(outline_.steps()[time].statement->span);
    for (std::size_t at = 0; at + 1 < nested.size(); ++at) {
      const Span span = nested[at];
      copy_comments(span.file, span.begin);
      const std::string header(code_of(record_.text({span.file, span.begin, nested[at + 1].begin})));
      copied_to_[span.file] = span.begin + static_cast<std::uint32_t>(header.size());
      script_.add(header + (header.ends_with("else") ? " {" : ""), false);
      ++script_.depth;
    }
  }

  void close_known_condition(Span span) {
    const std::uint32_t brace = next_brace(span);
    copy_comments(span.file, brace);
    --script_.depth;
    script_.add(brace == span.end ? "}" : std::string(record_.text({span.file, brace, span.end})), false);
    copied_to_[span.file] = span.end;
  }

  void open_if(Outline::Time time) {
    const Statement& statement = *outline_.steps()[time].statement;
    Span header = statement.span;
    const std::uint32_t after = record_[statement.value].span.end;
    header.end =
        after + static_cast<std::uint32_t>(record_.text({header.file, after, header.end}).find('{')) + 1;
    const std::string text = with_value(time, header);
    script_.axes.pass(statement, true);
    copied_to_[header.file] = header.end;
    if_headers_.push_back(script_.add(text, text != record_.text(header)));
    equations_.open_block(statement.region, if_headers_.back());
  }

  void open_else(const Statement& statement) {
    copied_to_[statement.span.file] = next_brace(statement.span) + 1;
    equations_.close_block();
    if (!statement.otherwise.empty()) script_.add("} else {", false);
    equations_.open_block(statement.otherwise_region, if_headers_.back());
  }

  void close_if(const Step& step) {
    const Statement& statement = *step.statement;
    equations_.close_block();
    if_headers_.pop_back();
    for (const auto* block : {&statement.body, &statement.otherwise}) {
      for (const SymbolId name : assigned_in(record_, *block)) script_.release(record_[name].name);
    }
    hold(step, script_.add("}" + pass_end(statement.span), false));
  }

  void close_loop(Outline::Time time) {
    const Step& step = outline_.steps()[time];
    equations_.close(time);
    if (step.open.size() == 1) script_.axes.counting.clear();
    hold(step,
         script_.add((step.statement->value.valid() ? until_ : "}") + pass_end(step.statement->span), false));
    equations_.note_count(time);
    for (const SymbolId name : step.statement->carried) fitted_.erase(fitted_.find(name));
  }

  // Writes what the step needs before it, and says whether its value must be written from the graph.
  bool prepare(Outline::Time time) {
    const Step::Expansion expansion = outline_.steps()[time].expansion;
    const std::size_t lines = script_.lines.size();
    equations_.prepare(time);
    return expansion == Step::Expansion::Needed ||
           (expansion == Step::Expansion::ForNames && script_.lines.size() > lines);
  }

  // The part of a statement that holds its condition.
  std::string with_value(Outline::Time time, Span part) {
    const Step& step = outline_.steps()[time];
    if (!prepare(time)) return spliced(step, part);
    const record::Expr& value = record_[step.statement->value];
    return with_replaced(std::string(record_.text(part)), part,
                         {{value.span, text_.for_source(value.value)}});
  }

  void open_loop(Outline::Time time) {
    const Step& step = outline_.steps()[time];
    const Span span = step.statement->span;
    const std::string_view text = record_.text(span);
    const std::size_t length = text.find('{') + 1;
    const Script::Place header = script_.add(std::string(text.substr(0, length)), false);
    copied_to_[span.file] = span.begin + static_cast<std::uint32_t>(length);
    script_.axes.pass(*step.statement, true);
    if (step.statement->value.valid() && is_counted(derivation_.graph().axes, step.statement->axis))
      script_.axes.counting = record_.axes[step.statement->axis].name;
    ++script_.depth;
    fitted_.insert(step.statement->carried.begin(), step.statement->carried.end());

    Outline::Time end = time + 1;
    while (outline_.steps()[end].statement != step.statement ||
           outline_.steps()[end].kind != Step::Kind::Close)
      ++end;
    for (const Provenance::Binding* exit : outline_.steps()[end].bindings) script_.release(exit->name);
    hold(step, header);
    equations_.open(header, end);
  }

  void write_statement(Outline::Time time) {
    const Step& step = outline_.steps()[time];
    const Statement& statement = *step.statement;
    const Span span = statement.span;
    const std::string text = statement.kind == Statement::Kind::Assert ? with_value(time, span)
                             : prepare(time)                           ? expanded(time)
                                                                       : spliced(step, span);
    const bool is_kept = text == record_.text(span);
    script_.axes.pass(statement, is_kept);

    const std::string comment = pass_end(span);
    const Script::Place place = script_.add(text + comment, !is_kept);
    if (text.empty() && comment.empty()) place->file = {};
    script_.axes.pass(statement, true);

    place->is_use = statement.kind == Statement::Kind::Setting && text.starts_with("use");
    if (statement.kind == Statement::Kind::Define) script_.release(record_[statement.symbol].name);
    if (is_declaration(statement)) fitted_.insert(record_[statement.target].symbol);
    hold(step, place);
  }

  void hold(const Step& step, Script::Place since) {
    const auto to_images = [&](const auto& again, record::Value& value) -> void {
      if (!value.is_tuple()) value.node = derivation_(value.node);
      std::erase_if(value.virtual_axes, [&](AxisId axis) { return derivation_.is_padded(axis); });
      for (record::Value& part : value.parts) again(again, part);
    };
    for (const Provenance::Binding* binding : step.bindings) {
      Provenance::Named held{binding->name, binding->value};
      to_images(to_images, held.value);
      script_.hold(held, since, true);
    }
  }

  // Empty if nothing is left of it but δW ← δW.
  std::string spliced(const Step& step, Span part) {
    const Statement& statement = *step.statement;
    std::map<Span, std::string, std::greater<>> replacements;
    for (const Provenance::Derivative* derivative : step.spliced) {
      const std::string& value = replacements[derivative->span] = text_.for_source(derivative->result);
      if (statement.kind == Statement::Kind::Assign && derivative->span == record_[statement.value].span &&
          value == record_.text(record_[statement.target].span)) {
        return {};
      }
    }
    return with_replaced(std::string(record_.text(part)), part, replacements);
  }

  // Empty for a bare expression, which is printed among its effects.
  std::string expanded(Outline::Time time) {
    const Statement& statement = *outline_.steps()[time].statement;
    if (!statement.target.valid()) return {};
    const record::Expr& target = record_[statement.target];
    const record::Expr& value = record_[statement.value];
    std::string text(record_.text({statement.span.file, statement.span.begin, value.span.begin}));
    text.resize(text.rfind("←") != std::string::npos ? text.rfind("←") : text.rfind("<-"));
    std::map<Span, std::string, std::greater<>> replacements;
    for (const record::Expr* index : outline_.indices(time))
      replacements[index->span] = text_.for_source(index->value, true);
    text = with_replaced(text, statement.span, replacements);

    const bool is_name = statement.kind == Statement::Kind::Assign && target.kind == record::Kind::Name;
    bool is_fitted = is_declaration(statement) || target.kind == record::Kind::Index ||
                     target.kind == record::Kind::Field || (is_name && fitted_.contains(target.symbol));
    if (!is_fitted && is_name && !value.value.is_tuple() &&
        script_.naming.assignments(record_[target.symbol].name) == 1 &&
        !script_.axes.has_unnamed(value.value.axes) && derivation_.newly_named(value.value.axes).empty()) {
      const Piece piece = text_.of(derivation_(value.value.node));
      return text + (MText::has_type(piece, value.value) ? "" : ": " + script_.axes.type(value.value) + " ") +
             "← " + piece.text;
    }
    return text + "← " + text_.for_source(value.value, is_fitted);
  }

  // Goes past the statement, and gives the comment that ends its line.
  std::string pass_end(Span span) {
    const std::string_view after = std::string_view(record_.sources.at(span.file)).substr(span.end);
    const std::string_view rest = after.substr(0, after.find_first_of("\r\n"));
    const bool commented = comment_start(rest) == rest.find_first_not_of(" \t") && !trimmed(rest).empty();
    copied_to_[span.file] = span.end + static_cast<std::uint32_t>(commented ? rest.size() : 0);
    return std::string(commented ? trimmed(rest) : "");
  }

  // The comments and blank lines between the last statement and `end`.
  void copy_comments(FileId file, std::uint32_t end) {
    std::uint32_t& begin = copied_to_[file];
    if (end <= begin) return;
    std::string_view gap = record_.text({file, begin, end});
    for (bool own_line = begin == 0; !gap.empty(); own_line = true) {
      const std::size_t length = std::min(gap.find_first_of("\r\n"), gap.size());
      const std::string_view text = gap.substr(0, length);
      if (comment_start(text) != std::string_view::npos) {
        script_.add(std::string(trimmed(text.substr(comment_start(text)))), false);
      } else if (own_line && length < gap.size() && trimmed(text).empty()) {
        script_.add("", false)->depth = 0;
      }
      gap.remove_prefix(std::min(length + (gap.substr(length).starts_with("\r\n") ? 2 : 1), gap.size()));
    }
    begin = end;
  }

  const Derivation& derivation_;
  const record::Record& record_;
  const Outline& outline_;
  Script& script_;
  Equations& equations_;
  MText text_;
  std::map<FileId, std::uint32_t> copied_to_;
  std::map<Outline::Time, std::vector<Span>> known_starts_;  // outermost first
  std::set<Outline::Time> known_ends_;
  std::vector<Script::Place> if_headers_;
  std::string until_;               // the line that is about to end a loop
  std::multiset<SymbolId> fitted_;  // the names that are declared, or that an open loop carries
};

}  // namespace

void write_listing(const Derivation& derivation, const Outline& outline, Script& script,
                   Equations& equations) {
  Listing(derivation, outline, script, equations).write();
}

}  // namespace rosetta::math::adjoint
