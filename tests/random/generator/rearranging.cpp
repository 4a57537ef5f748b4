// Everything that moves data and does no arithmetic.
#include <algorithm>
#include <array>
#include <set>

#include "generator/moves.h"

namespace rosetta::generator {
namespace {

void select(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  b.define(x.axes - Axes{axis}, fmt::format("{}[{}={}]", x.name, axis.name, scalar_index(b, axis)), x.whole);
}

void gather(Builder& b) {
  const Value x = b.pick_any();
  const Axes indexed = b.dice.some_of(x.axes);
  Axes result = x.axes - indexed;
  std::vector<std::string> indices;
  for (const Axis& axis : indexed) {
    const Value index = b.dice.percent(40)   ? b.pick(true)
                        : b.dice.percent(40) ? b.partner(b.dice.some_of(x.axes), true)
                                             : b.input({b.any_axis(b.room_beside(result), {})}, true);
    result = result | index.axes;
    indices.push_back(fill(b.dice, {"{0}=≢[{0}] | {1}", "{0}=≢[{0}] | {1}", "{0}=1.0 × (≢[{0}] | {1})"},
                           axis.name, index.name));
  }
  if (indexed.empty() || !b.fits(result)) return;
  b.define(result, fmt::format("{}[{}]", x.name, fmt::join(indices, ", ")), x.whole);
}

void permute(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  if (!b.context.repeatable && axis.size <= 130 && b.dice.percent(25)) {
    b.define(x.axes, fmt::format("{0}[{1}=shuffle[{1}]]", x.name, axis.name), x.whole);
    return;
  }
  b.define(x.axes,
           fill(b.dice, {"⌽[{1}] {0}", "⌽[{1}] {0}", "{0}[{1}=≢[{1}] | (1 + ⍳[{1}])]"}, x.name, axis.name),
           x.whole);
}

void transpose(Builder& b) {
  const Value x = b.pick_any();
  std::set<std::int64_t> sizes;  // axes of different sizes are not ≅, which ⍉ refuses
  for (const Axis& axis : x.axes) sizes.insert(axis.size);
  if (sizes.size() == x.axes.size()) b.define(x.axes, "⍉" + x.name, x.whole);
}

void repeat(Builder& b) {
  const Value x = b.pick_any();
  const Value wide{b.new_name("v"), x.axes | Axes{b.any_axis(b.room_beside(x.axes), x.axes)}, x.whole};
  b.write(fmt::format("{0}r : [{1}{2}…] ← {3} ⋄ {0} : [{4}] ← {0}r", wide.name, list(x.axes),
                      x.axes.empty() ? "" : ", ", x.name, list(b.dice.shuffled(wide.axes))),
          wide);
  b.introduce(wide);
}

void update(Builder& b) {
  const Value x = b.pick_any();
  const Axes indexed = b.dice.some_of(x.axes);
  if (indexed.empty()) return;
  std::vector<std::string> indices;
  for (const Axis& axis : indexed) indices.push_back(axis.name + "=" + scalar_index(b, axis));
  const Value updated = b.define(x.axes, x.name, x.whole);
  const std::string slice = fmt::format("{}[{}]", updated.name, fmt::join(indices, ", "));
  const Value other = b.partner(x.axes - indexed, x.whole);
  b.write(fill(b.dice, {"{0} ← {1}", "{0} ← {0} + {1}", "{0} ← 1"}, slice, other.name));
  b.visible.pop_back();
  b.introduce(updated);
}

// The indices name each element at most once.
void update_with_arrays(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  const Axes others = x.axes - Axes{axis};
  const Axes added = b.dice.percent(75) ? Axes{b.any_axis(axis.least, others)} : Axes{};
  const Value start = b.partner(b.dice.percent(50) && !added.empty() ? Axes{} : b.dice.some_of(others), true);
  const std::string index =
      added.empty()
          ? fmt::format("≢[{}] | {}", axis.name, start.name)
          : fill(b.dice, {"((1 + ≢[{0}] − ≢[{1}]) | {2}) ∘.+ ⍳[{1}]", "≢[{0}] | ({2} ∘.− ⍳[{1}])", "⌽⍳[{1}]"},
                 axis.name, added[0].name, start.name);
  const Value updated = b.define(x.axes, x.name, x.whole);
  const std::string slice = fmt::format("{}[{}={}]", updated.name, axis.name, index);
  const Value other = b.partner(others | added, x.whole);
  b.write(fill(b.dice, {"{0} ← {1}", "{0} ← {0} + {1}", "{0} ← 1"}, slice, other.name));
  b.visible.pop_back();
  b.introduce(updated);
}

void rename(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  Axis prime = axis;
  prime.name += "′";
  if (has(x.axes, prime)) {
    b.define(x.axes, fmt::format("ρ[{1}→{2}, {2}→{1}] {0}", x.name, axis.name, prime.name), x.whole);
    return;
  }
  const Axis twin = b.dice.percent(50) ? prime : b.twin_of(axis);
  b.define((x.axes - Axes{axis}) | Axes{twin}, fmt::format("ρ[{}→{}] {}", axis.name, twin.name, x.name),
           x.whole);
}

void fuse(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.size() < 2) return;
  const Axes factors = b.dice.shuffled(x.axes);
  const Axis& major = factors[0];
  const Axis& minor = factors[1];
  const Axis fused = b.product_of(major, minor).whole;
  b.define((x.axes - Axes{major, minor}) | Axes{fused},
           fmt::format("ρ[{}×{}→{}] {}", major.name, minor.name, fused.name, x.name), x.whole);
}

// A value with the whole of one of these composites, and neither part. If it has no such axis, it is given
// one.
std::pair<Value, Composite> with_composite(Builder& b, bool is_product) {
  const Value x = b.pick();
  for (const Composite& old : is_product ? b.products : b.sums) {
    if (has(x.axes, old.whole) && !has(x.axes, old.first) && !has(x.axes, old.second)) return {x, old};
  }
  const Axes over = b.dice.some_of(x.axes);
  const std::int64_t most = std::min(b.room_beside(x.axes - over), Builder::kWorkPerElement);
  const Axis first = b.free_axis(b.size(is_product ? std::min<std::int64_t>(most, 4) : most / 2));
  const std::int64_t rest = b.size(is_product ? most / first.size : most / 2);
  const Composite made = b.may_bound() && !first.varies && b.dice.percent(70)
                             ? b.solved(is_product, first, rest)
                         : is_product ? b.product_of(first, b.free_axis(rest))
                                      : b.sum_of(first, b.free_axis(rest));
  const Axes axes = (x.axes - over) | Axes{made.whole};
  return {b.define(axes, b.blend({x, b.input({made.whole})}, axes)), made};
}

void factor(Builder& b) {
  const auto [x, product] = with_composite(b, true);
  b.define(
      (x.axes - Axes{product.whole}) | Axes{product.first, product.second},
      fmt::format("ρ[{}→{}×{}] {}", product.whole.name, product.first.name, product.second.name, x.name));
}

void join(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis first = b.dice.one_of(x.axes);
  const Axes others = x.axes - Axes{first};
  const Axis second = b.any_axis(b.room_beside(others), x.axes);
  const Axis sum = b.sum_of(first, second).whole;
  const Value y = b.partner(others | Axes{second}, x.whole);
  b.define(others | Axes{sum}, fmt::format("join[{}] ({}, {})", sum.name, x.name, y.name), x.whole);
}

void split(Builder& b) {
  const auto [x, sum] = with_composite(b, false);
  const Axes others = x.axes - Axes{sum.whole};
  const Value first{b.new_name("v"), others | Axes{sum.first}};
  const Value second{b.new_name("v"), others | Axes{sum.second}};
  b.write(fmt::format("({} {}) ← split[{}] {}", first.name, second.name, sum.whole.name, x.name));
  b.introduce(first);
  b.introduce(second);
}

void stack(Builder& b) {
  const Value x = b.pick_any();
  const Axis axis = b.new_axis(b.dice.between(2, 4));
  if (!b.fits(x.axes | Axes{axis})) return;
  std::vector<std::string> parts = {x.name};
  while (std::ssize(parts) < axis.size) {
    parts.push_back(b.dice.percent(20) ? "1" : b.partner(x.axes, x.whole).name);
  }
  b.define(x.axes | Axes{axis},
           fmt::format("stack[{}] ({})", axis.name, fmt::join(b.dice.shuffled(parts), ", ")), x.whole);
}

void unstack(Builder& b) {
  const Value x = b.pick_any();
  const auto axis =
      std::ranges::find_if(x.axes, [](const Axis& a) { return !a.varies && a.size >= 2 && a.size <= 4; });
  if (axis == x.axes.end()) return;
  std::vector<std::string> names(axis->size);
  for (std::string& name : names) name = b.new_name("v");
  b.write(fmt::format("({}) ← unstack[{}] {}", fmt::join(names, " "), axis->name, x.name));
  for (const std::string& name : names) b.introduce({name, x.axes - Axes{*axis}, x.whole});
}

void window(Builder& b) {
  const Value x = b.pick_any();
  if (x.axes.empty()) return;
  const Axis source = b.dice.one_of(x.axes);
  const Axis kernel = b.any_axis(5, x.axes);
  WindowShape shape{.stride = b.dice.one_of({1, 1, 2, 3}), .dilation = b.dice.one_of({1, 1, 1, 2})};
  const std::int64_t span = 1 + shape.dilation * (kernel.size - 1);
  shape.padding = b.dice.below(1 + shape.dilation * (kernel.least - 1));
  if (source.least + 2 * shape.padding < span) return;
  const Window slid = declare_window(b, source, kernel, shape);
  const Axes positions = (x.axes - Axes{source}) | Axes{slid.position};
  const char* filler = shape.padding == 0 ? "" : x.whole ? "7 " : b.dice.one_of({"0 ", "0 ", "0.5 "});
  const std::string windows = fmt::format("{}⧉[{}] {}", filler, slid.text, x.name);
  if (b.fits(positions | Axes{kernel}) && b.dice.percent(50)) {
    b.define(positions | Axes{kernel}, windows, x.whole);
  } else {
    b.define(positions, fill(b.dice, {"⌈/[{1}] {0}", "+/[{1}] {0}"}, windows, kernel.name), x.whole);
  }
}

constexpr std::array<Move, 17> kMoves = {{{3, select},
                                          {5, gather},
                                          {3, permute},
                                          {1, transpose},
                                          {2, repeat},
                                          {3, update},
                                          {14, update_with_arrays, &Features::caches},
                                          {3, rename},
                                          {3, fuse},
                                          {2, factor},
                                          {4, factor, &Features::sizes},
                                          {2, join},
                                          {2, split},
                                          {4, split, &Features::sizes},
                                          {2, stack},
                                          {2, unstack},
                                          {5, window}}};

}  // namespace

