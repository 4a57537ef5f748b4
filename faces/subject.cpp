#include "faces/subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "faces/walk.h"

namespace rosetta {
namespace {

using record::Record;
using record::Statement;

// A function has types, and so faces, only where it is called.
void require_calls(const Record& record, const std::vector<std::string>& only) {
  std::set<std::string> shown;
  for (const Statement& statement : record.statements) {
    if (!statement.target.valid()) continue;
    for (const record::SymbolId name : record::assigned(record, statement.target))
      shown.insert(record[name].name);
  }
  for (const record::Function& function : record.functions) {
    if (function.symbol.valid()) shown.insert(record[function.symbol].name);
  }
  for (const std::string& name : only) {
    if (shown.contains(name)) continue;
    throw Error(
        "no-such-statement",
        fmt::format("`{}` has nothing to show: it is never called, or only names another function", name));
  }
}

// The adjoint of a tuple only gathers those of its leaves, which have the equations.
void add_leaves(const Record& record, const std::string& adjoint, std::vector<std::string>& only) {
  for (const Statement& statement : record.statements) {
    if (!statement.target.valid() || !statement.value.valid() ||
        record[statement.value].kind != record::Kind::Tuple ||
        record[record::assigned(record, statement.target).front()].name != adjoint)
      continue;
    each_expr(record, statement.value, [&](const record::Expr& part) {
      if (part.kind == record::Kind::Name && record[part.symbol].name.starts_with("δ"))
        only.push_back(record[part.symbol].name);
    });
  }
}

}  // namespace

Record subject(Record record, const Record& original, std::vector<std::string> only) {
  std::multiset<std::string> added = names_made(record, record.program);
  for (const std::string& name : names_made(original, original.program)) added.erase(name);
  for (Statement& statement : record.statements) {
    if (statement.kind == Statement::Kind::Input &&
        added.contains(record[record::assigned(record, statement.target).front()].name))
      statement.value = {};
  }
  if (only.empty()) return record;

  const std::vector<std::string> asked = only;
  if (std::ranges::none_of(asked, [&](const std::string& name) { return added.contains(name); }))
    only.insert(only.end(), added.begin(), added.end());
  for (const std::string& name : asked) {
    if (added.contains(name)) add_leaves(record, name, only);
  }
  record::choose_headlines(record, only);
  require_calls(record, asked);
  return record;
}

}  // namespace rosetta
