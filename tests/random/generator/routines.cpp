// Sorting, reductions in groups, and linear algebra.
#include "generator/moves.h"

namespace rosetta::generator {
namespace {

constexpr std::int64_t kLargestMatrix = 40;  // past the size that routines do a vector of slices at a time

void grade(Builder& b) {
  const Value x = b.pick(true);
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  b.define(x.axes, fill(b.dice, {"⍋[{1}] {0}", "⍒[{1}] (3|{0})", "sort[{1}] {0}"}, x.name, axis.name), true);
}

// The keys lie far apart, so that no rounding changes their order.
void best_few(Builder& b) {
  const Value x = b.pick();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  if (b.dice.percent(25)) {
    b.define(x.axes - Axes{axis},
             fmt::format("sin median[{1}] ((tanh {0}) + 3 × ⌽[{1}] ⍳[{1}])", x.name, axis.name));
    return;
  }
  const std::string keys = fmt::format("((tanh {0}) + 3 × (65537 | (12345 × ⍳[{1}])))", x.name, axis.name);
  const Axis kept = b.new_axis(b.size(axis.least));
  b.define((x.axes - Axes{axis}) | Axes{kept},
           fill(b.dice, {"{0}[{1} = ⍒[{1}→{2}] {3}]", "{0}[{1} = ⍋[{1}→{2}] {3}]"}, x.name, axis.name,
                kept.name, keys));
}

void groups(Builder& b) {
  const Value x = b.pick();
  if (x.axes.empty()) return;
  const Axes reduced = b.dice.some_of(x.axes);
  const Axis group = b.any_axis(b.room_beside(x.axes - reduced), x.axes);
  const Value index = b.partner(b.dice.some_of(x.axes), true);
  const std::string brackets =
      fmt::format("[{0} → {1} = (≢[{1}] | {2})]", list(reduced), group.name, index.name);
  b.define((x.axes - reduced) | Axes{group},
           fill(b.dice, {"tanh (0.1 × +/{1} {0})", "¯2 ⌈ (⌈/{1} tanh {0})", "2 ⌊ (⌊/{1} tanh {0})"}, x.name,
                brackets));
}

// Its diagonal outweighs the rest, so it is well conditioned, and its eigenvalues lie apart.
void matrix(Builder& b) {
  const Value x = b.pick();
  if (x.axes.empty()) return;
  const Axis i = b.dice.one_of(x.axes);
  if (i.size > kLargestMatrix || i.size > b.room_beside(x.axes)) return;
  const Axis j = b.twin_of(i);
  if (has(x.axes, j)) return;
  const Axes others = x.axes - Axes{i};
  const Value a = b.define(
      x.axes | Axes{j},
      fmt::format(
          "((0.3 ÷ ≢[{1}]) × sin ({0} ∘.+ 2 × ρ[{1}→{2}] {0})) ∘.+ ((1 + ⍳[{1}]) × (⍳[{1}] ∘.= ⍳[{2}]))",
          x.name, i.name, j.name));
  const std::string axes = fmt::format("[{},{}]", i.name, j.name);
  const std::string any = b.dice.percent(50) ? a.name : fmt::format("(⌽[{}] {})", i.name, a.name);
  switch (b.dice.below(5)) {
    case 0: {
      const Axes own = b.dice.percent(50) ? Axes{b.any_axis(b.room_beside(a.axes), a.axes)} : Axes();
      const Value right = b.partner(b.dice.some_of(x.axes) | Axes{i} | own);
      b.define(others | own | Axes{j}, fmt::format("{} solve{} {}", any, axes, right.name));
      break;
    }
    case 1: b.define(a.axes, fmt::format("cholesky{} {}", axes, a.name)); break;
    case 2: b.define(others, fmt::format("sin logdet{} {}", axes, any)); break;
    case 3: b.define(others, fmt::format("det{} ({} ∘.÷ (1 + ⍳[{}]))", axes, any, j.name)); break;
    default: b.define(a.axes, fmt::format("{{(λ V) ← eigh{} ⍵ ⋄ V ∘.× sin λ}} {}", axes, a.name));
  }
}

constexpr Move kMoves[] = {{1, grade}, {1, best_few}, {2, groups}, {3, matrix}};

}  // namespace

std::span<const Move> routine_moves() { return kMoves; }

}  // namespace rosetta::generator
