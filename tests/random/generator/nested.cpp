#include "generator/nested.h"

#include <algorithm>
#include <utility>

#include "generator/moves.h"

namespace rosetta::generator {
namespace {

constexpr int kMaxNesting = 3;

}  // namespace

Nested::Nested(Builder& builder, std::int64_t iterations, bool is_block)
    : builder_(builder), outer_(builder.context), first_(builder.visible.size()), is_block_(is_block) {
  builder.context.room = std::max<std::int64_t>(1, outer_.room / iterations);
  builder.context.depth += is_block ? 1 : 0;
  ++builder.context.nesting;
}

Nested::~Nested() {
  if (is_block_) builder_.end_axes();
  builder_.context = std::move(outer_);
  if (!is_block_) return;
  builder_.visible.resize(first_);
  builder_.write_both(closing);
}

std::vector<Value> Nested::body() {
  grow(builder_, builder_.dice.between(1, 3));
  return builder_.unread(first_);
}

bool can_nest(const Builder& builder) { return builder.context.nesting < kMaxNesting; }

void write_step(Builder& b, const Value& name, const std::vector<Value>& read, const std::string& position,
                const std::string& turns) {
  if (!name.axes.empty() && b.dice.percent(25)) {
    const Axis axis = b.dice.one_of(name.axes);
    b.assign(fmt::format("{0}[{1}=≢[{1}] | {2}]", name.name, axis.name, position),
             fmt::format("tanh ({})", b.blend(read, name.axes - Axes{axis})));
    return;
  }
  const std::string news = b.blend(read, name.axes);
  b.assign(name.name, fill(b.dice, {"(0.5 × {0}) + 0.4 × tanh ({1})", "{0} + (sin ({1})) ÷ {2}"}, name.name,
                           news, turns));
}

}  // namespace rosetta::generator
