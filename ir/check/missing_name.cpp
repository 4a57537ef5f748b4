#include "ir/check/missing_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/unicode.h"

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

// What M has for a word of NumPy, PyTorch or Python; empty if the word is none of these.
std::string_view counterpart(std::string_view word) {
  static const std::map<std::string_view, std::string_view> kCounterparts = {
      {"exp", "the exponential is `*X`"},
      {"log", "the logarithm is `⍟X`, typed `\\log`"},
      {"sqrt", "the square root is `√X`, typed `\\sqrt`"},
      {"abs", "the absolute value is `|X`"},
      {"floor", "the floor is `⌊X`, typed `\\min`"},
      {"ceil", "the ceiling is `⌈X`, typed `\\max`"},
      {"sum", "a sum along the axis a is `+/[a] X`"},
      {"prod", "a product along the axis a is `×/[a] X`"},
      {"cumsum", "a running sum along the axis a is `+\\[a] X`"},
      {"max", "a maximum is `A ⌈ B` or `⌈/[a] X`, typed `\\max`"},
      {"min", "a minimum is `A ⌊ B` or `⌊/[a] X`, typed `\\min`"},
      {"matmul", "a matrix product is `A +.×[a] B`"},
      {"dot", "a dot product is `A +.× B`"},
      {"len", "the size of the axis a is `≢[a]`"},
      {"range", "the coordinates of the axis a are `⍳[a]`"},
      {"arange", "the coordinates of the axis a are `⍳[a]`"},
      {"zeros", "an array of zeros is declared, as in `X : [a, b] ← 0`"},
      {"ones", "an array of ones is declared, as in `X : [a, b] ← 1`"},
      {"randn", "normal random numbers are `normal[a, b]`"},
      {"rand", "uniform random numbers are `uniform[a, b]`"},
      {"grad", "a gradient is `∇W L`, typed `\\grad`"},
      {"pi", "the constant is `π`, typed `\\pi`"},
      {"inf", "infinity is `∞`, typed `\\infty`"},
      {"True", "true is 1"},
      {"False", "false is 0"},
      {"if", "`if C {…}` is a statement; choose between values with `C where (A, B)`"},
      {"while", "a loop has a bound, as in `for step ≤ 100 {…} until C`"},
      {"return", "a function's result is its last expression"},
      {"print", "an expression on its own prints its value"},
  };
  const auto found = kCounterparts.find(word);
  return found == kCounterparts.end() ? "" : found->second;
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
  const auto nearest = cx.reporter.is_full() ? std::nullopt : unicode::nearest(text, visible_names(scope));
  if (nearest && unicode::look_alike(text, *nearest)) {
    advice = fmt::format("; it only looks like `{}`", *nearest);
    note = unicode::describe_difference(text, *nearest) + ".";
  } else if (cx.ledger.has(text) && cx.ledger[cx.ledger.named(text)].declared.valid()) {
    advice = fmt::format("; axis {0} is no value, but its size is `≢[{0}]` and its coordinates are `⍳[{0}]`",
                         text);
  } else if (!counterpart(text).empty()) {
    advice = fmt::format("; {}", counterpart(text));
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
