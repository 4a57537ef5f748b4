#include "faces/math/adjoint/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/unicode.h"
#include "faces/math/context.h"
#include "lexer/primitives.h"

namespace rosetta::math::adjoint {
namespace {

using Role = Variable::Role;

std::size_t comment_start(std::string_view line) { return std::min(line.find("⍝"), line.find('#')); }

std::string_view trimmed(std::string_view text) { return text.substr(0, text.find_last_not_of(" \t\r") + 1); }

// The mark goes on the first letter, as in Z̃.
std::string with_tilde(const std::string& name) {
  const std::u32string letters = unicode::decode(name);
  const std::size_t first = name.starts_with("δ") && letters.size() > 1 ? 2 : 1;
  if (look_of(name).stem.size() > 2) return name + "_all";
  return unicode::nfc(unicode::encode(letters.substr(0, first) + U'\u0303' + letters.substr(first)));
}

std::string without_primes(std::string name) {
  constexpr std::string_view kPrime = "′";
  for (std::size_t at = name.find(kPrime); at != std::string::npos; at = name.find(kPrime))
    name.erase(at, kPrime.size());
  return name;
}

}  // namespace

Listing::Listing(Draft& draft)
    : draft_(draft),
      record_(draft.record),
      text_(draft, [this](const Variable* variable) { return name(variable); }),
      taken_(draft.source_names) {
  for (const record::LedgerEntry& entry : record_.ledger) {
    taken_.insert(record_.axes[entry.axis].name);
    taken_.insert(record_.axes[entry.axis].labels.begin(), record_.axes[entry.axis].labels.end());
  }
  for (const record::Symbol& symbol : record_.symbols) {
    if (symbol.role == record::Role::Function) taken_.insert(symbol.name);
  }
  for (const PrimitiveRow& row : primitives()) taken_.emplace(row.glyph);
  taken_.insert({"mean", "softmax", "sigmoid"});
}

void Listing::need(Variable* variable) {
  if (needed_.insert(variable).second) waiting_.push_back(variable);
}

void Listing::need(Unit* unit) {
  if (unit == nullptr || std::exchange(unit->expanded, true)) return;
  inlines_files_ = inlines_files_ || unit->span.file != record_.file;
  unit->value.each([&](const Term* leaf) { need(leaf); });
  for (Step* effect : unit->effects) need(*effect);
}

void Listing::need(const Term* term) {
  if (term == nullptr) return;
  if (Variable* variable = term->variable) {
    need(variable);
    if (variable->in_source && (term->stale || variable->access.empty())) copied_.insert(variable);
  }
  for (const Term* operand : term->operands) need(operand);
}

void Listing::need(Step& step) {
  if (std::exchange(step.needed, true)) return;
  need(step.value);
  for (const Term* index : step.indices) need(index);
  if (step.base != nullptr) {
    need(step.base);
    if (step.base->in_source && step.base->access.empty()) copied_.insert(step.base);
  }
  need(step.unit);
}

void Listing::finish_needs() {
  while (!waiting_.empty()) {
    Variable* variable = waiting_.back();
    waiting_.pop_back();
    if (variable->in_source) continue;
    if (variable->step != nullptr) need(*variable->step);
    for (Variable* earlier : variable->made_from) need(earlier);
    // δu means little to a reader who is not shown u.
    if (variable->primal != nullptr) need(variable->primal);
  }
}

void Listing::call(const Variable* variable, const std::string& name) { names_[variable->storage] = name; }

std::string Listing::fresh(std::string stem) {
  constexpr std::u32string_view kDigits = U"₀₁₂₃₄₅₆₇₈₉";
  if (stem != "u" && taken_.insert(stem).second) return stem;
  stem = without_primes(stem);
  for (;;) {
    std::string name = stem;
    for (const char digit : std::to_string(++numbered_[stem])) name += unicode::encode(kDigits[digit - '0']);
    if (taken_.insert(name).second) return name;
  }
}

// What the names of a variable's adjoint and tape are made from.
std::string Listing::stem(const Variable* variable) {
  return variable->in_source && !copied_.contains(variable) ? variable->stem : name(variable);
}

std::string Listing::name(const Variable* variable) {
  finish_needs();
  if (variable->role == Role::Counter) return draft_.axes[variable->block->axis].name;
  if (variable->in_source && !copied_.contains(variable) && !variable->access.empty())
    return variable->access;
  if (variable->storage != nullptr) variable = variable->storage;
  if (const auto known = names_.find(variable); known != names_.end()) return known->second;

  std::string wanted = variable->stem.empty() ? "u" : variable->stem;
  const Variable* primal = variable->primal;
  if (variable->role == Role::Adjoint) wanted = "δ" + stem(primal);
  if (variable->role == Role::CarriedAdjoint) wanted = "δ" + without_primes(stem(primal)) + "_next";
  if (variable->role == Role::Tape) {
    const auto& carries = primal->block->carries;
    const bool on_entry = std::ranges::find(carries, primal, &Carry::inner) != carries.end();
    wanted = on_entry ? without_primes(stem(primal)) + "_prev" : with_tilde(stem(primal));
  }
  const bool primed_inside = wanted.find("′") != std::string::npos && !wanted.ends_with("′");
  return names_[variable] = fresh(primed_inside ? without_primes(wanted) : wanted);
}

std::string Listing::pattern(const Tree<Variable*>& variables) {
  if (variables.parts.empty()) return name(variables.leaf);
  std::vector<std::string> parts;
  for (const Tree<Variable*>& part : variables.parts) parts.push_back(pattern(part));
  return fmt::format("({})", fmt::join(parts, " "));
}

std::string Listing::write() {
  finish_needs();
  write(draft_.top, 0);
  copy_comments(record_.file, static_cast<std::uint32_t>(record_.sources.at(record_.file).size()), 0);
  return std::move(out_);
}

void Listing::write(const Block& block, int depth) {
  for (const Step& step : block.steps) {
    if (step.kind == Step::Kind::Source) write_source(step, depth);
    if (step.kind == Step::Kind::Loop) write_loop(step, depth);
    if (!step.needed) continue;
    // The comments above a statement stay above the steps that it has become.
    if (step.unit != nullptr) copy_comments(step.unit->span.file, step.unit->span.begin, depth);
    if (step.kind == Step::Kind::Setting) {
      line(depth, std::string(record_.text(record_[step.statement].span)));
      continue;
    }
    declare_axes(step.value, depth);
    if (step.kind == Step::Kind::Show) {
      line(depth, "(" + text_.expression(step.value) + ")");
    } else if (step.kind == Step::Kind::Collect) {
      line(depth, fmt::format("{}[{}] ← {}", name(step.target), draft_.axes[block.axis].name,
                              text_.expression(step.value)));
    } else {
      write_assignment(step, depth);
    }
  }
}

void Listing::write_assignment(const Step& step, int depth) {
  const std::string value = text_.expression(step.value);
  const std::string target = name(step.target);
  const bool first =
      declared_.insert(step.target->storage != nullptr ? step.target->storage : step.target).second;
  if (step.base != nullptr) {
    if (name(step.base) != target) line(depth, target + " ← " + name(step.base));
    line(depth, fmt::format("{}{} ← {}", target, text_.indices(step.axes, step.indices), value));
  } else if (value != target) {
    const std::string type = step.declares && first ? " : " + text_.type(step.target->type) : "";
    line(depth,
         fmt::format("{}{}{} ← {}", step.kind == Step::Kind::Input ? "input " : "", target, type, value));
  }
}

void Listing::write_loop(const Step& step, int depth) {
  const Block& loop = *step.loop;
  const std::size_t before = out_.size();
  if (!step.statement.valid()) {
    line(depth, fmt::format("for {} {{", draft_.axes[loop.axis].name));
    if (!sized_.contains(loop.axis) && !draft_.axes[loop.axis].name.ends_with("′")) {
      out_.insert(out_.size() - 3, fmt::format(" = {}", draft_.axes.size(loop.axis)));
    }
    const std::size_t opened = out_.size();
    write(loop, depth + 1);
    out_.size() == opened ? out_.resize(before) : line(depth, "}");
    return;
  }
  const Span span = record_[step.statement].span;
  sized_.insert(loop.axis);
  if (span.file != record_.file && !inlines_files_) {
    write(loop, depth + 1);
    return;
  }
  const std::string_view text = record_.text(span);
  copy_comments(span.file, span.begin, depth);
  line(depth, std::string(text.substr(0, text.find('{') + 1)));
  copied_to_[span.file] = span.begin + static_cast<std::uint32_t>(text.find('{') + 1);
  write(loop, depth + 1);
  copy_comments(span.file, span.end - 1, depth + 1);
  line(depth, "}");
  copied_to_[span.file] = span.end;
}

void Listing::write_source(const Step& step, int depth) {
  if (step.statement.valid()) {
    const record::Statement& statement = record_[step.statement];
    const Span span = statement.span;
    const bool is_use =
        statement.kind == record::Statement::Kind::Setting && record_.text(span).starts_with("use");
    if (span.file == record_.file || inlines_files_) {
      copy_comments(span.file, span.begin, depth);
      const std::string text = is_use && inlines_files_ ? "" : rewritten(step, depth);
      const std::string_view after = std::string_view(record_.sources.at(span.file)).substr(span.end);
      const std::string_view rest = after.substr(0, after.find_first_of("\r\n"));
      const bool commented = comment_start(rest) == rest.find_first_not_of(" \t") && !trimmed(rest).empty();
      if (!text.empty()) line(depth, text + std::string(commented ? trimmed(rest) : ""));
      copied_to_[span.file] = span.end + static_cast<std::uint32_t>(commented ? rest.size() : 0);
    }
    const auto first =
        std::ranges::lower_bound(record_.tokens, Span{span.file, span.begin, 0}, {}, &record::Token::span);
    for (auto token = first;
         token != record_.tokens.end() && token->span.file == span.file && token->span.end <= span.end;
         ++token) {
      if (statement.kind == record::Statement::Kind::Setting) sized_.insert(record_[token->symbol].axis);
    }
    const auto note = [&](const record::Expr& expr) { sized_ = sized_ | AxisSet(expr.value.axes); };
    each_expr(record_, statement.target, note);
    each_expr(record_, statement.value, note);
  }
  for (const Holding& holding : step.holdings) {
    bool copied = false;
    holding.variables.each([&](const Variable* variable) { copied = copied || copied_.contains(variable); });
    if (copied) line(depth, pattern(holding.variables) + " ← " + holding.access);
  }
}

// The statement as it was written but for its ∇s, or else with its whole right side from the draft. Empty if
// nothing is left of it but δW ← δW.
std::string Listing::rewritten(const Step& step, int depth) {
  const record::Statement& statement = record_[step.statement];
  std::string text(record_.text(statement.span));
  if (!statement.value.valid()) return text;
  const std::size_t start = record_[statement.value].span.begin - statement.span.begin;
  if (step.unit->expanded) {
    step.unit->value.each([&](const Term* leaf) { declare_axes(leaf, depth); });
    const std::string value = text_.expression(step.unit->value);
    if (!statement.target.valid()) return "(" + value + ")";
    const std::size_t glyph = text.rfind("←", start);
    return text.substr(0, glyph != std::string::npos ? glyph : text.rfind("<-", start)) + "← " + value;
  }
  std::vector<Unit*> gradients = step.unit->gradients;
  std::ranges::sort(gradients, std::greater(), &Unit::span);
  for (const Unit* gradient : gradients) {
    if (!gradient->expanded) continue;
    const std::string value = text_.expression(gradient->value);
    const bool whole_right_side = gradient->span == record_[statement.value].span;
    if (whole_right_side && statement.kind == record::Statement::Kind::Assign &&
        record_.text(record_[statement.target].span) == value) {
      return {};
    }
    const std::size_t at = gradient->span.begin - statement.span.begin;
    const bool touches = at > 0 && std::string_view(" ([").find(text[at - 1]) == std::string_view::npos;
    text.replace(at, gradient->span.end - gradient->span.begin, (touches ? " " : "") + value);
  }
  return text;
}

// The source may have sized an axis in the very expression that has been replaced.
void Listing::declare_axes(const Term* term, int depth) {
  for (const Term* operand : term->operands) declare_axes(operand, depth);
  for (const AxisId id : (term->axes() | AxisSet(term->form.axes)) - sized_) {
    const Axis& axis = draft_.axes[id];
    sized_.insert(id);
    if (axis.size && axis.name != "_" && !axis.name.ends_with("′"))
      line(depth, fmt::format("axis {} = {}", axis.name, *axis.size));
  }
}

// The comments and blank lines between the last statement and `end`.
void Listing::copy_comments(FileId file, std::uint32_t end, int depth) {
  std::uint32_t& begin = copied_to_[file];
  if (end <= begin) return;
  std::string_view gap = record_.text({file, begin, end});
  for (bool own_line = begin == 0; !gap.empty(); own_line = true) {
    const std::size_t length = std::min(gap.find_first_of("\r\n"), gap.size());
    const std::string_view text = gap.substr(0, length);
    if (comment_start(text) != std::string_view::npos) {
      line(depth, std::string(trimmed(text.substr(comment_start(text)))));
    } else if (own_line && length < gap.size() && trimmed(text).empty()) {
      out_ += '\n';
    }
    gap.remove_prefix(std::min(length + (gap.substr(length).starts_with("\r\n") ? 2 : 1), gap.size()));
  }
  begin = end;
}

void Listing::line(int depth, const std::string& text) { out_ += std::string(2 * depth, ' ') + text + '\n'; }

}  // namespace rosetta::math::adjoint
