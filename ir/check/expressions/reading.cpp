#include "ir/check/expressions/reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/check/names.h"

namespace rosetta::check {
namespace {

using syntax::Item;
using Form = syntax::Glyph::Form;

enum class Role {
  Value,
  Function,
  Generator,  // a function that brackets make a value of
};

Role role_of(Context& cx, Scope& scope, const Item& item);

Role role_of_atom(Context& cx, Scope& scope, const syntax::Atom& atom) {
  if (const auto* name = std::get_if<syntax::Name>(&atom)) {
    const Function* function = require_name(cx, scope, *name).binding->value.function();
    if (function == nullptr) return Role::Value;
    return function->builtin() != nullptr && function->builtin()->generates() ? Role::Generator
                                                                              : Role::Function;
  }
  if (const auto* glyph = std::get_if<syntax::Glyph>(&atom)) {
    return Builtin{glyph->form, glyph->f}.generates() ? Role::Generator : Role::Function;
  }
  if (const auto* group = std::get_if<syntax::Group>(&atom)) {
    return group->phrase.items.size() == 1 ? role_of(cx, scope, group->phrase.items[0]) : Role::Value;
  }
  const bool is_function =
      std::holds_alternative<syntax::Block>(atom) || std::holds_alternative<syntax::Derivative>(atom);
  return is_function ? Role::Function : Role::Value;
}

Role role_of(Context& cx, Scope& scope, const Item& item) {
  const Role role = role_of_atom(cx, scope, item.atom);
  const bool has_brackets = !item.suffixes.empty() && item.suffixes[0].kind == syntax::Suffix::Kind::Brackets;
  return role == Role::Generator && has_brackets ? Role::Value : role;
}

// The glyph whose rank the function has, if it has one.
std::optional<Primitive> ranks_as(const Item& item) {
  const auto* glyph = std::get_if<syntax::Glyph>(&item.atom);
  const auto is_weave = [](const syntax::Suffix& suffix) {
    return suffix.kind == syntax::Suffix::Kind::Weave;
  };
  if (glyph == nullptr || std::ranges::any_of(item.suffixes, is_weave)) return std::nullopt;
  const Primitive* g = std::get_if<Primitive>(&glyph->g);
  std::optional<Primitive> found;
  if (glyph->form == Form::Plain) found = glyph->f;
  if (glyph->form == Form::Outer && g != nullptr) found = *g;
  if (glyph->form == Form::Inner && glyph->f == Primitive::Plus && g != nullptr && *g == Primitive::Times)
    found = *g;
  return found && row_of(*found).rank != Rank::None ? found : std::nullopt;
}

bool is_spaced(const Item& item) { return item.space_before || item.space_after; }

// Checks a phrase's steps, from left to right, against the rules of spacing.
class Spacing {
 public:
  Spacing(Context& cx, Scope& scope, Span phrase) : cx_(cx), scope_(scope), phrase_(phrase) {}

  void check(const Step& step) {
    const std::optional<Primitive> primitive = ranks_as(*step.function);
    if (step.left == nullptr) {
      previous_ = highest_ = nullptr;
      if (primitive == Primitive::Minus) highest_ = &step;
      return;
    }
    if (primitive && is_spaced(*step.function)) check_spaced(step, *primitive);
    if (previous_ != nullptr) check_named(step);
    if (primitive &&
        (highest_ == nullptr || strength(*primitive) > strength(*ranks_as(*highest_->function)))) {
      highest_ = &step;
    }
    previous_ = &step;
  }

 private:
  // Within a rank, `−`, `÷` and `|` are the ones that school mathematics groups from the left to some effect.
  static int strength(Primitive f) {
    const bool groups_left = f == Primitive::Minus || f == Primitive::Divide || f == Primitive::Bar;
    return 2 * static_cast<int>(row_of(f).rank) + (groups_left ? 1 : 0);
  }

  void check_spaced(const Step& step, Primitive primitive) const {
    if (primitive == Primitive::Star && std::get<syntax::Glyph>(step.function->atom).form == Form::Plain) {
      Fault("spaced-star", step.function->span,
            fmt::format(
                "`*` is power, and is written tight; write `{0} × {1}` to multiply, or `{0}*{1}` for power",
                cx_.say.quote(step.left->span), cx_.say.quote(rest_after(step))))
          .raise();
    }
    if (highest_ != nullptr &&
        strength(*ranks_as(*highest_->function)) > 2 * static_cast<int>(row_of(primitive).rank)) {
      refuse(*highest_, step);
    }
  }

  void check_named(const Step& step) const {
    const auto* name = std::get_if<syntax::Name>(&step.function->atom);
    if (name == nullptr) return;
    const std::optional<Primitive> before = ranks_as(*previous_->function);
    const bool follows_condition = before && row_of(*before).rank <= Rank::Comparison;
    const bool is_where = find_name(scope_, name->text).binding->value.function()->is(Primitive::Where);
    if (!is_spaced(*previous_->function) || (is_where && follows_condition)) refuse(*previous_, step);
  }

  [[nodiscard]] Span rest_after(const Step& step) const { return cover(step.function[1].span, phrase_); }

  [[noreturn]] void refuse(const Step& earlier, const Step& later) const {
    const Wording& say = cx_.say;
    const std::string first = say.quote(earlier.function->span);
    const std::string second = say.quote(later.function->span);
    const std::string school = fmt::format("({}) {} {}", say.quote(cover(earlier.span, later.left->span)),
                                           second, say.quote(rest_after(later)));
    const std::string actual =
        fmt::format("{}{}({})", earlier.left != nullptr ? say.quote(earlier.left->span) + " " : "",
                    earlier.left != nullptr ? first + " " : first, say.quote(rest_after(earlier)));
    Fault("misleading-spacing", later.function->span,
          fmt::format("M reads right to left, so `{}` applies before `{}`, though the spaces suggest "
                      "otherwise; write `{}` or `{}`",
                      second, first, school, actual))
        .label(earlier.function->span, "applies last")
        .label(later.function->span, "applies first")
        .note("Functions have no precedence: a function's right argument is everything to its right.")
        .raise();
  }

  Context& cx_;
  Scope& scope_;
  Span phrase_;
  const Step* previous_ = nullptr;  // in this run, with two arguments
  const Step* highest_ = nullptr;   // in this run
};

[[noreturn]] void refuse_side_by_side(const Context& cx, const Item& first, const Item& second) {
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

const syntax::Name* bare_name(const Item& item) {
  return item.suffixes.empty() ? std::get_if<syntax::Name>(&item.atom) : nullptr;
}

const syntax::Name* bare_name(const syntax::Phrase& phrase) {
  return phrase.items.size() == 1 ? bare_name(phrase.items[0]) : nullptr;
}

bool is_side_by_side(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  const auto is_part = [&](const Item& item) {
    if (bare_name(item) != nullptr) return role_of(cx, scope, item) == Role::Value;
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
    if (role_of(cx, scope, item) == Role::Value) {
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
  Spacing spacing(cx, scope, phrase.span);
  for (const Step& step : reading.steps) spacing.check(step);
  return reading;
}

}  // namespace rosetta::check
