#include "generator/generator.h"

#include <algorithm>

#include "generator/moves.h"

namespace rosetta::generator {
namespace {

constexpr std::int64_t kLargeRoom = 10'000;

// Each move as often as its weight. Large arrays are costly, so they go mostly to the layers.
std::vector<Move> deck(const Builder& b) {
  std::vector<Move> cards;
  const auto add = [&](std::span<const Move> moves, std::size_t factor) {
    for (const Move& move : moves) {
      if (move.needs == nullptr || b.features.*move.needs)
        cards.insert(cards.end(), move.weight * factor, move);
    }
  };
  for (const auto moves : {arithmetic_moves(), rearranging_moves(), loop_moves(), control_moves()})
    add(moves, 1);
  add(region_moves(), b.features.control ? 2 : 1);
  add(layer_moves(), b.context.room > kLargeRoom ? 6 : 1);
  return cards;
}

Features choose_features(Dice& dice) {
  return {.control = dice.percent(40),
          .sizes = dice.percent(30),
          .narrow = dice.percent(20),
          .state = dice.percent(10),
          .caches = dice.percent(30)};
}

std::int64_t choose_room(Dice& dice) {
  const std::int64_t roll = dice.below(100);
  return roll < 20 ? 30 : roll < 65 ? 300 : roll < 90 ? 2'500 : roll < 98 ? 17'000 : 60'000;
}

// Makes the gradient with respect to some of the inputs an output.
void differentiate(Builder& b, const std::vector<Value>& results) {
  std::vector<Sketch::Declaration> inputs = b.sketch.inputs;
  std::erase_if(inputs, [](const Sketch::Declaration& input) { return input.whole || input.is_state; });
  if (inputs.empty()) return;
  if (b.dice.percent(40)) inputs = b.dice.some_of(inputs);

  // An input from which nothing flows is no error beside one from which something does.
  inputs.push_back(b.sketch.inputs.emplace_back(Sketch::Declaration{b.new_name("x")}));
  b.write(fmt::format("loss ← {} + {}", inputs.back().name, b.blend(results, {})), {"loss"});
  std::vector<std::string> targets;
  std::vector<std::string> gradients;
  for (const Sketch::Declaration& input : inputs) {
    targets.push_back(input.name);
    gradients.push_back((b.detaches || !input.stored.empty() ? "g_" : "d_") + input.name);
  }
  b.write(fmt::format("({}) ← ∇({}) loss", fmt::join(gradients, " "), fmt::join(targets, " ")));
  b.sketch.outputs.emplace_back("loss");
  b.sketch.outputs.insert(b.sketch.outputs.end(), gradients.begin(), gradients.end());
}

}  // namespace

void grow(Builder& builder, std::int64_t moves) {
  const std::vector<Move> cards = deck(builder);
  while (moves > 0) {
    const std::size_t before = builder.visible.size();
    builder.dice.one_of(cards).write(builder);
    if (builder.visible.size() > before) --moves;
  }
}

Sketch generate(std::uint64_t seed, const Options& options) {
  Builder b(seed);
  b.sketch.f32 = b.dice.percent(40);
  b.context.room = std::min(choose_room(b.dice), options.most_elements);
  if (!options.is_static) b.features = choose_features(b.dice);
  b.context.repeatable = b.features.state;  // a call draws other numbers than an iteration
  grow(b, b.dice.between(1, b.context.room > kLargeRoom ? 3 : 7));

  // What is an output is stored, so most values must not be, or nothing would be fused.
  const std::vector<Value> results = b.unread(0);
  if (b.dice.percent(50)) differentiate(b, results);
  const bool shows_results = b.sketch.outputs.empty() || b.dice.percent(30);
  for (const Value& value : b.visible) {
    const bool is_result = std::ranges::count(results, value.name, &Value::name) > 0;
    if (is_result ? shows_results : b.dice.percent(8)) b.sketch.outputs.push_back(value.name);
  }
  for (const Value& state : std::vector(b.states)) {
    if (b.dice.percent(80)) write_change(b, state, b.dice.some_of(results));
    if (b.dice.percent(30)) b.sketch.outputs.push_back(state.name);
  }
  b.sketch.outputs.insert(b.sketch.outputs.end(), b.twins.begin(), b.twins.end());
  return b.sketch;
}

}  // namespace rosetta::generator
