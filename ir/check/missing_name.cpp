#include "ir/check/missing_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/unicode.h"
#include "lexer/foreign_words.h"

namespace rosetta::check {
namespace {

std::vector<std::string> visible_names(const Scope& scope) {
  std::vector<std::string> names;
  for (const Scope* level = &scope; level != nullptr; level = level->parent) {
    const auto nearer = std::ssize(names);
    for (const auto& entry : level->bindings) names.push_back(entry.first);
    std::sort(names.begin() + nearer, names.end());
  }
  return names;
}

// Many short words are one slip from a predefined name, as `net` is from `det`, and seldom by a slip.
std::optional<std::string> likely_meant(const Context& cx, const Scope& scope, const std::string& text) {
  constexpr int kShortest = 4;
  std::vector<std::string> names = visible_names(scope);
  if (unicode::width(text) < kShortest) {
    std::erase_if(names, [&](const std::string& other) {
      return cx.predefined.bindings.contains(other) && !unicode::look_alike(text, other) &&
             unicode::fold_case(text) != other;
    });
  }
  return unicode::nearest(text, names);
}

// For `torch.exp`, that of `exp`.
std::string_view counterpart_at(const Context& cx, const syntax::Name& name) {
  const std::string_view rest = cx.sources[name.span.file].text().substr(name.span.end);
  if (counterpart(name.text).empty() || !rest.starts_with('.')) return counterpart(name.text);
  const std::size_t end = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", 1);
  const std::string_view of_field = counterpart(rest.substr(0, end).substr(1));
  return of_field.empty() ? counterpart(name.text) : of_field;
}

}  // namespace

void refuse_reading_collected(const syntax::Name& name, Span collected) {
  Fault("bad-collection", name.span,
        fmt::format("`{}` is being collected, so it has no value until its loop ends", name.text))
      .label(name.span, "read here")
      .label(collected, "collected here")
      .note("To read earlier iterations, declare it before the loop: the same statement then updates it.")
      .raise();
}

void refuse_unknown(Context& cx, Scope& scope, const syntax::Name& name) {
  const std::string& text = name.text;
  if (text == "⍺" || text == "⍵") {
    throw Error("missing-argument",
                scope.takes_omega
                    ? "`⍺` is the left argument, but this call gives none"
                    : fmt::format("`{}` is an argument of a `{{…}}` function, but stands in none", text),
                name.span);
  }
  for (const OpenLoop* loop : scope.loops) {
    if (const auto found = loop->targets.collects.find(text); found != loop->targets.collects.end()) {
      refuse_reading_collected(name, found->second);
    }
  }
  if (cx.recovery.any_name_may_exist || !cx.recovery.unknown_names.insert(text).second)
    throw AlreadyReported{};

  std::string advice = "; assign or define it before it is used";
  std::string note;
  const auto nearest = cx.reporter.is_full() ? std::nullopt : likely_meant(cx, scope, text);
  if (nearest && unicode::look_alike(text, *nearest)) {
    advice = fmt::format("; it only looks like `{}`", *nearest);
    note = unicode::describe_difference(text, *nearest) + ".";
  } else if (cx.ledger.has(text) && cx.ledger[cx.ledger.named(text)].declared.valid()) {
    advice = fmt::format("; axis {0} is no value, but its size is `≢[{0}]` and its coordinates are `⍳[{0}]`",
                         text);
  } else if (!counterpart(text).empty()) {
    advice = fmt::format("; {}", counterpart_at(cx, name));
  } else if (nearest) {
    advice = fmt::format("; did you mean `{}`?", *nearest);
  }
  for (const OpenLoop* loop : scope.loops) {
    if (loop->targets.assigned.contains(text))
      note = "A loop carries only a name that has a value before it starts.";
  }
  Fault("unknown-name", name.span, fmt::format("`{}` is not defined{}", text, advice)).note(note).raise();
}

}  // namespace rosetta::check
