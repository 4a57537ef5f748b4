// The symbols of a tuple's fields. A paper has W₁ for `Θ.W1`, and W⁽ᵠ⁾ for `W.q`.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "faces/math/names.h"
#include "faces/walk.h"

namespace rosetta::math {
namespace {

using record::Expr;
using record::Kind;

bool is_latin_letter(const Look& look) {
  return look.stem.size() == 1 && std::isalpha(static_cast<unsigned char>(look.stem[0])) != 0;
}

// A Greek letter only gathers its fields. Under a Latin one, a small letter qualifies that, as the q of `W.q`
// does.
bool stands_alone(const Look& field, const Look& tuple) {
  if (is_one_letter(tuple.stem) && !is_latin_letter(tuple)) return true;
  const bool is_small = is_latin_letter(field) && field.stem[0] >= 'a' && field.tail.empty();
  return is_one_letter(field.stem) && !(is_small && is_latin_letter(tuple));
}

}  // namespace

Access access_of(const record::Record& record, record::ExprId id) {
  const record::Expr& expr = record[id];
  if (expr.kind == Kind::Name) return {expr.symbol};
  if (expr.kind != Kind::Field) return {};
  Access access = access_of(record, expr.operands[0]);
  access.fields.push_back(expr.text);
  return access;
}

// A field goes by its own name if only one tuple is read by it, and if it could mean nothing else.
void Names::name_fields() {
  std::map<std::string, std::set<std::string>> owners;  // empty for a tuple that is no plain name
  std::map<SymbolId, const Expr*> last_reads;
  for (const Expr& expr : record_.exprs) {
    if (expr.kind == Kind::Name) last_reads[expr.symbol] = &expr;
    if (expr.kind != Kind::Field || !record_.sources.contains(expr.span.file)) continue;
    const Expr& tuple = record_[expr.operands[0]];
    owners[expr.text].insert(tuple.kind == Kind::Name && !expr.value.is_tuple() ? record_[tuple.symbol].name
                                                                                : "");
  }
  // After `Θ ← (W: W)`, the field takes over a name that is not read again.
  for (const record::Statement& statement : record_.statements) {
    if (statement.kind != record::Statement::Kind::Assign || record_[statement.target].kind != Kind::Name ||
        record_[statement.value].kind != Kind::Tuple)
      continue;
    const Expr& tuple = record_[statement.value];
    const std::string& name = record_[record_[statement.target].symbol].name;
    for (std::size_t at = 0; at < tuple.value.fields.size(); ++at) {
      const std::string& field = tuple.value.fields[at];
      const Expr& part = record_[tuple.operands[at]];
      if (part.kind == Kind::Name && record_[part.symbol].name == field && last_reads[part.symbol] == &part &&
          owners[field] == std::set{name}) {
        fields_[{name, field}] = look(part.symbol);
      }
    }
  }
  for (const auto& [field, tuples] : owners) {
    if (tuples.size() != 1 || tuples.begin()->empty()) continue;
    const Look own = look_of(field);
    if (stands_alone(own, look_of(*tuples.begin())) && !taken_.contains(own)) {
      taken_.insert(own);
      fields_.try_emplace({*tuples.begin(), field}, own);
    }
  }
  name_adjoints_of_fields();
  find_stand_ins();
}

// `P_w` looks just like `P.w` if it is copied from that and P is then not read until it is assigned, or if P
// is an adjoint that is made of it. The adjoint equations take tuples apart and put them together so.
void Names::find_stand_ins() {
  std::map<SymbolId, std::vector<SymbolId>>
      copies;  // of each tuple, since it was last assigned or read whole
  for (const record::StatementId id : record_.program) {
    const record::Statement& statement = record_[id];
    const bool assigns = statement.kind == record::Statement::Kind::Assign ||
                         (statement.kind == record::Statement::Kind::Declare && statement.value.valid());
    const bool names_one = assigns && record_[statement.target].kind == Kind::Name;
    if (const Access read = names_one ? access_of(record_, statement.value) : Access();
        !read.fields.empty()) {
      const SymbolId copy = record_[statement.target].symbol;
      const bool is_again =
          std::ranges::any_of(copies[read.symbol], [&](SymbolId one) { return stand_ins_.at(one) == read; });
      if (!is_again && !stand_ins_.contains(copy)) note_stand_ins(statement.target, read);
      if (!is_again && stand_ins_.contains(copy) && stand_ins_.at(copy) == read) {
        copies[read.symbol].push_back(copy);
        continue;
      }
    }
    const auto reads = [&](const Expr& expr) {
      const bool may_read_any = expr.kind == Kind::Call && !record_[expr.function].prelude;
      std::erase_if(copies, [&](const auto& tuple) {
        if (!may_read_any && (expr.kind != Kind::Name || expr.symbol != tuple.first)) return false;
        for (const SymbolId copy : tuple.second) stand_ins_.erase(copy);
        return true;
      });
    };
    each_statement(record_, {&id, 1},
                   [&](const record::Statement& inner) { each_expr(record_, inner.value, reads); });
    if (!assigns) continue;
    for (const SymbolId name : record::assigned(record_, statement.target)) copies.erase(name);
    if (names_one && record_[statement.value].kind == Kind::Tuple &&
        record_[record_[statement.target].symbol].name.starts_with("δ"))
      note_stand_ins(statement.value, {record_[statement.target].symbol});
  }
  for (const auto& [name, field] : stand_ins_) taken_.erase(look_of(record_[name].name));
  for (const auto& [name, field] : stand_ins_) {
    looks_[name.index()] = look(field);
  }
}

void Names::note_stand_ins(record::ExprId id, Access field) {
  const Expr& expr = record_[id];
  if (expr.kind == Kind::Name && record_[expr.symbol].name == fmt::format("{}_{}", record_[field.symbol].name,
                                                                          fmt::join(field.fields, "_"))) {
    stand_ins_[expr.symbol] = field;
  }
  field.fields.emplace_back();
  for (std::size_t at = 0; expr.kind == Kind::Tuple && at < expr.value.fields.size(); ++at) {
    field.fields.back() = expr.value.fields[at];
    note_stand_ins(expr.operands[at], field);
  }
}

Access Names::stand_in(record::ExprId id) const {
  const Expr& expr = record_[id];
  if (expr.kind == Kind::Name && stand_ins_.contains(expr.symbol)) return stand_ins_.at(expr.symbol);
  Access whole_tuple;
  for (std::size_t at = 0; expr.kind == Kind::Tuple && at < expr.value.fields.size(); ++at) {
    Access part = stand_in(expr.operands[at]);
    if (part.fields.empty() || part.fields.back() != expr.value.fields[at]) return {};
    part.fields.pop_back();
    if (at > 0 && part != whole_tuple) return {};
    whole_tuple = std::move(part);
  }
  const record::Value* type = whole_tuple.symbol.valid() ? &record_[whole_tuple.symbol].value : nullptr;
  for (const std::string& name : whole_tuple.fields) {
    const auto place = std::ranges::find(type->fields, name);
    if (place == type->fields.end()) return {};
    type = &type->parts[place - type->fields.begin()];
  }
  return type != nullptr && type->fields == expr.value.fields ? whole_tuple : Access();
}

// The fields of δΘ go as those of Θ do.
void Names::name_adjoints_of_fields() {
  for (auto [place, look] : std::map(fields_)) {
    look.prefix.insert(0, "δ");
    if (taken_.insert(look).second) fields_[{"δ" + place.first, place.second}] = look;
  }
}

bool Names::stands_for_itself(SymbolId tuple, const std::string& field) const {
  return fields_.contains({record_[tuple].name, field});
}

Look Names::look(const Access& field) const {
  if (field.fields.size() == 1 && stands_for_itself(field.symbol, field.fields[0]))
    return fields_.at({record_[field.symbol].name, field.fields[0]});
  Look marked = look(field.symbol);
  marked.tail += fmt::format("{}{}", marked.tail.empty() ? "" : ",", fmt::join(field.fields, ","));
  marked.tail_above = false;
  marked = unused(marked);
  marked.tail_above = true;
  return marked;
}

Phrase Names::field(SymbolId tuple, const std::vector<std::string>& path,
                    const std::vector<Formula>& indices) const {
  return set(look({tuple, path}), tuple, indices);
}

}  // namespace rosetta::math
