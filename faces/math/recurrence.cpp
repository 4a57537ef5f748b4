#include "faces/math/recurrence.h"

#include <algorithm>

#include "faces/math/context.h"

namespace rosetta::math {

using record::Expr;
using record::Kind;
using record::Statement;
using record::StatementId;

namespace {

// Whether a target is whole arrays, and no slice, field or tuple that has a name.
bool is_plain(const record::Record& record, record::ExprId target) {
  bool plain = true;
  each_expr(record, target, [&](const Expr& expr) {
    plain = plain && (expr.kind == Kind::Tuple || (expr.kind == Kind::Name && !expr.value.is_tuple()));
  });
  return plain;
}

bool is_difference(const Expr& expr) { return expr.kind == Kind::Map && expr.fn == record::Fn::Subtract; }

}  // namespace

LoopPatterns::LoopPatterns(const record::Record& record) : record_(record), mentions_(record.symbols.size()) {
  for (const Expr& expr : record.exprs) {
    if (expr.kind == Kind::Name) ++mentions_[expr.symbol.index()];
  }
  for (std::size_t at = 0; at < record.statements.size(); ++at) {
    if (!record.statements[at].target.valid()) continue;
    for (const SymbolId name : record::assigned(record, record.statements[at].target))
      assignments_[name].emplace_back(at);
  }
  for (const record::Function& function : record.functions) {
    each_expr(record, function.body, [&](const Expr& expr) { in_functions_.insert(expr.symbol); });
  }
}

bool LoopPatterns::can_be_timed(SymbolId name, const Statement& loop) const {
  if (in_functions_.contains(name)) return false;
  int in_body = 0;
  for (const StatementId id : assignments_.at(name)) {
    const Statement& statement = record_[id];
    const bool inside = std::ranges::find(loop.body, id) != loop.body.end();
    const bool before = !inside && std::ranges::find(record_.program, id) != record_.program.end() &&
                        statement.span.file == loop.span.file && statement.span.begin < loop.span.begin;
    if ((!inside && !before) || statement.kind == Statement::Kind::Collect ||
        !is_plain(record_, statement.target)) {
      return false;
    }
    in_body += inside ? 1 : 0;
  }
  return in_body == 1 && assignments_.at(name).size() <= 2;
}

std::map<StatementId, Recurrence> LoopPatterns::recurrences() const {
  std::map<StatementId, Recurrence> found;
  std::set<SymbolId> earlier;
  for (const StatementId id : record_.program) {
    const Statement& statement = record_[id];
    std::set<SymbolId> names;
    add_assigned(record_, statement, names);
    bool suits = statement.kind == Statement::Kind::Loop && !countdown(statement).valid();
    each_expr(record_, statement.body,
              [&](const Expr& expr) { suits = suits && expr.kind != Kind::Gradient; });
    Recurrence recurrence;
    for (const SymbolId name : names) {
      const bool carried = !earlier.insert(name).second;
      if (suits && can_be_timed(name, statement)) {
        recurrence.timed.insert(name);
        if (carried) recurrence.carried.insert(name);
      } else if (carried) {
        suits = false;
      }
    }
    if (suits && !recurrence.carried.empty()) found[id] = std::move(recurrence);
  }
  return found;
}

SymbolId LoopPatterns::countdown(const Statement& loop) const {
  if (loop.body.empty() || record_[loop.body[0]].kind != Statement::Kind::Assign) return {};
  const Expr& target = record_[record_[loop.body[0]].target];
  const Expr& value = record_[record_[loop.body[0]].value];
  if (target.kind != Kind::Name || !is_difference(value) || !is_difference(record_[value.operands[0]]))
    return {};
  const auto is_along = [&](const Expr& expr, Kind kind) {
    return expr.kind == kind && expr.axes == AxisOrder{loop.axis};
  };
  const Expr& last = record_[value.operands[0]];
  const Expr& one = record_[last.operands[1]];
  if (!is_along(record_[value.operands[1]], Kind::Position) ||
      !is_along(record_[last.operands[0]], Kind::Size) || one.kind != Kind::Number ||
      one.numbers != std::vector<Scalar>{std::int64_t{1}}) {
    return {};
  }
  int positions = 0;
  int mentions = 0;
  each_expr(record_, loop.body, [&](const Expr& expr) {
    // A function of the program's own might read the loop's coordinate.
    positions +=
        is_along(expr, Kind::Position) || (expr.kind == Kind::Call && !record_[expr.function].prelude) ? 1
                                                                                                       : 0;
    mentions += expr.kind == Kind::Name && expr.symbol == target.symbol ? 1 : 0;
  });
  const bool collects = std::ranges::any_of(record_.statements, [&](const Statement& statement) {
    return statement.kind == Statement::Kind::Collect && statement.axis == loop.axis &&
           statement.span.file == loop.span.file && statement.span.begin > loop.span.begin &&
           statement.span.end <= loop.span.end;
  });
  const bool alone = positions == 1 && !collects && mentions == mentions_[target.symbol.index()] &&
                     assignments_.at(target.symbol).size() == 1;
  return alone ? target.symbol : SymbolId();
}

AxisSet LoopPatterns::enclosing(const std::vector<StatementId>& body) const {
  AxisSet axes;
  const auto note = [&](const Expr& expr) {
    if (expr.kind == Kind::Position) axes.insert(expr.axes[0]);
  };
  for (const StatementId id : body) {
    each_expr(record_, record_[id].target, note);
    each_expr(record_, record_[id].value, note);
    axes = axes | (enclosing(record_[id].body) - AxisSet{record_[id].axis});
  }
  return axes;
}

}  // namespace rosetta::math
