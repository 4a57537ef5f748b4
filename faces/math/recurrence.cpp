#include "faces/math/recurrence.h"

#include <algorithm>
#include <utility>

#include "faces/walk.h"

namespace rosetta::math {

using record::Expr;
using record::Kind;
using record::Statement;
using record::StatementId;

namespace {

bool is_difference(const Expr& expr) { return expr.kind == Kind::Map && expr.fn == record::Fn::Subtract; }

}  // namespace

LoopPatterns::LoopPatterns(const record::Record& record, const Names& names)
    : record_(record), names_(names) {
  for (const Expr& expr : record.exprs) {
    if (expr.kind == Kind::Name) mentions_[expr.symbol].insert(expr.span);
  }
  for (const record::Function& function : record.functions) {
    const std::set<SymbolId> locals = assigned_in(record, function.body);
    each_expr(record, function.body, [&](const Expr& expr) {
      if (expr.kind == Kind::Name && !locals.contains(expr.symbol)) shared_.insert(expr.symbol);
    });
    shared_.merge(parameters_of(record, function));
  }
  for (const Statement& loop : record.statements) {
    if (loop.kind != Statement::Kind::Loop) continue;
    const SymbolId counter = countdown(loop);
    each_expr(record, loop.body, [&](const Expr& expr) {
      if (expr.kind != Kind::Index || expr.axes[0] != loop.axis) return;
      const Expr& array = record[expr.operands[0]];
      const Expr& index = record[expr.operands[1]];
      const bool counts = counter.valid() ? index.symbol == counter
                                          : index.kind == Kind::Position && index.axes[0] == loop.axis;
      if (counts && array.kind == Kind::Name && !array.value.is_tuple() && array.value.axes[0] == loop.axis) {
        replays_[array.symbol].insert(array.span);
      }
    });
  }
}

int LoopPatterns::mentions(SymbolId name) const { return static_cast<int>(mentions_.at(name).size()); }

// The names of the whole arrays that a statement assigns, if it assigns no slice, field or named tuple.
std::set<SymbolId> LoopPatterns::plain_targets(StatementId statement) const {
  std::set<SymbolId> names;
  const Statement::Kind kind = record_[statement].kind;
  bool plain = kind != Statement::Kind::Collect && kind != Statement::Kind::State;
  each_expr(record_, record_[statement].target, [&](const Expr& expr) {
    plain = plain && (expr.kind == Kind::Tuple || (expr.kind == Kind::Name && !expr.value.is_tuple()));
    if (expr.kind == Kind::Name && !shared_.contains(expr.symbol)) names.insert(expr.symbol);
  });
  return plain ? names : std::set<SymbolId>();
}

std::map<StatementId, Recurrence> LoopPatterns::recurrences(const std::vector<StatementId>& block) const {
  std::map<StatementId, Recurrence> found;
  std::set<SymbolId> started;
  for (const StatementId id : block) {
    const Statement& loop = record_[id];
    started.merge(plain_targets(id));
    bool suits = loop.kind == Statement::Kind::Loop && !countdown(loop).valid();
    each_expr(record_, loop.body, [&](const Expr& expr) { suits = suits && expr.kind != Kind::Gradient; });
    if (!suits) continue;

    std::set<SymbolId> plain;
    for (const StatementId inner : loop.body) plain.merge(plain_targets(inner));
    const std::set<SymbolId> assigned = assigned_in(record_, loop.body);
    // One that assigns adjoints trains too.
    suits = std::ranges::none_of(assigned,
                                 [&](SymbolId name) { return names_.look(name).prefix.starts_with("δ"); });
    Recurrence recurrence;
    for (const SymbolId name : assigned) {
      const bool carried = started.contains(name);
      if (plain.contains(name) && names_.assignments(name) == (carried ? 2 : 1)) {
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

bool LoopPatterns::is_only_replayed(SymbolId collected) const {
  const auto replays = replays_.find(collected);
  return replays != replays_.end() && !shared_.contains(collected) &&
         std::ssize(replays->second) + 1 == mentions(collected);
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
  int inside = 0;
  each_expr(record_, loop.body, [&](const Expr& expr) {
    // A function of the program's own might read the loop's coordinate.
    positions +=
        is_along(expr, Kind::Position) || (expr.kind == Kind::Call && !record_[expr.function].prelude) ? 1
                                                                                                       : 0;
    inside += expr.kind == Kind::Name && expr.symbol == target.symbol ? 1 : 0;
  });
  bool collects = false;
  each_statement(record_, loop.body, [&](const Statement& statement) {
    collects |= std::ranges::count(statement.axes, loop.axis) > 0;
  });
  const bool alone =
      positions == 1 && inside == mentions(target.symbol) && names_.assignments(target.symbol) == 1;
  return alone && !collects ? target.symbol : SymbolId();
}

AxisSet LoopPatterns::enclosing(const std::vector<StatementId>& body) const {
  AxisSet axes;
  AxisSet own;
  const auto note = [&](const Expr& expr) {
    if (expr.kind == Kind::Position) own.insert(expr.axes[0]);
  };
  for (const StatementId id : body) {
    each_expr(record_, record_[id].target, note);
    each_expr(record_, record_[id].value, note);
    own = own | enclosing(record_[id].body) | enclosing(record_[id].otherwise);
    axes = axes | (std::exchange(own, {}) - AxisSet{record_[id].axis});
  }
  return axes;
}

}  // namespace rosetta::math
