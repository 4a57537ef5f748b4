#include "ir/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"

namespace rosetta::record {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

struct Comment {
  int marks = 0;  // how many `⍝` or `#` open it
  std::string spelling;
  std::string words;
};

Comment read_comment(std::string_view text) {
  constexpr std::string_view kLamp = "⍝";
  Comment comment;
  text = trimmed(text);
  for (; text.starts_with(kLamp) || text.starts_with('#'); ++comment.marks) {
    text.remove_prefix(text.starts_with('#') ? 1 : kLamp.size());
  }
  comment.words = trimmed(text);
  return comment;
}

// Whatever is not ASCII is taken for a letter, an accent, a subscript or a prime: it is only ever set as
// text.
bool looks_like_name(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_name_byte = [&](char c) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return letter || is_digit(c) || c == '_' || c == '\'' || static_cast<unsigned char>(c) >= 0x80;
  };
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_name_byte);
}

// `$u$ steps down` is spelt u, and reads "u steps down".
Comment read_documentation(std::string_view text) {
  Comment comment = read_comment(text);
  const std::size_t close = comment.words.find('$', 1);
  if (!comment.words.starts_with('$') || close == std::string::npos) return comment;
  const std::string name = comment.words.substr(1, close - 1);
  if (!looks_like_name(name)) return comment;
  comment.spelling = name;
  comment.words = name + comment.words.substr(close + 1);
  return comment;
}

void read_heading(Record& record) {
  const auto source = record.sources.find(record.file);
  if (source == record.sources.end()) return;
  std::string_view rest = trimmed(source->second);
  for (bool first = true; !rest.empty(); first = false) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    const Comment line = read_comment(rest.substr(0, end));
    if (line.marks == 0) return;
    rest.remove_prefix(std::min(end + 1, rest.size()));
    std::string& text = first ? record.title : record.blurb;
    if (!text.empty() && !line.words.empty()) text += ' ';
    text += line.words;
  }
}

// For each expression, whether it only gives data: nothing in it reads a value or a loop's coordinate.
std::vector<bool> find_data(const Record& record) {
  std::vector<bool> data;
  for (const Expr& expr : record.exprs) {
    const bool reads = expr.kind == Kind::Name || expr.kind == Kind::Position || expr.kind == Kind::Call;
    data.push_back(!reads && std::ranges::all_of(expr.operands, [&](ExprId x) { return data[x.index()]; }));
  }
  return data;
}

bool assigns(const Statement& statement) { return statement.target.valid(); }

void settle_roles(Record& record, const std::vector<bool>& data) {
  std::set<SymbolId> seen;
  for (const StatementId id : record.program) {
    const Statement& statement = record[id];
    if (!assigns(statement)) continue;
    const bool given = statement.kind == Statement::Kind::Input || data[statement.value.index()];
    for (const SymbolId name : assigned(record, statement.target)) {
      Role& role = record.symbols[name.index()].role;
      if (seen.insert(name).second && given && role != Role::Function) role = Role::Input;
    }
  }
  for (const Expr& expr : record.exprs) {
    if (expr.kind != Kind::Gradient && expr.kind != Kind::Jacobian) continue;
    for (const SymbolId name : assigned(record, expr.operands[0])) {
      record.symbols[name.index()].role = Role::Parameter;
    }
  }
}

bool computes(const Record& record, const Statement& statement, const std::vector<bool>& data) {
  using enum Statement::Kind;
  if (statement.kind == Define) return true;
  if (statement.kind == Input || statement.kind == Output || statement.kind == Save) return false;
  if (!statement.value.valid() || statement.kind == Loop || statement.kind == If || statement.kind == Assert)
    return false;
  if (record[statement.value].kind == Kind::Text) return false;
  return !data[statement.value.index()] || (statement.kind == Show && record[statement.value].symbol.valid());
}

}  // namespace

const LedgerEntry* Record::entry(AxisId axis) const {
  const auto found = std::ranges::find(ledger, axis, &LedgerEntry::axis);
  return found == ledger.end() ? nullptr : &*found;
}

std::string_view Record::text(Span span) const {
  const auto source = sources.find(span.file);
  if (source == sources.end()) return {};
  return std::string_view(source->second).substr(span.begin, span.end - span.begin);
}

std::vector<SymbolId> assigned(const Record& record, ExprId target) {
  const Expr& expr = record[target];
  if (expr.kind == Kind::Name || expr.kind == Kind::Function) return {expr.symbol};
  if (expr.kind == Kind::Position) return {};  // a derivative may be taken to a loop's coordinate
  if (expr.kind != Kind::Tuple) return assigned(record, expr.operands.at(0));
  std::vector<SymbolId> names;
  for (const ExprId part : expr.operands) {
    const std::vector<SymbolId> inner = assigned(record, part);
    names.insert(names.end(), inner.begin(), inner.end());
  }
  return names;
}

void complete(Record& record) {
  read_heading(record);
  for (Symbol& symbol : record.symbols) {
    if (symbol.role == Role::Operator) continue;
    Comment comment = read_documentation(symbol.doc);
    symbol.doc = std::move(comment.words);
    symbol.spelling = std::move(comment.spelling);
  }

  for (Statement& statement : record.statements) {
    Comment comment = read_documentation(statement.comment);
    statement.headline = comment.marks > 1;
    statement.comment = std::move(comment.words);
  }
  const std::vector<bool> data = find_data(record);
  if (std::ranges::none_of(record.statements, &Statement::headline)) {
    for (Statement& statement : record.statements) statement.headline = computes(record, statement, data);
  }
  settle_roles(record, data);

  std::ranges::sort(record.tokens, {},
                    [](const Token& token) { return std::pair(token.span, token.symbol); });
  const auto repeats = std::ranges::unique(record.tokens, {}, &Token::span);
  record.tokens.erase(repeats.begin(), repeats.end());
}

void choose_headlines(Record& record, const std::vector<std::string>& names) {
  std::set<std::string> missing(names.begin(), names.end());
  for (Statement& statement : record.statements) {
    statement.headline = false;
    if (!record.sources.contains(statement.span.file)) continue;
    std::vector<SymbolId> symbols;
    if (assigns(statement)) symbols = assigned(record, statement.target);
    if (statement.kind == Statement::Kind::Define) symbols = {statement.symbol};
    for (const SymbolId symbol : symbols) {
      if (std::ranges::find(names, record[symbol].name) == names.end()) continue;
      statement.headline = true;
      missing.erase(record[symbol].name);
    }
  }
  if (!missing.empty()) {
    throw Error("no-such-statement", fmt::format("no statement assigns `{}`", *missing.begin()));
  }
}

}  // namespace rosetta::record
