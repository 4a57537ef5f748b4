#include "faces/math/adjoint/inlining.h"

#include <fmt/format.h>

#include <algorithm>

#include "faces/walk.h"

namespace rosetta::math::adjoint {
namespace {

using record::Statement;

// The statement of the top level that made the node, if that is `names ← f …` in the user's own file.
const Statement* calling_statement(const record::Record& record, NodeId node) {
  const Statement* found = nullptr;
  each_statement(record, record.program, [&](const Statement& statement) {
    if (found == nullptr && statement.body.empty() && statement.latest.valid() && statement.latest >= node)
      found = &statement;
  });
  const bool calls = found != nullptr && found->kind == Statement::Kind::Assign &&
                     found->span.file == record.file && record[found->value].kind == record::Kind::Call;
  return calls ? found : nullptr;
}

// Whether the function names no file, and has no local that would replace another of the program's values.
bool can_move(const record::Record& record, const record::Function& function, const Statement& call) {
  std::multiset<std::string> others = names_made(record, record.program);
  for (const record::SymbolId target : record::assigned(record, call.target))
    others.erase(record[target].name);
  std::set<record::SymbolId> locals = parameters_of(record, function);
  locals.merge(assigned_in(record, function.body));
  bool has_path = false;
  each_statement(record, function.body,
                 [&](const Statement& statement) { has_path |= statement.kind == Statement::Kind::Save; });
  each_expr(record, function.body,
            [&](const record::Expr& expr) { has_path |= expr.kind == record::Kind::Load; });
  return !has_path && std::ranges::none_of(locals, [&](record::SymbolId local) {
    return others.contains(record[local].name);
  });
}

std::string inlined(const record::Record& record, const record::Function& function, const Statement& call) {
  std::vector<std::string_view> parameters;
  std::vector<std::string_view> arguments;
  for (const record::ExprId id : function.parameters) parameters.push_back(record.text(record[id].span));
  for (const record::ExprId id : record[call.value].operands)
    arguments.push_back(record.text(record[id].span));
  const auto listed = [](const std::vector<std::string_view>& parts) {
    return parts.size() == 1 ? std::string(parts[0]) : fmt::format("({})", fmt::join(parts, ", "));
  };
  std::vector<std::string> lines{fmt::format("{} ← {}", listed(parameters), listed(arguments))};
  for (const record::StatementId id : function.body) lines.emplace_back(record.text(record[id].span));
  lines.back() = fmt::format("{} ← {}", record.text(record[call.target].span), lines.back());

  const std::string_view source = record.sources.at(record.file);
  const std::string_view before = source.substr(0, call.span.begin);
  const std::size_t line = before.rfind('\n') + 1;
  const std::string new_line =
      fmt::format("\n{}", source.substr(line, source.find_first_not_of(" \t", line) - line));
  return fmt::format("{}{}{}", before, fmt::join(lines, new_line), source.substr(call.span.end));
}

bool are_the_same(const Program& a, const Program& b) {
  if (a.graph.size() != b.graph.size() || a.roots() != b.roots()) return false;
  for (NodeId id(0); id.index() < a.graph.size(); ++id.value) {
    const Node& one = a.graph[id];
    const Node& other = b.graph[id];
    if (one.operation != other.operation || one.operands != other.operands || one.type != other.type)
      return false;
  }
  return true;
}

}  // namespace

std::optional<Checked> with_call_inlined(const Checked& checked,
                                         const record::Provenance::Derivative& derivative,
                                         const Check& check) {
  const record::Record& record = *checked.record;
  const Statement* call = derivative.is_in_call ? calling_statement(record, derivative.latest) : nullptr;
  if (call == nullptr || !record[call->value].value.is_tuple()) return std::nullopt;
  const record::Function& function = record[record[call->value].function];
  if (function.prelude || !can_move(record, function, *call)) return std::nullopt;
  // The checker knows the rules of scope, so it judges whether the meaning is kept.
  Checked moved = check(inlined(record, function, *call));
  if (!moved.ok() || !are_the_same(checked.program, moved.program)) return std::nullopt;
  return moved;
}

}  // namespace rosetta::math::adjoint
