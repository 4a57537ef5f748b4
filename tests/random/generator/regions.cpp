// Statements that hold others: functions, weaves and derivatives.
#include <algorithm>
#include <array>
#include <utility>

#include "generator/moves.h"
#include "generator/nested.h"

namespace rosetta::generator {
namespace {

// A variable that has no two elements which should be equal. Rounding would decide a tie between those, and
// with it which of them gets a maximum's adjoint.
Value new_variable(Builder& b) {
  const Value x = b.pick();
  const Value variable{b.new_name("v"), b.dice.shuffled(x.axes)};
  b.write(
      fmt::format("{} : [{}] ← {} + {}", variable.name, list(variable.axes), x.name, b.input(x.axes).name),
      variable);
  return variable;
}

// Writes a scalar that depends on the variables, and returns its name.
std::string write_loss(Builder& b, const std::vector<Value>& variables) {
  Nested nested(b, 1, false);
  for (const Value& variable : variables) b.introduce(variable);
  return b.define({}, b.blend(nested.body(), {})).name;
}

void gradient(Builder& b) {
  if (!can_nest(b)) return;
  const Value first = new_variable(b);
  if (b.dice.percent(70)) {
    b.define(first.axes, fmt::format("∇{} {}", first.name, write_loss(b, {first})));
    return;
  }
  const Value second = new_variable(b);
  const std::string loss = write_loss(b, {first, second});
  const Value one{b.new_name("v"), first.axes};
  const Value two{b.new_name("v"), second.axes};
  b.write(fmt::format("({} {}) ← ∇({} {}) {}", one.name, two.name, first.name, second.name, loss));
  b.introduce(one);
  b.introduce(two);
}

// Defines a function of one array. Its result, which has the function's name, lacks the woven axes.
Value write_function(Builder& b, const Axes& argument, std::int64_t calls, const Axes& woven,
                     bool repeatable) {
  const std::string name = b.new_name("f");
  const Value parameter{b.new_name("v"), argument};
  b.write(fmt::format("{} {} ← {{", name, parameter.name));
  Nested nested(b, calls, true);
  b.context.in_function = true;
  b.context.in_weave |= !woven.empty();
  b.context.repeatable |= repeatable;
  b.introduce(parameter);
  const std::vector<Value> unread = nested.body();
  const Axes axes = b.lasting(unread.back().axes) - woven;
  b.write(b.blend(unread, axes));
  return {name, axes};
}

// Twins are outputs, and only f64 has the digits for a finite difference.
bool wants_twins(Builder& b) { return b.context.depth == 0 && !b.sketch.f32 && b.dice.percent(70); }

void write_twins(Builder& b, const std::string& one, const std::string& other) {
  b.twins.push_back(b.new_name("twins"));
  b.write(fmt::format("{0}a ← {1} ⋄ {0} ← ({0}a, (0 × {0}a) + ({2}))", b.twins.back(), one, other));
}

void call_twice(Builder& b) {
  if (!can_nest(b)) return;
  const Value x = b.pick();
  const Value function = write_function(b, x.axes, 1, {}, false);
  b.define(function.axes, fmt::format("({0} {1}) + {0} {2}", function.name, x.name, b.partner(x.axes).name));
}

void pass_function(Builder& b) {
  if (!can_nest(b)) return;
  const Value x = b.pick();
  const Axes woven = x.axes.empty() || b.dice.percent(60) ? Axes() : Axes{b.dice.one_of(x.axes)};
  const Value function = write_function(b, x.axes - woven, 2 * volume(woven), woven, false);
  const std::string user = b.new_name("f");
  b.write(user + fill(b.dice, {" (g y) ← (g y) + g sin y", " T ← {{ (g y) ← T ⋄ g y }}"}));
  b.define(function.axes | woven,
           fmt::format("{}{} ({}, {})", user, woven.empty() ? "" : "¨[" + list(woven) + "]", function.name,
                       x.name));
}

// Each rule is the true one, so that finite differences can check it.
void custom(Builder& b) {
  const Value x = b.pick();
  const std::string f = b.new_name("f");
  const std::string g = b.new_name("f");
  if (b.dice.percent(30)) {
    const Value other = b.partner(x.axes);
    b.write(f + " (p q) ← (p × sin q, cos p)");
    b.write(fmt::format("(δu δv) {} ((p q) y) ← ((δu × sin q) − δv × sin p, δu × p × cos q)", g));
    b.define(x.axes, fmt::format("{{(u v) ← ⍵ ⋄ {}}} ({}, {}) custom ({}, {})",
                                 b.dice.one_of({"u − v", "u", "v"}), f, g, x.name, other.name));
    return;
  }
  b.write(fill(b.dice,
               {"{0} p ← sin p ⋄ δ {1} (p y) ← δ × cos p", "{0} p ← tanh p ⋄ δ {1} (p y) ← δ × (1 − y²)",
                "{0} p ← {{ for turn = 2 {{ p ← sin p }} ⋄ p }} ⋄ δ {1} (p y) ← ∇p total (δ × {0} p)",
                "{0} p ← sin p ⋄ δ {1} (p y) ← δ × (cos, {{(r s) ← ⍵ ⋄ −(⍺ × sin r)}}) custom p"},
               f, g));
  b.define(x.axes, fmt::format("({}, {}) custom {}", f, g, x.name));
}

void weave(Builder& b) {
  const Value x = b.pick();
  if (!can_nest(b) || x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  const bool twinned = wants_twins(b);
  const Value function = write_function(b, x.axes - Axes{axis}, axis.size, {axis}, twinned);
  const Value woven =
      b.define(function.axes | Axes{axis}, fmt::format("{}¨[{}] {}", function.name, axis.name, x.name));
  if (!twinned) return;
  const std::string looped = b.new_name("v");
  b.write(fmt::format("for {0} {{ {1}[{0}] ← {2} {3}[{0}] }}", axis.name, looped, function.name, x.name));
  write_twins(b, woven.name, looped);
  b.visible.pop_back();
  b.introduce(woven);
}

void jacobian(Builder& b) {
  if (!can_nest(b) || b.context.room < 16) return;
  const Axes argument = [&] {
    const Nested small(b, b.context.room / std::min<std::int64_t>(b.context.room / 4, 12), false);
    return b.pick().axes;
  }();
  const Value x{b.new_name("v"), argument};
  const Value start = b.partner(argument);
  b.write(fmt::format("{} : [{}] ← {} + {}", x.name, list(argument), start.name, b.input(argument).name), x);
  const bool twinned = wants_twins(b);
  const Value function = write_function(
      b, argument, b.context.room / std::min<std::int64_t>(b.context.room / 4, 24), {}, twinned);

  Axes axes = function.axes;
  std::vector<std::string> renamings;
  for (Axis axis : argument) {
    const std::string name = axis.name;
    while (has(axes, axis)) axis.name += "′";
    axes.push_back(axis);
    renamings.push_back(name + "→" + axis.name);
  }
  const Value slopes = b.define(axes, fmt::format("∂{0} {1} {0}", x.name, function.name));
  if (!twinned || argument.empty()) return;
  const std::string direction = b.input(argument).name;
  write_twins(b,
              fmt::format("{} +.×[{}] ρ[{}] {}", slopes.name, list(axes - function.axes),
                          fmt::join(renamings, ", "), direction),
              fmt::format("(({0} ({1} + 1e¯6×{2})) − ({0} ({1} − 1e¯6×{2}))) ÷ 2e¯6", function.name, x.name,
                          direction));
  b.visible.pop_back();
  b.introduce(slopes);
}

void train(Builder& b) {
  if (b.context.nesting > 0) return;
  const Value weights = new_variable(b);
  const Axis steps = b.any_axis(3, {});
  b.write("for " + steps.name + " {");
  {
    const Nested nested(b, 1, true);
    b.context.loops.push_back(steps);
    const std::string loss = write_loss(b, {weights});
    b.write(fmt::format("{0} ← {0} − 0.1 × ∇{0} {1}", weights.name, loss));
  }
  b.introduce(weights);
}

void print(Builder& b) {
  if (b.context.in_function || b.visible.empty()) return;
  b.sketch.lines.push_back({.text = b.visible.back().name, .depth = b.context.depth});
}

constexpr std::array<Move, 8> kMoves = {{{6, gradient},
                                         {1, call_twice},
                                         {2, pass_function},
                                         {4, custom},
                                         {5, weave},
                                         {2, jacobian},
                                         {3, train},
                                         {1, print}}};

}  // namespace

std::span<const Move> region_moves() { return kMoves; }

}  // namespace rosetta::generator
