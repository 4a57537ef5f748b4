#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/record.h"

// Walks over a record. None goes into the functions that are called.
namespace rosetta {

// Visits these statements and those in their loops and blocks, in the order of the source.
template <typename Visit>
void each_statement(const record::Record& record, std::span<const record::StatementId> body,
                    const Visit& visit) {
  for (const record::StatementId id : body) {
    visit(record[id]);
    each_statement(record, record[id].body, visit);
    each_statement(record, record[id].otherwise, visit);
  }
}

// Visits an expression, if the id is valid, and all that it is made of.
template <typename Visit>
void each_expr(const record::Record& record, record::ExprId root, const Visit& visit) {
  std::vector<record::ExprId> waiting{root};
  while (!waiting.empty()) {
    const record::ExprId id = waiting.back();
    waiting.pop_back();
    if (!id.valid()) continue;
    visit(record[id]);
    waiting.insert(waiting.end(), record[id].operands.rbegin(), record[id].operands.rend());
  }
}

template <typename Visit>
void each_expr(const record::Record& record, std::span<const record::StatementId> body, const Visit& visit) {
  each_statement(record, body, [&](const record::Statement& statement) {
    each_expr(record, statement.target, visit);
    each_expr(record, statement.value, visit);
  });
}

// The names that these statements assign, in their loops and blocks too.
[[nodiscard]] std::set<record::SymbolId> assigned_in(const record::Record& record,
                                                     std::span<const record::StatementId> body);
// The same with the functions that they define, once for each time that a name is given a meaning.
[[nodiscard]] std::multiset<std::string> names_made(const record::Record& record,
                                                    std::span<const record::StatementId> body);
[[nodiscard]] std::set<record::SymbolId> parameters_of(const record::Record& record,
                                                       const record::Function& function);

// Whether a statement in either of its blocks is a headline.
[[nodiscard]] bool has_headline(const record::Record& record, const record::Statement& conditional);

// Whether a loop counts the axis's size, or one that it follows from.
[[nodiscard]] inline bool is_counted(const AxisTable& axes, AxisId axis) {
  return axes[axis].formula.valid() && !axes.sizes.counts(axes[axis].formula).empty();
}

// One array of a tuple, or an array itself.
struct Leaf {
  const record::Value* type;
  std::string field;  // such as ".w" or ".0", after the `prefix`
};
[[nodiscard]] std::vector<Leaf> leaves_of(const record::Value& type, const std::string& prefix = "");

[[nodiscard]] std::span<const record::Token> tokens_in(const record::Record& record, Span span);
[[nodiscard]] inline bool encloses(Span outer, Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

}  // namespace rosetta
