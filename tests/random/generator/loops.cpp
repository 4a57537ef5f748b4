// Loops: along an axis, until a condition holds, and one inside another.
#include <array>
#include <functional>

#include "generator/moves.h"
#include "generator/nested.h"

namespace rosetta::generator {
namespace {

constexpr std::int64_t kMostTurns = 130;

// How a loop begins and ends.
struct Form {
  Axis axis;
  Wording opening;
  std::string turns;
  Value sequence;  // the body starts with its slice, if it has the axis `along`
  Axis along;
  std::string guard;  // see Context
  bool may_collect = true;
  std::function<Wording(const std::vector<Value>& unread)> closing;
};

// Returns what it collects, which is not yet visible, and has no name if there is nothing.
Value write_loop(Builder& b, const Form& form) {
  const Axis& axis = form.axis;
  const std::int64_t iterations = axis.size > 5 ? axis.size : 1;
  std::vector<Value> carried;
  for (int left = b.dice.one_of({form.may_collect ? 0 : 1, 1, 1, 1, 2, 2}); left > 0; --left) {
    const Nested share(b, iterations, false);
    const Value start = b.pick();
    carried.push_back(b.define(start.axes, b.dice.percent(80) ? start.name : "0 × " + start.name));
    b.visible.pop_back();
  }
  Value collected;
  const std::size_t header = b.sketch.lines.size();
  b.write_both(form.opening);
  {
    Nested nested(b, iterations, true);
    b.context.loops.push_back(axis);
    b.add_guard(form.guard);
    if (has(form.sequence.axes, form.along)) {
      const std::string index = form.along == axis ? axis.name : form.along.name + "=" + axis.name;
      b.define(form.sequence.axes - Axes{form.along}, fmt::format("{}[{}]", form.sequence.name, index));
    }
    for (const Value& value : carried) b.introduce(value);
    if (b.visible.empty() || b.dice.percent(15)) b.define({}, axis.name, true);
    const std::vector<Value> unread = nested.body();
    const Axes slice = unread.empty() ? Axes{} : b.lasting(unread.back().axes) - Axes{axis};
    if (form.may_collect && (carried.empty() || b.dice.percent(form.closing ? 80 : 50))) {
      collected = {b.new_name("v"), slice | Axes{axis}};
      b.write(fmt::format("{}[{}] ← {}", collected.name, axis.name, b.blend(unread, slice)));
    }
    for (const Value& value : carried) write_step(b, value, unread, axis.name, form.turns);
    if (carried.size() == 2 && same(carried[0].axes, carried[1].axes) && b.dice.percent(50)) {
      b.assign(fmt::format("({} {})", carried[0].name, carried[1].name),
               fmt::format("({} {})", carried[1].name, carried[0].name));
    }
    if (form.closing) nested.closing = form.closing(b.dice.percent(50) || unread.empty() ? carried : unread);
  }
  for (const Value& value : carried) b.introduce(value);
  if (b.context.depth == 0) b.sketch.lines[header].assigns = {collected.name, list(collected.axes)};
  return collected;
}

// The generator knows the count, but the compiler cannot. So the plain form has it written in, and the
// statements that follow may use the axis like any other.
void stop_at_a_count(Builder& b) {
  if (!can_nest(b)) return;
  const std::int64_t count = b.dice.percent(85) ? b.dice.between(1, 5) : b.size(b.context.room);
  const std::int64_t bound = count + b.dice.one_of({0, 1, 1, 2, 3, 11, 64});
  const Axis axis{b.new_name("a"), count, count, true, true, b.context.depth};
  const std::string last = fmt::format("{} ⌊ (300 + {})", count - 1, b.input({}, true).name);
  // An axis ends with the loop that stands for the calls.
  const bool lasts = !b.context.in_weave && (b.context.depth > 0 || !b.features.state);
  const Value collected =
      write_loop(b, {.axis = axis,
                     .opening = {fmt::format("for {} ≤ {} {{", axis.name, bound),
                                 fmt::format("for {} = {} {{", axis.name, count)},
                     .turns = std::to_string(count),
                     .may_collect = lasts,
                     .closing = [&](const auto&) {
                       return Wording{fmt::format("}} until {} ≥ ({})", axis.name, last), "}"};
                     }});
  if (b.dice.percent(20)) b.define({}, "≢[" + axis.name + "]", true);
  if (lasts) b.offer(axis);
  if (!collected.name.empty()) b.introduce(collected);
}

// What a loop collected, reduced along its axis, whose plain form runs on past `count`.
void reduce_collected(Builder& b, const Value& collected, const Axis& axis, const std::string& count) {
  const auto [text, plain] = b.dice.one_of<std::pair<const char*, const char*>>(
      {{"mean[{1}] {0}", "(+/[{1}] (⍳[{1}] < {2}) where ({0}, 0)) ÷ {2}"},
       {"⌈/[{1}] ({0} ∘.+ sin ⍳[{1}])", "⌈/[{1}] (⍳[{1}] < {2}) where ({0} ∘.+ sin ⍳[{1}], ¯∞)"},
       {"logsumexp[{1}] {0}", "logsumexp[{1}] (⍳[{1}] < {2}) where ({0}, ¯∞)"},
       {"(⌽[{1}] {0})[{1}=0]", "{0}[{1}={2} − 1]"},
       {"{0}[{1}=⌊ ≢[{1}]÷2]", "{0}[{1}=⌊ {2}÷2]"}});
  b.define_both(collected.axes - Axes{axis}, {fill(b.dice, {text}, collected.name, axis.name, count),
                                              fill(b.dice, {plain}, collected.name, axis.name, count)});
}

// The count may differ in each slice and iteration. The plain form runs every turn, and ignores the late
// ones.
void stop_by_data(Builder& b) {
  if (!can_nest(b)) return;
  const Value sequence = b.pick();
  const Axis along = !sequence.axes.empty() && b.dice.percent(40) ? b.dice.one_of(sequence.axes)
                                                                  : Axis{.size = b.dice.between(1, 6)};
  if (along.size > kMostTurns) return;
  const Axis axis{b.new_name("a"), along.size};
  const std::string bound = along.name.empty() ? std::to_string(along.size) : "≢[" + along.name + "]";
  const std::string going = b.new_name("going");
  const std::string count = b.new_name("count");
  b.write_both({"", fmt::format("{} ← 1 ⋄ {} ← 0", going, count)});
  const auto closing = [&](const std::vector<Value>& read) {
    const std::string stops = fmt::format("(sin (3 × ({}))) > 0.437", b.blend(read, {}));
    return Wording{"} until " + stops,
                   fmt::format("{0} ← {0} + {1} ⋄ {1} ← {1} ∧ ~({2}) }}", count, going, stops)};
  };
  const Value collected = write_loop(b, {.axis = axis,
                                         .opening = {fmt::format("for {} ≤ {} {{", axis.name, bound),
                                                     fmt::format("for {} = {} {{", axis.name, bound)},
                                         .turns = bound,
                                         .sequence = sequence,
                                         .along = along,
                                         .guard = going,
                                         .may_collect = !b.context.in_weave,
                                         .closing = closing});
  if (b.dice.percent(40)) b.define_both({}, {"≢[" + axis.name + "]", count}, true);
  if (!collected.name.empty()) reduce_collected(b, collected, axis, count);
}

void collect_along_two(Builder& b) {
  if (!can_nest(b)) return;
  const Axis outer = b.any_axis(4, b.context.loops);
  const Axis inner = b.any_axis(4, b.context.loops | Axes{outer});
  const Axes both = {outer, inner};
  const std::string name = b.new_name("v");
  Axes slice;
  b.write("for " + outer.name + " {");
  {
    Nested around(b, outer.size, true);
    b.context.loops.push_back(outer);
    b.write("for " + inner.name + " {");
    Nested nested(b, inner.size, true);
    b.context.loops.push_back(inner);
    b.define({}, fmt::format("sin ({} + 5×{})", outer.name, inner.name));
    const std::vector<Value> unread = nested.body();
    slice = b.lasting(unread.back().axes) - both;
    const std::string value = b.blend(unread, slice);
    b.write_both({fmt::format("{}[{}] ← {}", name, list(b.dice.shuffled(both)), value),
                  fmt::format("{}r[{}] ← {}", name, inner.name, value)});
    around.closing.plain = fmt::format("{0}[{1}] ← {0}r }}", name, outer.name);
  }
  b.define_both(slice | both, {name});
}

constexpr std::array<Move, 3> kMoves = {{{14, stop_at_a_count, &Features::control},
                                         {14, stop_by_data, &Features::control},
                                         {3, collect_along_two, &Features::control}}};

}  // namespace

void loop(Builder& b) {
  if (!can_nest(b)) return;
  const Value sequence = b.pick();
  const Axes free = sequence.axes - b.context.loops;
  const Axis axis =
      !free.empty() && b.dice.percent(60) ? b.dice.one_of(free) : b.any_axis(5, b.context.loops);
  if (axis.size > kMostTurns) return;
  const Value collected = write_loop(b, {.axis = axis,
                                         .opening = {"for " + axis.name + " {"},
                                         .turns = "≢[" + axis.name + "]",
                                         .sequence = sequence,
                                         .along = axis});
  if (!collected.name.empty()) b.introduce(collected);
}

std::span<const Move> loop_moves() { return kMoves; }

}  // namespace rosetta::generator
