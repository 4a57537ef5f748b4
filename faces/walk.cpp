#include "faces/walk.h"

#include <algorithm>

namespace rosetta {

using record::Record;
using record::Statement;
using record::StatementId;
using record::SymbolId;

std::set<SymbolId> assigned_in(const Record& record, std::span<const StatementId> body) {
  std::set<SymbolId> names;
  each_statement(record, body, [&](const Statement& statement) {
    if (!statement.target.valid()) return;
    for (const SymbolId name : record::assigned(record, statement.target)) names.insert(name);
  });
  return names;
}

std::multiset<std::string> names_made(const Record& record, std::span<const StatementId> body) {
  std::multiset<std::string> names;
  each_statement(record, body, [&](const Statement& statement) {
    if (statement.kind == Statement::Kind::Define) names.insert(record[statement.symbol].name);
    if (!statement.target.valid()) return;
    for (const SymbolId name : record::assigned(record, statement.target)) names.insert(record[name].name);
  });
  return names;
}

std::set<SymbolId> parameters_of(const Record& record, const record::Function& function) {
  std::set<SymbolId> names;
  for (const record::ExprId parameter : function.parameters) {
    for (const SymbolId name : record::assigned(record, parameter)) names.insert(name);
  }
  return names;
}

bool has_headline(const Record& record, const Statement& conditional) {
  bool found = false;
  for (const auto* block : {&conditional.body, &conditional.otherwise})
    each_statement(record, *block, [&](const Statement& inner) { found = found || inner.headline; });
  return found;
}

std::vector<Leaf> leaves_of(const record::Value& type, const std::string& prefix) {
  if (!type.is_tuple()) return {{&type, prefix}};
  std::vector<Leaf> leaves;
  for (std::size_t i = 0; i < type.parts.size(); ++i) {
    const std::string name = type.fields.empty() ? std::to_string(i) : type.fields[i];
    for (Leaf& leaf : leaves_of(type.parts[i], prefix + "." + name)) leaves.push_back(std::move(leaf));
  }
  return leaves;
}

std::span<const record::Token> tokens_in(const record::Record& record, Span span) {
  const auto from = [&](std::uint32_t place) {
    return std::ranges::lower_bound(record.tokens, Span{span.file, place, 0}, {}, &record::Token::span);
  };
  return {from(span.begin), from(span.end)};
}

}  // namespace rosetta