std::string scalar_index(Builder& b, const Axis& axis) {
  if (!b.context.loops.empty() && b.dice.percent(60)) {
    const Axis loop = b.dice.one_of(b.context.loops);
    return loop == axis ? loop.name : fmt::format("≢[{}] | {}", axis.name, loop.name);
  }
  if (b.dice.percent(50)) return std::to_string(b.dice.below(axis.least));
  return fmt::format("≢[{}] | {}", axis.name, b.partner({}, true).name);
}

Window declare_window(Builder& builder, const Axis& source, const Axis& kernel, const WindowShape& shape) {
  const auto positions = [&](std::int64_t length, std::int64_t taps) {
    return 1 + (length + 2 * shape.padding - shape.dilation * (taps - 1) - 1) / shape.stride;
  };
  const auto times = [](std::int64_t factor) { return factor == 1 ? "" : std::to_string(factor); };
  const std::string text =
      fmt::format("{} → {}{{0}} + {}{}{}", source.name, times(shape.stride), times(shape.dilation),
                  kernel.name, shape.padding == 0 ? "" : fmt::format(" − {}", shape.padding));
  const std::string declaration =
      varies({source, kernel})
          ? "window " + text
          : fmt::format("axis {{0}} = 1 + ⌊(((≢[{}] + {}) − (1 + {} × ≢[{}])) ÷ {})", source.name,
                        2 * shape.padding + shape.dilation, shape.dilation, kernel.name, shape.stride);
  const Axis position = builder.related_axis({source, kernel}, positions(source.size, kernel.least),
                                             positions(source.least, kernel.size), declaration);
  return {position, fmt::format(fmt::runtime(text), position.name)};
}

std::span<const Move> rearranging_moves() { return kMoves; }

}  // namespace rosetta::generator
