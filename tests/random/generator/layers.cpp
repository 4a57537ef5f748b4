// The shapes of real models, which are what the planner tiles, packs and splits among threads.
#include <algorithm>
#include <array>
#include <cmath>

#include "generator/moves.h"

namespace rosetta::generator {
namespace {

std::int64_t root(std::int64_t number) { return static_cast<std::int64_t>(std::sqrt(number)); }

// A value with exactly these axes: a new input, or one that continues the program.
Value activations(Builder& b, const Axes& axes) {
  if (b.visible.empty() || b.dice.percent(50)) return b.partner(axes);
  const Value x = b.pick();
  return b.define(axes, b.blend({x, b.input(axes)}, axes));
}

void dense(Builder& b) {
  const Value x = b.pick();
  if (x.axes.empty()) return;
  const Axis in = b.dice.one_of(x.axes);
  const Axes batch = x.axes - Axes{in};
  const std::int64_t most =
      std::min({b.room_beside(batch), b.room_beside({in}), Builder::kWorkPerElement * b.room_beside(x.axes)});
  const Axis out = b.any_axis(most, x.axes);
  const Value weights = b.partner({in, out});
  const Value bias = b.partner({out});
  b.define(batch | Axes{out},
           fill(b.dice,
                {"({0} +.×[{3}] {1}) ÷ √≢[{3}]", "tanh ({2} ∘.+ ({1} +.×[{3}] {0}) ÷ √≢[{3}])",
                 "relu ({2} ∘.+ ({0} +.×[{3}] {1}) ÷ √≢[{3}])", "(gelu {0}) +.×[{3}] ({1} ÷ √≢[{3}])"},
                x.name, weights.name, bias.name, in.name));
}

void convolve(Builder& b) {
  if (b.context.room < 64) return;
  const bool is_wide = b.sketch.f32 && b.context.room > 50'000;  // enough for Winograd's method
  const Axis batch = b.free_axis(b.dice.between(1, is_wide ? 2 : 3));
  const std::int64_t most_channels = std::min<std::int64_t>(root(b.context.room) / 5 + 1, 20);
  const Axis channels = b.new_axis(is_wide ? b.dice.between(12, 33) : b.size(most_channels));
  const Axis filters = b.new_axis(is_wide ? b.dice.between(24, 33) : b.size(2 * most_channels));
  const std::int64_t pixels = b.room_beside({batch, filters}) / (1 + channels.size / 4);
  const bool is_usual = is_wide || b.dice.percent(50);  // square
  const std::int64_t taps = is_wide ? b.dice.between(3, 5) : 3;
  const std::int64_t stride = is_wide && taps > 3 && b.dice.percent(40) ? 2 : 1;
  const bool pads = b.dice.percent(50);

  Axes image;
  Axes kernel;
  Axes result = {batch, filters};
  std::vector<std::string> windows;
  for (int left = 2; left > 0; --left) {
    kernel.push_back(b.new_axis(is_usual ? taps : b.dice.between(1, 4)));
    const std::int64_t most = left == 2 ? root(pixels) : pixels / image[0].size;
    const std::int64_t side = is_wide ? b.dice.between(23, 28) - 5 * (batch.size - 1) : b.size(most);
    image.push_back(b.free_axis(std::max(kernel.back().size, side), pads ? 1 : kernel.back().size));
    const Window window = declare_window(
        b, image.back(), kernel.back(),
        {.stride = is_usual ? stride : b.dice.between(1, 2), .padding = pads ? kernel.back().size / 2 : 0});
    result.push_back(window.position);
    windows.push_back(window.text);
  }
  const Value x = activations(b, image | Axes{batch, channels});
  const Value weights = b.input(kernel | Axes{filters, channels});
  const std::string sums =
      fmt::format("(+/[{0}] {1} × {2}⧉[{3}] {4}) ÷ √≢[{0}]", list(kernel | Axes{channels}), weights.name,
                  pads ? "0 " : "", fmt::join(windows, ", "), x.name);
  b.define(result,
           b.dice.percent(50) ? sums : fmt::format("relu ({} ∘.+ {})", b.input({filters}).name, sums));
}

void attend(Builder& b) {
  const Axis head = b.free_axis(b.dice.between(1, 3));
  const Axis query = b.free_axis(b.size(root(b.room_beside({head}))));
  const Axis key = b.dice.percent(50) ? b.twin_of(query) : b.free_axis(b.size(b.room_beside({head, query})));
  const std::int64_t most_width = std::min(b.room_beside({head, key}), Builder::kWorkPerElement + 1);
  const Axis depth = b.new_axis(b.size(most_width));
  const Axis width = b.dice.percent(50) ? depth : b.new_axis(b.size(most_width));
  const Value queries = activations(b, {head, query, depth});
  const Value keys = b.input(b.dice.percent(80) ? Axes{head, key, depth} : Axes{key, depth});
  const Value values = b.input({head, key, width});
  const Value scores = b.define(
      {head, query, key}, fmt::format("({0} +.×[{2}] {1}) ÷ √≢[{2}]", queries.name, keys.name, depth.name));
  const std::string weights =
      fill(b.dice, {"softmax[{2}] {0}", "softmax[{2}] (⍳[{1}] ∘.≥ ⍳[{2}]) where ({0}, ¯∞)"}, scores.name,
           query.name, key.name);
  b.define({head, query, width}, fmt::format("({}) +.×[{}] {}", weights, key.name, values.name));
}

void classify(Builder& b) {
  const Value scores = b.pick();
  if (scores.axes.empty()) return;
  const Axis classes = b.dice.one_of(scores.axes);
  const Value labels = b.partner(scores.axes - Axes{classes}, true);
  b.define(labels.axes,
           fmt::format("(≢[{0}] | {1}) crossentropy[{0}] {2}", classes.name, labels.name, scores.name));
}

void layer_norm(Builder& b) {
  const Value x = b.pick();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  if (axis.least < 4) return;  // too few elements may be nearly equal, and their rounding is then magnified
  const Value residual = b.input(x.axes);
  const Value gain = b.partner({axis});
  b.define(x.axes,
           fmt::format("{} ∘.× layernorm[{}] ({} + {})", gain.name, axis.name, x.name, residual.name));
}

// Long enough to be summed in blocks, or by several threads.
void long_reduction(Builder& b) {
  const Axis few = b.free_axis(b.dice.between(1, 9));
  const std::int64_t most = 4 * b.room_beside({few});
  const Axis many = b.free_axis(b.dice.between(most / 2, most));
  const Value x = b.input({few, many});
  if (b.dice.percent(40)) {
    const Axis out = b.new_axis(b.size(8));
    b.define({few, out},
             fmt::format("({0} +.× {1}) ÷ √≢[{2}]", x.name, b.input({many, out}).name, many.name));
    return;
  }
  const Axes over = b.dice.percent(70) ? Axes{many} : x.axes;
  b.define(x.axes - over, fill(b.dice,
                               {"(+/[{1}] {0}) ÷ √≢[{1}]", "⌈/[{1}] sin (3×{0})", "logsumexp[{1}] {0}",
                                "variance[{1}] {0}", "mean[{1}] (+\\[{2}] {0}) ÷ √≢[{2}]"},
                               x.name, list(over), many.name));
}

// No axis, or one that fits beside this and has at most that size.
Axes maybe_axis(Builder& b, const Axis& beside, std::int64_t most, const Axes& avoid) {
  if (b.dice.percent(45)) return {};
  return {b.any_axis(std::min(b.room_beside({beside}), most), avoid)};
}

// A mask that ends at run time, perhaps in another place for each row. It may hide nothing or, if allowed,
// all.
std::string write_mask(Builder& b, const Axis& place, const Axes& rows, bool may_hide_all) {
  const std::string start = !b.context.loops.empty() && b.dice.percent(50)
                                ? "17 × " + b.dice.one_of(b.context.loops).name
                                : b.partner(b.dice.percent(30) ? rows : Axes{}, true).name;
  const std::string end =
      fmt::format("(({} | ({})) + {}){}", place.size + 6, start, may_hide_all ? "¯3" : "1",
                  rows.empty() ? "" : " ∘.+ ⍳[" + rows[0].name + "]");
  const std::string condition =
      may_hide_all && b.dice.percent(35)
          ? fill(b.dice, {"⍳[{0}] ∘.> ({1})", "(⍳[{0}] ∘.≤ ({1})) ∧ (({1}) ∘.< (⍳[{0}] + 20))"}, place.name,
                 end)
          : fill(b.dice, {"⍳[{0}] ∘.≤ ({1})", "⍳[{0}] ∘.< ({1})", "({1}) ∘.≥ ⍳[{0}]", "~(⍳[{0}] ∘.≥ ({1}))"},
                 place.name, end);
  const std::string mask = b.new_name("m");
  b.write(fmt::format("{} : [{}, …] ← {}", mask, list(rows | Axes{place}), condition));
  return mask;
}

// As in attention to a cache.
void mask_a_tail(Builder& b) {
  const Axis place = b.free_axis(b.dice.between(64, 130));
  const Axes rows = maybe_axis(b, place, 9, {place});
  const Axes masked = rows | Axes{place};
  const Axes axes = masked | Axes{b.any_axis(b.room_beside(masked), {})};
  const Value x = activations(b, axes);
  const bool is_softmax = b.dice.percent(45);  // of nothing, that is NaN until the passes have run
  const std::string mask = write_mask(b, place, rows, !is_softmax);
  if (!is_softmax && b.dice.percent(65)) {
    b.define(axes - Axes{place},
             fill(b.dice,
                  {"mean[{2}] {1} where (tanh {0}, 0)", "mean[{2}] {1} where (0, {0})",
                   "tanh ⌈/[{2}] {1} where ({0}, ¯∞)", "tanh ⌊/[{2}] {1} where ({0}, ∞)",
                   "×/[{2}] {1} where (1 + (sin {0}) ÷ 64, 1)", "tanh logsumexp[{2}] {1} where ({0}, ¯∞)"},
                  x.name, mask, place.name));
    return;
  }
  const std::string weights =
      is_softmax
          ? fill(b.dice,
                 {"softmax[{2}] {1} where ({0}, ¯∞)", "softmax[{2}] (({0} + ({1} where (0, ¯∞))) ÷ 2)"},
                 x.name, mask, place.name)
          : fmt::format("({} × sin {}) ÷ 8", mask, x.name);
  if (b.dice.percent(20)) {
    b.define(axes, weights);
    return;
  }
  const Value y = b.partner(maybe_axis(b, place, 17, {place}) | Axes{place});
  b.define((axes | y.axes) - Axes{place}, fmt::format("({}) +.×[{}] {}", weights, place.name, y.name));
}

// Weights as a file has them, alone or as a slice of a stack.
void use_narrow_weights(Builder& b) {
  const auto [type, block] = b.dice.one_of<std::pair<const char*, std::int64_t>>({{"f16", 1},
                                                                                  {"bf16", 1},
                                                                                  {"i8", 1},
                                                                                  {"u8", 1},
                                                                                  {"q8_0", 32},
                                                                                  {"q4_0", 32},
                                                                                  {"q4_1", 32},
                                                                                  {"q5_0", 32},
                                                                                  {"q5_1", 32},
                                                                                  {"q4_k", 256},
                                                                                  {"q5_k", 256},
                                                                                  {"q6_k", 256},
                                                                                  {"q8_s", 32},
                                                                                  {"q8_ks", 256}});
  const Axis column = b.new_axis(block == 1 ? b.size(b.context.room) : block * b.dice.between(1, 3));
  const Axis row = b.new_axis(b.size(std::max<std::int64_t>(3, 4 * b.room_beside({column}))));
  const Axes stack = b.dice.percent(40) ? Axes{b.new_axis(b.dice.between(1, 3))} : Axes{};
  const Value stored = b.loaded(stack | Axes{row, column}, type);
  std::string weights = stored.name;
  for (const Axis& layer : stack) weights += fmt::format("[{}={}]", layer.name, scalar_index(b, layer));
  if (stored.whole) weights = fmt::format("({} ÷ 128)", weights);

  const Axes batch = maybe_axis(b, row, 40, stored.axes);
  const std::int64_t use = b.dice.below(100);
  if (use < 60) {
    const Axis summed = use < 45 ? column : row;
    const Value x = activations(b, batch | Axes{summed});
    b.define(batch | (Axes{row, column} - Axes{summed}),
             fill(b.dice, {"({0} +.×[{2}] {1}) ÷ √≢[{2}]", "tanh (({1} +.×[{2}] sin {0}) ÷ √≢[{2}])"},
                  weights, x.name, summed.name));
  } else if (use < 80) {
    const Axis indexed = use < 75 ? row : column;
    b.define(batch | (Axes{row, column} - Axes{indexed}),
             fmt::format("{0}[{1}=≢[{1}] | {2}]", weights, indexed.name, b.partner(batch, true).name));
  } else {
    b.define({row, column}, fill(b.dice, {"{0}", "tanh {0}", "⌽[{1}] {0}"}, weights, column.name));
  }
}

constexpr std::array<Move, 8> kMoves = {{{8, dense},
                                         {4, convolve},
                                         {4, attend},
                                         {2, classify},
                                         {2, layer_norm},
                                         {2, long_reduction},
                                         {14, mask_a_tail, &Features::caches},
                                         {40, use_narrow_weights, &Features::narrow}}};

}  // namespace

std::span<const Move> layer_moves() { return kMoves; }

}  // namespace rosetta::generator
