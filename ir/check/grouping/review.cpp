#include "ir/check/grouping/review.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ir/check/grouping/message.h"
#include "ir/check/index/index.h"
#include "parser/walk.h"

namespace rosetta::grouping {

void Review::read(check::Scope& scope, const syntax::Statement& statement) {
  const Roles roles(scope, collects_);
  read_blocks_ahead(roles, statement);
  if (ahead_.contains(statement.span)) withdraw(statement.span);
  judge(roles, statement);
  if (collects_ || !refusals_.contains(statement.span)) return;

  // The one error shows the functions within it rewritten too.
  const Span whole = shown(statement.span);
  for (auto inner = ahead_.lower_bound({whole.file, whole.begin, whole.begin});
       inner != ahead_.end() && inner->file == whole.file && inner->begin < whole.end;) {
    inner = shown(*inner) == whole ? ahead_.erase(inner) : std::next(inner);
  }
  throw Error(error_for(statement.span));
}

void Review::judge(const Roles& roles, const syntax::Statement& statement) {
  if (refusals_.contains(statement.span)) return;
  std::vector<std::pair<Span, Chain>> chains;
  std::optional<Refusal> refusal;
  bool has_refused_star = false;
  syntax::for_each_phrase(statement, [&](const syntax::Phrase& phrase) {
    std::optional<check::Reading> reading = phrase.items.size() > 1 ? roles.read(phrase) : std::nullopt;
    if (!reading) return;
    const Chain& chain = chains.emplace_back(phrase.span, std::move(*reading)).second;
    const std::optional<Breach> breach = chain.first_breach();
    if (!breach) return;
    const bool is_first_star = breach->rule == Rule::Power && !std::exchange(has_refused_star, true);
    if (!refusal || is_first_star) refusal = {.breach = *breach, .in_phrase = phrase.span};
  });
  if (!refusal) return;
  const bool hides_pow = roles.hides_pow();
  for (auto& [span, chain] : chains) {
    refusal->phrases.push_back(span);
    phrases_.insert_or_assign(span, RefusedPhrase{std::move(chain), has_refused_star, hides_pow});
  }
  refusals_[statement.span] = std::move(*refusal);
}

void Review::read_blocks_ahead(const Roles& roles, const syntax::Statement& statement) {
  const auto read_function = [&](const syntax::Block& body, Roles inner) {
    if (body.statements.size() == 1) enclosing_[body.statements[0].span] = statement.span;
    read_ahead(std::move(inner), body);
  };
  if (const auto* definition = std::get_if<syntax::Definition>(&statement.form)) {
    Roles inner = roles.ahead();
    inner.note_assignments(statement);
    if (definition->left) inner.note_values(*definition->left);
    inner.note_values(definition->right);
    read_function(definition->body, std::move(inner));
  } else if (const auto* loop = std::get_if<syntax::Loop>(&statement.form)) {
    Roles inner = roles.ahead();
    inner.note_value(loop->axis);
    read_ahead(inner, loop->body);
    inner.note_assignments(statement);
    if (loop->until) read_ahead(std::move(inner), *loop->until);
  } else if (const auto* choice = std::get_if<syntax::Conditional>(&statement.form)) {
    for (const syntax::Block* block : {&choice->condition, &choice->then, &choice->otherwise}) {
      if (!block->statements.empty()) read_ahead(roles.ahead(), *block);
    }
  }
  syntax::for_each_phrase(statement, [&](const syntax::Phrase& phrase) {
    for (const syntax::Item& item : phrase.items) {
      if (const auto* block = std::get_if<syntax::Block>(&item.atom)) read_function(*block, roles.ahead());
    }
  });
}

void Review::read_ahead(Roles roles, const syntax::Block& block) {
  if (!blocks_.insert(block.span).second) return;
  for (const syntax::Statement& statement : block.statements) {
    read_blocks_ahead(roles, statement);
    judge(roles, statement);
    if (refusals_.contains(statement.span)) ahead_.insert(statement.span);
    roles.note_assignments(statement);
  }
}

void Review::withdraw(Span statement) {
  for (const Span phrase : refusals_.at(statement).phrases) phrases_.erase(phrase);
  refusals_.erase(statement);
  ahead_.erase(statement);
}

std::vector<Rewritten> Review::rewritings() const {
  const auto attempt = [&](Span statement, Rewriting rewriting) -> std::optional<std::string> {
    try {
      return rewritten(statement, rewriting);
    } catch (const NoRewriting&) {
      return std::nullopt;
    }
  };
  std::set<Span> statements;
  for (const Span statement : std::views::keys(refusals_)) statements.insert(shown(statement));
  std::vector<Rewritten> found;
  found.reserve(statements.size());
  for (const Span statement : statements)
    found.push_back({statement, attempt(statement, Rewriting::Keep), attempt(statement, Rewriting::School)});
  return found;
}

std::vector<Diagnostic> Review::finish() {
  std::vector<Diagnostic> errors;
  std::set<Span> reported;
  for (const Span statement : ahead_) {
    if (reported.insert(shown(statement)).second) errors.push_back(error_for(statement));
  }
  ahead_.clear();
  refusals_.clear();
  phrases_.clear();
  return errors;
}

std::vector<Diagnostic> Review::withdraw_unfixable(Rewriting rewriting) {
  std::vector<Span> statements;
  statements.reserve(refusals_.size());
  for (const auto& entry : refusals_) statements.push_back(entry.first);
  std::vector<Diagnostic> errors;
  // Inner statements come first, so that one does not keep the statement around it from being rewritten.
  for (const Span statement : std::views::reverse(statements)) {
    try {
      static_cast<void>(rewritten(statement, rewriting));
    } catch (const NoRewriting&) {
      errors.push_back(error_for(statement));
      withdraw(statement);
    }
  }
  std::ranges::reverse(errors);
  return errors;
}

Span Review::shown(Span statement) const {
  for (auto outer = enclosing_.find(statement); outer != enclosing_.end(); outer = enclosing_.find(statement))
    statement = outer->second;
  return statement;
}

Diagnostic Review::error_for(Span statement) const {
  const Refusal& refusal = refusals_.at(statement);
  return explain(sources_, phrases_, shown(statement), phrases_.at(refusal.in_phrase).chain, refusal.breach);
}

}  // namespace rosetta::grouping
