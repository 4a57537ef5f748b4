// Element-wise functions, reductions, scans, contractions and draws.
#include <algorithm>
#include <array>
#include <cmath>

#include "generator/moves.h"
#include "lexer/primitives.h"

namespace rosetta::generator {
namespace {

const char* outer_mark(const Value& x, const Value& y) {
  return same(x.axes, y.axes) || x.axes.empty() || y.axes.empty() ? "" : "∘.";
}

// A second argument: an earlier value, or one with all or some of the axes of the first.
Value companion(Builder& b, const Value& x) {
  if (b.dice.percent(40)) return b.partner(x.axes, x.whole);
  if (b.dice.percent(50)) return b.partner(b.dice.some_of(x.axes), x.whole);
  return b.pick(x.whole);
}

// One that is not tame on every real, as a logarithm is not, gets an argument between 0.1 and 0.9.
std::string elementary_call(Dice& dice, const std::string& argument) {
  std::vector<const PrimitiveRow*> rows;
  for (const PrimitiveRow& row : primitives()) {
    if (row.elementary.exists()) rows.push_back(&row);
  }
  const PrimitiveRow& row = *dice.one_of(rows);
  const bool is_tame =
      std::ranges::all_of(std::array{-1e3L, -1.57L, -1.0L, 0.0L, 1.0L, 1.57L, 1e3L},
                          [&](long double x) { return std::abs(row.elementary.exact(x)) < 10; });
  return fmt::format("{} ({}{})", row.glyph, is_tame ? "" : "0.5 + 0.4 × sin ", argument);
}

void one_argument(Builder& b) {
  const Value x = b.pick();
  if (b.dice.percent(15)) {
    b.define(x.axes, elementary_call(b.dice, x.name));
    return;
  }
  b.define(x.axes, fill(b.dice,
                        {"−{0}",
                         "|({0} − 0.137)",
                         "×({0} − 0.137)",
                         "⌊(0.213 + 2×{0})",
                         "⌈(0.213 − 2×{0})",
                         "round (0.213 + 2×{0})",
                         "÷(1.5 + {0}²)",
                         "√(0.5 + {0}²)",
                         "*tanh {0}",
                         "*−{0}²",
                         "⍟(1.5 + sin {0})",
                         "{0}²",
                         "(tanh {0})*3",
                         "(1.5 + cos {0}) pow ¯0.7",
                         "(1.5 + sin {0}) atan2 {0}",
                         "sigmoid {0}",
                         "relu ({0} − 0.137)",
                         "softplus {0}",
                         "gelu {0}",
                         "gelu_tanh {0}",
                         "÷(1 + *−{0})",
                         "⍟(1 + *{0})",
                         "(*{0}) ÷ (1 + *{0})",
                         "{{+/[own] (⍵ ∘.× sin ⍳[own=3])}} {0}",
                         "⍟÷(1 + *−{0})",
                         "0.7 | ({0} + 0.137)",
                         "0.3 + 1.5×{0}",
                         "{0} ÷ 3",
                         "{0} × sigmoid {0}"},
                        x.name));
}

void two_arguments(Builder& b) {
  const Value x = b.pick();
  const Value y = companion(b, x);
  if (!b.fits(x.axes | y.axes)) return;
  b.define(x.axes | y.axes,
           fill(b.dice,
                {"{0} {2}+ {1}", "{1} {2}− {0}", "{0} {2}× {1}", "{1} {2}× tanh {0}",
                 "{0} {2}÷ (1.5 + sin {1})", "{0} {2}⌈ ({1} + 0.137)", "{1} {2}⌊ ({0} + 0.137)",
                 "(1.5 + sin {0}) {2}pow tanh {1}", "(1.5 + sin {1}) {2}| ({0} + 0.137)"},
                x.name, y.name, outer_mark(x, y)));
}

void whole_arithmetic(Builder& b) {
  const Value x = b.pick(true);
  const Value y = companion(b, x);
  if (!b.fits(x.axes | y.axes)) return;
  b.define(x.axes | y.axes,
           fill(b.dice,
                {"{0} {2}+ {1}", "{0} {2}− {1}", "¯101 | ({0} {2}× {1})", "{0} {2}⌈ −{1}", "(|{0}) {2}⌊ {1}",
                 "(¯7 | {0}) {2}| {1}", "(3 | {0}) {2}= (3 | {1})", "{0} {2}≠ ×{1}", "{0} {2}≤ {1}",
                 "(2 | {0}) {2}∧ {1}", "(2 | {0}) {2}∨ ~{1}"},
                x.name, y.name, outer_mark(x, y)),
           true);
}

void whole_to_real(Builder& b) {
  const Value x = b.pick(true);
  const Value y = b.partner(x.axes);
  b.define(x.axes, fill(b.dice,
                        {"{0} ÷ 255", "sin {0}", "{1} × (3 | {0})", "{1} + ×{0}", "{1} × ⌊ {0}÷¯3",
                         "{1} + ⌈ 7÷(1 + |{0})"},
                        x.name, y.name));
}

void compare(Builder& b) {
  const Value x = b.pick();
  const Value y = companion(b, x);
  if (!b.fits(x.axes | y.axes)) return;
  b.define(x.axes | y.axes,
           fill(b.dice,
                {"{0} {2}> ({1} + 0.137)", "{0} {2}≤ ({1} + 0.137)", "({0} > 0.137) {2}∧ ({1} < 0.213)",
                 "(⌊(0.213 + {0})) {2}= ⌊(0.137 + {1})"},
                x.name, y.name, outer_mark(x, y)),
           true);
}

void choose(Builder& b) {
  const Value x = b.pick();
  const Value y = b.partner(x.axes);
  const Value mask = b.partner(x.axes, true);
  b.define(x.axes, fill(b.dice,
                        {"({0} > 0.137) where (√{0}, {1})", "({1} < 0.213) where (0, {0})",
                         "(2 | {2}) where ({0}, {1})", "({0} < ¯0.137) where (⍟−{0}, 1)"},
                        x.name, y.name, mask.name));
}

void coordinates(Builder& b) {
  const Value x = b.pick();
  const Axis first = x.axes.empty() ? b.any_axis(b.context.room, {}) : b.dice.one_of(x.axes);
  const Axis second = b.dice.one_of(x.axes | Axes{first});
  b.define(x.axes | Axes{first, second},
           fill(b.dice, {"{0} ∘.× (⍳[{1}] ∘.≥ ⍳[{2}])", "{0} ∘.+ sin (⍳[{1}] ∘.+ 3×⍳[{2}])"}, x.name,
                first.name, second.name));
}

void literal(Builder& b) {
  const Axis axis = b.new_axis(b.dice.between(2, 6));
  const bool whole = b.dice.percent(50);
  std::string numbers;
  for (std::int64_t at = 0; at < axis.size; ++at) {
    numbers += fmt::format(" {}{}", b.dice.below(3), whole ? "" : ".25");
  }
  const Value value{b.new_name("v"), {axis}, whole};
  b.write(fmt::format("{} : [{}] ←{}", value.name, axis.name, numbers), value);
  b.introduce(value);
}

void reduce(Builder& b) {
  const Value x = b.pick_any();
  const Axes over = b.dice.some_of(x.axes);
  if (over.empty()) return;
  b.define(x.axes - over,
           x.whole ? fill(b.dice,
                          {"251 | +/[{1}] {0}", "⌈/[{1}] {0}", "⌊/[{1}] {0}", "∧/[{1}] {0}",
                           "∨/[{1}] ({0} > 200)"},
                          x.name, list(over))
                   : fill(b.dice,
                          {"(+/[{1}] {0}) ÷ √≢[{1}]", "mean[{1}] {0}", "⌈/[{1}] {0}", "⌊/[{1}] {0}",
                           "×/[{1}] (1 + (sin {0}) ÷ ≢[{1}])", "variance[{1}] {0}", "logsumexp[{1}] {0}",
                           "⍟ mean[{1}] *{0}", "(norm[{1}] ({0} + 0.137)) ÷ √≢[{1}]"},
                          x.name, list(over)),
           x.whole);
}

void find_best(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  // Reals that should be equal may differ in their last bit, so fresh noise tells them apart.
  const std::string scores = x.whole ? x.name : x.name + " + " + b.input(x.axes).name;
  b.define(x.axes - Axes{axis}, fill(b.dice, {"argmax[{1}] ({0})", "argmin[{1}] ({0})"}, scores, axis.name),
           true);
}

void normalise(Builder& b) {
  const Value x = b.pick();
  const Axes over = b.dice.some_of(x.axes);
  if (over.empty()) return;
  b.define(x.axes, fill(b.dice,
                        {"softmax[{1}] {0}", "≢[{1}] × softmax[{1}] {0}", "logsoftmax[{1}] {0}",
                         "{0} − ⌈/[{1}] {0}", "{0} − mean[{1}] {0}", "{0} ÷ √(0.1 + mean[{1}] {0}²)",
                         "({0} − mean[{1}] {0}) ÷ √(0.1 + variance[{1}] {0})"},
                        x.name, list(over)));
}

void scan(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  b.define(x.axes,
           x.whole
               ? fill(b.dice, {"251 | +\\[{1}] {0}", "⌈\\[{1}] {0}", "∧\\[{1}] {0}", "∨\\[{1}] ({0} > 200)"},
                      x.name, axis.name)
               : fill(b.dice,
                      {"(+\\[{1}] {0}) ÷ √≢[{1}]", "⌈\\[{1}] {0}", "⌊\\[{1}] {0}",
                       "×\\[{1}] (1 + (sin {0}) ÷ ≢[{1}])"},
                      x.name, axis.name),
           x.whole);
}

void contract(Builder& b) {
  const Value x = b.pick_any();
  Value y = b.pick(x.whole);
  if ((x.axes & y.axes).empty() || b.dice.percent(60)) {
    const Axes shared = b.dice.some_of(x.axes);
    y = b.partner(shared | Axes{b.any_axis(b.room_beside(shared), x.axes)}, x.whole);
  }
  const Axes over = b.dice.some_of(x.axes & y.axes);
  const Axes kept = (x.axes | y.axes) - over;
  if (over.empty() || !b.fits(kept) || !b.fits(kept | over, Builder::kWorkPerElement)) return;
  b.define(kept,
           x.whole ? fill(b.dice, {"251 | ({0} +.×[{2}] {1})", "{0} ⌊.+[{2}] {1}", "{0} ∨.=[{2}] {1}"},
                          x.name, y.name, list(over))
                   : fill(b.dice,
                          {"({0} +.×[{2}] {1}) ÷ √≢[{2}]", "({1} +.×[{2}] {0}) ÷ √≢[{2}]",
                           "(+/[{2}] {0} × {1}) ÷ √≢[{2}]", "{0} ⌊.+[{2}] {1}", "{0} ⌈.×[{2}] {1}",
                           "mean[{2}] ({0} ∘.− {1})²"},
                          x.name, y.name, list(over)),
           x.whole);
}

void draw(Builder& b) {
  if (b.context.repeatable) return;
  const Value x = b.pick();
  if (x.axes.empty()) return;
  b.define(x.axes, fill(b.dice, {"{0} + normal[{1}]", "{0} × uniform {0}", "0.3 drop {0}"}, x.name,
                        list(b.dice.shuffled(x.axes))));
}

void detach(Builder& b) {
  if (b.context.repeatable) return;
  const Value x = b.pick();
  b.define(x.axes, fmt::format("{0} × detach sin {0}", x.name));
  b.detaches = true;
}

constexpr std::array<Move, 15> kMoves = {{{14, one_argument},
                                          {14, two_arguments},
                                          {3, whole_arithmetic},
                                          {2, whole_to_real},
                                          {2, compare},
                                          {3, choose},
                                          {2, coordinates},
                                          {1, literal},
                                          {9, reduce},
                                          {2, find_best},
                                          {5, normalise},
                                          {4, scan},
                                          {9, contract},
                                          {2, draw},
                                          {1, detach}}};

}  // namespace

std::span<const Move> arithmetic_moves() { return kMoves; }

}  // namespace rosetta::generator
