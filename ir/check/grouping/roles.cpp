#include "ir/check/grouping/roles.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "ir/check/names.h"

namespace rosetta::grouping {
namespace {

using check::Role;
using Form = syntax::Glyph::Form;

// What a function says of the item before it.
enum class Wants { NoValue, Value, Either };

Wants wants_of(const syntax::Item& function) {
  if (const syntax::Name* name = check::bare_name(function))
    return name->text == "pow" || name->text == "where" ? Wants::Value : Wants::Either;
  if (std::holds_alternative<syntax::Derivative>(function.atom)) return Wants::NoValue;
  const auto* glyph = std::get_if<syntax::Glyph>(&function.atom);
  if (glyph == nullptr) return Wants::Either;
  if (glyph->form == Form::Inner || glyph->form == Form::Outer) return Wants::Value;
  const PrimitiveRow& row = row_of(glyph->f);
  if (glyph->form != Form::Plain || !row.two.exists()) return Wants::NoValue;
  return row.one.exists() && glyph->f != Primitive::Plus ? Wants::Either : Wants::Value;
}

// As in `f −x`.
bool leans_right(const syntax::Item& function) {
  return std::holds_alternative<syntax::Glyph>(function.atom) && function.space_before &&
         !function.space_after;
}

}  // namespace

Roles Roles::ahead() const {
  Roles inner(scope_, guesses_);
  inner.outer_ = this;
  return inner;
}

void Roles::note_values(const syntax::Pattern& pattern) {
  if (!pattern.is_tuple()) note_value(pattern.place.name);
  for (const syntax::Pattern& part : pattern.parts) note_values(part);
}

void Roles::note_assignments(const syntax::Statement& statement) {
  if (const auto* assignment = std::get_if<syntax::Assignment>(&statement.form)) {
    const std::vector<syntax::Item>& items = assignment->value.items;
    if (assignment->target.is_tuple() || items.size() > 1) return note_values(assignment->target);
    own_[assignment->target.place.name.text] = of_item(items[0]);
  } else if (const auto* declaration = std::get_if<syntax::Declaration>(&statement.form)) {
    note_value(declaration->name);
  } else if (const auto* update = std::get_if<syntax::Update>(&statement.form)) {
    note_value(update->target.name);
  } else if (const auto* definition = std::get_if<syntax::Definition>(&statement.form)) {
    own_[definition->name.text] = Role::Function;
  } else if (const auto* loop = std::get_if<syntax::Loop>(&statement.form)) {
    for (const syntax::Statement& inner : loop->body.statements) note_assignments(inner);
  } else if (const auto* choice = std::get_if<syntax::Conditional>(&statement.form)) {
    for (const syntax::Block* block : {&choice->then, &choice->otherwise}) {
      for (const syntax::Statement& inner : block->statements) note_assignments(inner);
    }
  }
}

const std::optional<Role>* Roles::assigned(const std::string& name) const {
  for (const Roles* level = this; level != nullptr; level = level->outer_) {
    if (const auto found = level->own_.find(name); found != level->own_.end()) return &found->second;
  }
  return nullptr;
}

std::optional<Role> Roles::of_name(const syntax::Name& name) const {
  if (name.text == "⍺" || name.text == "⍵") return Role::Value;
  if (const std::optional<Role>* role = assigned(name.text)) return *role;
  const check::Found found = check::find_name(scope_, name.text);
  if (!found || found.binding->value.failed()) return std::nullopt;
  return check::role_of(found.binding->value);
}

std::optional<Role> Roles::of_item(const syntax::Item& item) const {
  return check::role_of(item, [&](const syntax::Name& name) { return of_name(name); });
}

std::optional<Role> Roles::in_place(const syntax::Item& item, const syntax::Item* next,
                                    bool next_is_value) const {
  const std::optional<Role> role = of_item(item);
  const bool is_ahead = outer_ != nullptr;
  if (!role && !is_ahead && !guesses_) return std::nullopt;  // the statement fails, with a better message
  if (next == nullptr) return role.value_or(Role::Value);
  if (next_is_value) return role.value_or(Role::Function);

  const Wants wants = wants_of(*next);
  if (role == Role::Value || wants == Wants::NoValue) return role.value_or(Role::Function);
  if (!role) {
    if (wants == Wants::Value) return Role::Value;
    if (guesses_) return leans_right(*next) ? Role::Function : Role::Value;
    return std::nullopt;
  }
  // The program may yet make a value of the `σ` in `σ × x`.
  const syntax::Name* name = check::bare_name(item);
  const bool may_change = is_ahead && name != nullptr && assigned(name->text) == nullptr &&
                          std::holds_alternative<syntax::Glyph>(next->atom) && !leans_right(*next);
  return may_change ? std::nullopt : role;
}

std::optional<check::Reading> Roles::read(const syntax::Phrase& phrase) const {
  check::Reading reading{.last = &phrase.items.back()};
  const syntax::Item* next = nullptr;
  bool next_is_value = false;
  for (const syntax::Item& item : std::views::reverse(phrase.items)) {
    const std::optional<Role> role = in_place(item, next, next_is_value);
    const bool is_value = role == Role::Value;
    if (!role || (is_value ? next_is_value : next == nullptr)) return std::nullopt;
    if (!is_value) reading.steps.push_back({.function = &item});
    if (is_value && next != nullptr) reading.steps.back().left = &item;
    next = &item;
    next_is_value = is_value;
  }
  std::ranges::reverse(reading.steps);
  return reading;
}

bool Roles::hides_pow() const {
  const check::Function* function = check::find_name(scope_, "pow").binding->value.function();
  return assigned("pow") != nullptr || function == nullptr || !function->is(Primitive::Pow);
}

}  // namespace rosetta::grouping
