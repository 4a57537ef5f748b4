// `if`, `assert`, and assignments to state.
#include <array>

#include "generator/moves.h"
#include "generator/nested.h"

namespace rosetta::generator {
namespace {

// A new name for a scalar that is known only at run time.
std::string write_condition(Builder& b) {
  std::string condition;
  if (!b.context.loops.empty() && b.dice.percent(30)) {
    condition = "2 | " + b.dice.one_of(b.context.loops).name;
  } else {
    const Value x = b.pick();
    condition = fmt::format("(sin (3 × ({}))) > 0.137", b.blend({x, b.input({})}, {}));
  }
  const std::string name = b.new_name("c");
  b.write(name + " ← " + condition);
  return name;
}

// An index that is out of range unless the block is chosen.
void read_only_if_chosen(Builder& b, const std::string& chosen) {
  const Value x = b.pick();
  if (x.axes.empty()) return;
  const Axis axis = b.dice.one_of(x.axes);
  b.define_both(x.axes - Axes{axis}, {fmt::format("{}[{}=1000000 × ~{}]", x.name, axis.name, chosen),
                                      fmt::format("{}[{}=0]", x.name, axis.name)});
}

// It changes some of the old names, and gives the new one, if there is one, its value.
void write_block(Builder& b, const std::string& chosen, const std::vector<Value>& olds, const Value& fresh,
                 Wording closing) {
  Nested nested(b, 1, true);
  nested.closing = std::move(closing);
  b.add_guard(chosen);
  b.context.repeatable = true;  // a draw depends on the blocks around it
  for (const Value& old : olds) b.introduce(old);
  if (b.dice.percent(25)) read_only_if_chosen(b, chosen);
  const std::vector<Value> unread = nested.body();
  if (!fresh.name.empty()) b.assign(fresh.name, b.blend(unread, fresh.axes));
  for (const Value& old : b.dice.some_of(olds)) write_step(b, old, unread, b.input({}, true).name, "2");
}

// The plain form runs both blocks, and chooses with `where`.
void choose_a_block(Builder& b) {
  if (!can_nest(b)) return;
  const std::string condition = write_condition(b);
  const bool has_else = b.dice.percent(60);
  Value fresh;
  if (has_else && b.dice.percent(50)) {
    fresh.axes = b.pick().axes;
    fresh.name = b.new_name("v");
    b.write_both({"", fmt::format("{} : [{}] ← 0", fresh.name, list(fresh.axes))});
  }
  std::vector<Value> results;
  for (auto left = b.dice.between(fresh.name.empty() ? 1 : 0, 2); left > 0; --left) {
    const Value start = b.pick();
    results.push_back(b.define(start.axes, start.name));
    b.visible.pop_back();
  }
  b.write_both({"if " + condition + " {", ""});
  write_block(b, condition, results, fresh, {has_else ? "} else {" : "}", ""});
  if (has_else) write_block(b, "(~" + condition + ")", results, fresh, {"}", ""});
  if (!fresh.name.empty()) results.push_back(fresh);
  for (const Value& result : results) b.define_both(result.axes, {result.name});
}

// A few of them fail.
void assertion(Builder& b) {
  if (b.visible.empty()) return;
  const std::string& name = b.visible.back().name;
  const std::string holds =
      b.dice.percent(20) ? fmt::format("(sin {}) < 0.937", name) : fmt::format("(cos {}) ≥ ¯1.5", name);
  Wording statement = {"assert " + holds};
  if (!b.context.guard.empty())
    statement.plain = fmt::format("assert (~({})) ∨ ({})", b.context.guard, holds);
  b.sketch.lines.push_back({.text = statement.text, .depth = b.context.depth, .plain = statement.plain});
}

// An earlier name may still hold the old value, which a change in place must not reach.
void change_state(Builder& b) {
  if (b.context.in_function || b.states.empty()) return;
  const Value state = b.dice.one_of(b.states);
  if (b.dice.percent(50) && b.fits(state.axes)) b.define(state.axes, state.name, state.whole);
  const Value x = b.pick();
  write_change(b, state, {x});
  b.define(x.axes, x.name);  // or its chain would end in the state
}

constexpr std::array<Move, 3> kMoves = {{{20, choose_a_block, &Features::control},
                                         {6, assertion, &Features::control},
                                         {20, change_state, &Features::state}}};

}  // namespace

void write_change(Builder& b, const Value& state, const std::vector<Value>& read) {
  if (state.whole) {
    b.assign(state.name, fmt::format("251 | (7 + {0} + (({1}) > 0.137))", state.name, b.blend(read, {})));
  } else {
    write_step(b, state, read, b.partner({}, true).name, "2");
  }
}

std::span<const Move> control_moves() { return kMoves; }

}  // namespace rosetta::generator
