#include "ir/check/expressions/reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/check/names.h"
#include "lexer/foreign_words.h"

namespace rosetta::check {
namespace {

using syntax::Item;

Role role_now(Context& cx, Scope& scope, const Item& item) {
  const auto of_name = [&](const syntax::Name& name) {
    return role_of(require_name(cx, scope, name).binding->value);
  };
  return role_of(item, of_name).value();
}

[[noreturn]] void refuse_side_by_side(const Context& cx, const Item& first, const Item& second) {
  const std::string method =
      first.suffixes.empty() || second.space_before ? "" : first.suffixes.back().field.text;
  if (!counterpart(method).empty()) {
    throw Error("side-by-side",
                fmt::format("M has no methods such as `.{}(…)`; {}", method, counterpart(method)),
                cover(first.suffixes.back().span, second.span));
  }
  Fault("side-by-side", second.span,
        fmt::format(
            "`{0}` and `{1}` stand side by side; write `{0} × {1}` to multiply, or `({0}, {1})` for a tuple",
            cx.say.quote(first.span), cx.say.quote(second.span)))
      .label(first.span, "a value")
      .label(second.span, "a value")
      .note("Only names go side by side, in parentheses, to make a tuple: `(W B)`.")
      .raise();
}

}  // namespace

Role role_of(const Value& value) {
  const Function* function = value.function();
  if (function == nullptr) return Role::Value;
  return function->builtin() != nullptr && function->builtin()->generates() ? Role::Generator
                                                                            : Role::Function;
}

std::optional<Role> role_of(const Item& item, const RoleOfName& of_name) {
  std::optional<Role> role = Role::Value;
  if (const auto* name = std::get_if<syntax::Name>(&item.atom)) {
    role = of_name(*name);
  } else if (const auto* glyph = std::get_if<syntax::Glyph>(&item.atom)) {
    role = Builtin{glyph->form, glyph->f}.generates() ? Role::Generator : Role::Function;
  } else if (const auto* group = std::get_if<syntax::Group>(&item.atom)) {
    if (group->phrase.items.size() == 1) role = role_of(group->phrase.items[0], of_name);
  } else if (std::holds_alternative<syntax::Block>(item.atom) ||
             std::holds_alternative<syntax::Derivative>(item.atom)) {
    role = Role::Function;
  }
  const bool has_brackets = !item.suffixes.empty() && item.suffixes[0].kind == syntax::Suffix::Kind::Brackets;
  return role == Role::Generator && has_brackets ? Role::Value : role;
}

const syntax::Name* bare_name(const Item& item) {
  return item.suffixes.empty() ? std::get_if<syntax::Name>(&item.atom) : nullptr;
}

const syntax::Name* bare_name(const syntax::Phrase& phrase) {
  return phrase.items.size() == 1 ? bare_name(phrase.items[0]) : nullptr;
}

bool is_side_by_side(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  const auto is_part = [&](const Item& item) {
    if (bare_name(item) != nullptr) return role_now(cx, scope, item) == Role::Value;
    const auto* group = std::get_if<syntax::Group>(&item.atom);
    return group != nullptr && item.suffixes.empty() && is_side_by_side(cx, scope, group->phrase);
  };
  const auto could_be_part = [](const Item& item) {
    return bare_name(item) != nullptr || std::holds_alternative<syntax::Group>(item.atom);
  };
  return phrase.items.size() > 1 && std::ranges::all_of(phrase.items, could_be_part) &&
         std::ranges::all_of(phrase.items, is_part);
}

Reading read_phrase(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  Reading reading{.last = &phrase.items.back()};
  const Item* left = nullptr;
  for (const Item& item : phrase.items) {
    if (role_now(cx, scope, item) == Role::Value) {
      if (left != nullptr) refuse_side_by_side(cx, *left, item);
      left = &item;
    } else if (&item != reading.last) {
      reading.steps.push_back({left, &item, cover((left != nullptr ? left : &item)->span, phrase.span)});
      left = nullptr;
    } else if (phrase.items.size() > 1) {
      throw Error(
          "missing-argument",
          fmt::format("`{}` is a function, but has no argument on its right", cx.say.quote(item.span)),
          item.span);
    }
  }
  return reading;
}

}  // namespace rosetta::check
