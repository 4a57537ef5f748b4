#include "faces/math/names.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/unicode.h"
#include "faces/walk.h"
#include "runtime/array.h"

namespace rosetta::math {
namespace {

using record::Role;

constexpr std::u32string_view kSubscripts = U"₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ";
constexpr std::u32string_view kUnsubscripted = U"0123456789aehijklmnoprstuvxβγρφχ";
constexpr std::string_view kSpareLetters = "ijkmnpqrsuvwabcdfghtxyz";

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Formula set_part(const std::string& text, SymbolId symbol, bool upright = false) {
  if (is_digits(text)) return leaf(Form::Number, text, symbol);
  return leaf(!upright && is_one_letter(text) ? Form::Letter : Form::Word, text, symbol);
}

Look without_prefix(Look look) {
  look.prefix.clear();
  return look;
}

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

// Letters for the index of an axis with this name, best first.
std::vector<Look> suggestions(const std::string& name) {
  Look own = look_of(name);
  if (name == kUnnamedAxis || !own.prefix.empty()) return {};
  if (is_one_letter(own.stem)) {
    own.stem = unicode::fold_case(own.stem);
    return {own};
  }
  // `ky` and `kernel-y` are k with y beneath it; `y1` was taken apart already.
  const std::string word = unicode::fold_case(own.stem);
  const bool qualified = (word.size() == 2 && word != "in") || word[word.size() - 2] == '-';
  std::vector<Look> found;
  if (qualified && is_lower(word[0]) && is_lower(word.back()) && own.tail.empty()) {
    found.push_back({.stem = {word[0]}, .tail = {word.back()}, .primes = own.primes});
  }
  if (is_lower(word[0]) && word[0] != 'e' && word[0] != 'o')
    found.push_back({.stem = {word[0]}, .primes = own.primes});
  return found;
}

Formula as_function(const Look& name, SymbolId symbol) {
  const Formula formula = set(name, symbol).formula;
  return formula->form == Form::Word ? leaf(Form::Function, formula->text, symbol) : formula;
}

}  // namespace

bool is_one_letter(std::string_view text) {
  const std::u32string letters = unicode::decode(text);
  return end_of_character(letters, 0) == letters.size();
}

Look look_of(std::string_view name) {
  if (name == "⍺" || name == "⍵") return {.stem = name == "⍺" ? "α" : "ω"};
  std::u32string text = unicode::decode(name);
  Look look;
  for (; text.size() > 1 && (text.back() == U'′' || text.back() == U'\''); text.pop_back()) ++look.primes;
  while (text.size() > 1 && (text[0] == U'δ' || text[0] == U'Δ') &&
         u_isalpha(static_cast<UChar32>(text[1])) && kSubscripts.find(text[1]) == std::u32string_view::npos) {
    look.prefix += unicode::encode(text[0]);
    text.erase(0, 1);
  }

  std::size_t end = std::max<std::size_t>(text.find_last_not_of(kSubscripts) + 1, 1);
  std::u32string tail = text.substr(end);
  const std::size_t letter = end_of_character(text, 0);
  const std::size_t mark = std::min(text.find_first_not_of(kSubscripts, letter), text.size());
  if (mark + 1 < text.size() && text[mark] == U'_') {
    end = letter;
    tail = text.substr(mark == letter ? letter + 1 : letter);
    std::ranges::replace(tail, U'_', U',');
  } else if (tail.empty() && is_digits(unicode::encode(text.substr(letter)))) {
    end = letter;
    tail = text.substr(letter);
  }
  for (char32_t& character : tail) {
    const std::size_t at = kSubscripts.find(character);
    if (at != std::u32string_view::npos) character = kUnsubscripted[at];
  }
  look.stem = unicode::encode(text.substr(0, end));
  look.tail = unicode::encode(tail);
  return look;
}

Phrase set(const Look& look, SymbolId symbol, const std::vector<Formula>& indices) {
  std::vector<Formula> items;
  for (const char32_t letter : unicode::decode(look.prefix)) {
    items.push_back(leaf(Form::Letter, unicode::encode(letter), symbol));
  }
  const Formula stem = set_part(look.stem, symbol, look.upright);
  Formula under = look.tail.empty() ? nullptr : set_part(look.tail, symbol);
  std::vector<Formula> above(look.primes, leaf(Form::Sign, "′", symbol));
  if (under && (look.tail_above || !indices.empty())) above.push_back(fenced(std::exchange(under, nullptr)));
  if (!indices.empty()) under = listed(indices);
  items.push_back(under || !above.empty()
                      ? make(Form::Scripts, {stem, under, above.empty() ? nullptr : row(above)})
                      : stem);
  return {row(std::move(items)), above.empty() && look.prefix.empty() ? Level::Atom : Level::Factor};
}

Names::Names(const record::Record& record, Style style) : record_(record), looks_(record.symbols.size()) {
  for (const record::LedgerEntry& entry : record.ledger) entries_[entry.axis] = &entry;
  for (const record::Statement& statement : record.statements) {
    if (!statement.target.valid()) continue;
    for (const SymbolId name : record::assigned(record, statement.target)) {
      assignments_[name][statement.span] = statement.value;
      using enum record::Statement::Kind;
      if (statement.kind == Declare || statement.kind == Input || statement.kind == State)
        declared_.insert(name);
    }
  }
  name_values();
  // A stack of matrices mostly has an index, and should look the same where it has none.
  for (std::size_t at = 0; style == Style::Matrix && at < looks_.size(); ++at)
    looks_[at].tail_above |= record.symbols[at].value.axes.size() > 2 && !is_digits(looks_[at].tail);
  name_fields();
  values_ = taken_;
  // With its indices, `k₁` is set as k⁽¹⁾ᵢ, beside which an index k would mislead.
  for (const Look& look : values_) value_stems_.insert(look.stem);
  for (const record::Expr& expr : record.exprs) {
    using enum record::Kind;
    const bool is_draw = expr.kind == Normal || expr.kind == Uniform || expr.kind == Shuffle;
    if (is_draw && record.sources.contains(expr.span.file)) draws_.insert(expr.span);
  }
  const std::vector<AxisOrder> sized = uses_indices(style) ? axes_by_size() : std::vector<AxisOrder>();
  find_size_names();
  name_sizes_as_written(sized);
  name_indices();
  name_varying_sizes();
  name_other_sizes(sized);
  name_anonymous_functions();
  find_passed_functions();
}

void Names::find_passed_functions() {
  const auto note = [&](const record::Expr& target) {
    if (target.kind == record::Kind::Function) passed_.insert(target.symbol);
  };
  for (const record::Statement& statement : record_.statements) each_expr(record_, statement.target, note);
  for (const record::Function& function : record_.functions) {
    for (const record::ExprId parameter : function.parameters) each_expr(record_, parameter, note);
  }
}

// A name keeps its own look before another can be spelt so. Where two would look the same, the later is set
// upright, just as it was typed.
void Names::name_values() {
  std::set<SymbolId> hidden;  // the prelude's own names are never shown
  std::set<Look> arrays;
  for (const record::Function& function : record_.functions) {
    if (function.prelude) hidden.merge(parameters_of(record_, function));
  }
  for (const auto& [name, places] : assignments_) {
    if (!record_.sources.contains(places.begin()->first.file)) hidden.insert(name);
  }
  std::set<SymbolId> functions;
  for (const record::Function& function : record_.functions) functions.insert(function.symbol);

  std::map<Look, std::string> owners;
  for (const bool spelt : {false, true}) {
    for (std::size_t at = 0; at < looks_.size(); ++at) {
      const record::Symbol& symbol = record_.symbols[at];
      if (symbol.spelling.empty() == spelt) continue;
      looks_[at] = look_of(symbol.name);
      const bool alias = symbol.role == Role::Function && !functions.contains(SymbolId(at));
      if (symbol.role == Role::Axis || symbol.role == Role::Operator || alias ||
          hidden.contains(SymbolId(at))) {
        continue;
      }
      const auto claim = [&](const Look& look) {
        looks_[at] = look;
        return owners.emplace(look, symbol.name).first->second == symbol.name;
      };
      if (!(spelt && claim(look_of(symbol.spelling))) && !claim(look_of(symbol.name))) {
        claim({.stem = symbol.name, .upright = true});
      }
      taken_.insert(looks_[at]);
      if (!symbol.value.axes.empty()) arrays.insert(without_prefix(looks_[at]));
    }
  }
  for (std::size_t at = 0; at < looks_.size(); ++at) {
    Look whole_array = without_prefix(looks_[at]);
    whole_array.tail.clear();
    looks_[at].tail_above = record_.symbols[at].role != Role::Axis && arrays.contains(whole_array);
  }
  for (const record::Expr& expr : record_.exprs) {
    const record::Expr* array = expr.kind == record::Kind::Index ? &record_[expr.operands[0]] : nullptr;
    if (array != nullptr && array->kind == record::Kind::Name)
      looks_[array->symbol.index()].tail_above = true;
  }
}

// Spellings choose first, then a batch and axes that are named by their letter, then the rest. Failing its
// initial, a loop counts with t.
void Names::name_indices() {
  std::map<std::string, Look> by_name;  // several calls may each have an axis of one name
  const auto claim = [&](AxisId axis, const Look& look) {
    const std::string& name = record_.axes[axis].name;
    if (!by_name.contains(name) && taken_.insert(look).second) by_name[name] = look;
    if (by_name.contains(name)) indices_[axis] = by_name[name];
  };
  const auto propose = [&](AxisId axis, const Look& look) {
    if (!value_stems_.contains(look.stem)) claim(axis, look);
  };
  for (const record::LedgerEntry& entry : record_.ledger) {
    if (entry.symbol.valid() && !record_[entry.symbol].spelling.empty()) {
      propose(entry.axis, look_of(record_[entry.symbol].spelling));
    }
  }
  for (const bool own : {true, false}) {
    for (const record::LedgerEntry& entry : record_.ledger) {
      const std::string& name = record_.axes[entry.axis].name;
      if (name.ends_with("′")) continue;
      for (const Look& look : suggestions(name)) {
        if (!own || look == look_of(name) || name == "batch") propose(entry.axis, look);
      }
    }
  }
  for (const record::Statement& statement : record_.statements) {
    if (statement.kind != record::Statement::Kind::Loop) continue;
    for (const char* letter : {"t", "n"}) propose(statement.axis, {.stem = letter});
  }
  for (const record::LedgerEntry& entry : record_.ledger) {
    if (record_.axes[entry.axis].name.ends_with("′") && !entry.congruent.empty() &&
        indices_.contains(entry.congruent[0])) {
      Look primed = indices_[entry.congruent[0]];
      ++primed.primes;
      claim(entry.axis, primed);
    }
    if (!indices_.contains(entry.axis)) claim(entry.axis, index(entry.axis, {}));
  }
}

void Names::name_anonymous_functions() {
  for (const record::Function& function : record_.functions) {
    if (function.symbol.valid() || anonymous_.contains(function.span)) continue;
    Look look{.stem = "φ"};
    for (std::size_t count = anonymous_.size() + 1; taken_.contains(look); ++count)
      look.tail = std::to_string(count);
    taken_.insert(look);
    anonymous_[function.span] = look;
  }
}

Formula Names::function(record::FunctionId function, SymbolId written) const {
  const record::Function& called = record_[function];
  if (is_passed(written) && !called.prelude) return as_function(look(written), written);
  if (called.prelude && called.symbol.valid()) {
    static const std::map<std::string, Look> kInPapers = {{"adam", {.stem = "Adam"}},
                                                          {"adamw", {.stem = "AdamW"}},
                                                          {"clip_norm", {.stem = "clipnorm"}},
                                                          {"gelu_tanh", {.stem = "gelu", .tail = "tanh"}}};
    const auto usual = kInPapers.find(record_[called.symbol].name);
    if (usual != kInPapers.end()) return as_function(unused(usual->second), written);
  }
  return as_function(called.symbol.valid() ? look(called.symbol) : anonymous_.at(called.span), written);
}

Formula Names::function(const record::Expr& expr) const {
  if (!expr.text.empty()) return leaf(Form::Prose, expr.text, expr.symbol);
  if (expr.symbol.valid()) return as_function(look(expr.symbol), expr.symbol);
  const auto called = anonymous_.find(expr.span);
  return called != anonymous_.end() ? as_function(called->second, {}) : leaf(Form::Prose, "{…}");
}

Formula Names::axis(AxisId axis) const {
  const Axis& known = record_.axes[axis];
  if (known.name == kUnnamedAxis) return whole(known.size.value_or(1)).formula;
  return set(look_of(known.name), symbol(axis)).formula;
}

std::vector<Formula> Names::axes(const AxisOrder& order) const {
  std::vector<Formula> names;
  for (const AxisId id : order) names.push_back(axis(id));
  return names;
}

SymbolId Names::symbol(AxisId axis) const {
  const auto found = entries_.find(axis);
  return found == entries_.end() ? SymbolId() : found->second->symbol;
}

Look Names::index(AxisId axis, const std::set<Look>& in_use) const {
  const auto is_free = [&](const Look& look) { return !taken_.contains(look) && !in_use.contains(look); };
  const auto is_spare = [&](char letter) {
    return is_free({.stem = {letter}}) && !value_stems_.contains({letter});
  };
  if (const auto own = indices_.find(axis); own != indices_.end()) {
    Look look = own->second;
    if (!in_use.contains(look)) return look;
    if (look == Look{.stem = "i"} && is_spare('j')) return {.stem = "j"};
    while (values_.contains(look) || in_use.contains(look)) ++look.primes;
    return look;
  }
  for (const char letter : kSpareLetters) {
    if (is_spare(letter)) return {.stem = {letter}};
  }
  for (std::size_t count = indices_.size() - std::min(indices_.size(), kSpareLetters.size()) + 1;; ++count) {
    Look look{.stem = "i", .tail = std::to_string(count)};
    if (is_free(look)) return look;
  }
}

Look Names::draw(const std::set<Look>& in_use) const {
  if (const Look plain{.stem = "ξ"}; draws_.size() <= 1 && !taken_.contains(plain) && !in_use.contains(plain))
    return plain;
  for (std::size_t count = 1;; ++count) {
    Look look{.stem = "ξ", .tail = std::to_string(count)};
    if (taken_.contains(look)) continue;
    look.tail_above = true;
    if (!in_use.contains(look)) return look;
  }
}

Look Names::mask(int which) const {
  Look look = unused({.stem = "M"});
  if (which == 0) return look;
  if (which == 1) return unused({.stem = "M", .primes = look.primes + 1});
  look = unused({.stem = "M", .tail = std::to_string(which)});
  look.tail_above = true;
  return look;
}

Look Names::argument(std::size_t number) const {
  static const std::array<std::string, 3> kStems = {"U", "Z", "Ψ"};
  const auto* stem = std::ranges::find_if(kStems, [&](const std::string& one) {
    return !value_stems_.contains(one) && !taken_.contains({.stem = one});
  });
  Look look = unused({.stem = stem == kStems.end() ? kStems.back() : *stem, .tail = std::to_string(number)});
  look.tail_above = true;
  return look;
}

Look Names::unused(Look look) const {
  while (taken_.contains(look)) ++look.primes;
  return look;
}

Idioms Names::idioms() const {
  return {.e_to_the = !taken_.contains({.stem = "e"}),
          .sigma = !taken_.contains({.stem = "σ"}),
          .identity = !taken_.contains({.stem = "I"})};
}

std::size_t Names::assignments(SymbolId symbol) const {
  const auto found = assignments_.find(symbol);
  return found == assignments_.end() ? 0 : found->second.size();
}

}  // namespace rosetta::math
