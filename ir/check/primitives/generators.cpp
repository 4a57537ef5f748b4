#include <fmt/format.h>

#include <bit>

#include "ir/check/lengths.h"
#include "ir/check/primitives/primitives.h"
#include "ir/edit/loop.h"

namespace rosetta::check {
namespace {

// The sized axes in the brackets of a function that takes no argument.
AxisOrder generated_axes(Application& call, record::Kind kind, bool takes_one) {
  const std::string example = call.name() + "[a]";
  if (call.right != nullptr) {
    throw Error("bad-brackets",
                fmt::format("`{0}` takes an axis in brackets, not an argument: write `{0}[a]`, or `{0}[a=5]`",
                            call.name()),
                call.span);
  }
  call.expr.kind = kind;
  call.expr.axes = takes_one                                             ? AxisOrder{call.named_axis(example)}
                   : kind == record::Kind::Size && !call.brackets()->all ? call.brackets()->axes
                                                                         : call.named_axes(example);
  for (const AxisId axis : call.expr.axes)
    kind == record::Kind::Size ? call.cx.ledger.size(axis, call.span)
                               : call.cx.ledger.coordinates(axis, call.span);
  return call.expr.axes;
}

// A key that differs with the seed, the site, and the iteration or slice of every enclosing region.
NodeId fresh_key(Context& cx) {
  Graph& graph = cx.graph;
  NodeId key = graph.add(op::Stream{cx.stream.seed});
  if (const Tensor* seed = cx.stream.run_time_seed.tensor())
    key = graph.map(ScalarOp::WrappingAdd, {key, seed->node});
  key = graph.map(ScalarOp::Mix, {key, graph.whole(cx.stream.sites++)});
  for (const Region& region : cx.regions.all()) key = graph.map(ScalarOp::Mix, {key, region.position});
  return key;
}

Tensor drawn(Context& cx, std::string function, const Tensor& numbers) {
  record::Provenance::Event event{.text = std::move(function)};
  for (const Region& region : cx.regions.all()) event.regions.push_back(region.id);
  cx.recorder.happened(std::move(event), {{"ξ", numbers}});
  return numbers;
}

Tensor draw_like(Context& cx, ScalarOp distribution, const ArrayType& type) {
  const NodeId element = storage_place(cx, type.real);
  return drawn(cx, std::string(info(distribution).name),
               {cx.graph.map(distribution, {fresh_key(cx), element}), type});
}

}  // namespace

Value coordinates(Application& call) {
  const AxisId axis = generated_axes(call, record::Kind::Coordinate, true).front();
  return Tensor{coordinate(call.cx, axis), {.real = {axis}, .repeats_over_any = true}};
}

Value size_of(Application& call) {
  std::int64_t product = 1;
  for (const AxisId axis : generated_axes(call, record::Kind::Size, false)) {
    if (__builtin_mul_overflow(product, call.cx.graph.axes.size(axis), &product)) {
      throw Error("too-large", fmt::format("`{}` overflows 64 bits", call.cx.say.quote(call.span)),
                  call.span);
    }
  }
  Context& cx = call.cx;
  const AxisSet axes =
      AxisSet(call.expr.axes).size() == call.expr.axes.size() ? AxisSet(call.expr.axes) : AxisSet();
  const SizeId size = cx.ledger.volume(call.expr.axes);
  if (cx.graph.axes.sizes.is_constant(size)) return Tensor{cx.graph.add(op::Constant{product, axes})};
  if (cx.graph.axes.sizes.counts(size).empty()) return Tensor{cx.graph.add(op::Size{size, axes})};
  return Tensor{length(cx, size)};
}

Value draw(Application& call, ScalarOp distribution) {
  call.expr.kind = distribution == ScalarOp::Normal ? record::Kind::Normal : record::Kind::Uniform;
  if (call.right == nullptr)
    return draw_like(call.cx, distribution, {generated_axes(call, call.expr.kind, false)});
  return call.each_leaf([&](const Tensor& x) { return draw_like(call.cx, distribution, x.type); });
}

// The swap-or-not shuffle (Hoang, Morris and Rogaway, 2012), which needs no sort. Each round pairs every x
// with pivot − x, modulo the size, and tosses one coin per pair.
Value shuffle(Application& call) {
  using enum ScalarOp;
  Graph& graph = call.cx.graph;
  const AxisId axis = generated_axes(call, record::Kind::Shuffle, true).front();
  const NodeId size = length(call.cx, axis);
  // Two elements see the same coins throughout with chance 2^−rounds, and there are size² pairs.
  constexpr std::int64_t kFewestRounds = 16;
  const int most_bits = std::bit_width(static_cast<std::uint64_t>(graph.axes.size(axis)));
  const RegionId region =
      graph.new_region(graph.axes.add({.name = "round", .size = kFewestRounds + 2 * most_bits}));
  edit::Loop loop{.region = region, .counted = !call.cx.ledger.is_fixed(axis)};
  if (loop.counted) {
    NodeId rounds = graph.whole(kFewestRounds);
    for (int bit = 0; bit < most_bits; ++bit) {
      const NodeId has_bit = graph.map(LessEqual, {graph.whole(std::int64_t{1} << bit), size});
      rounds = graph.map(Add, {rounds, graph.map(Add, {has_bit, has_bit})});
    }
    loop.slots.push_back({rounds, graph.add(op::Carried{region, 0}, {}, graph[rounds].type)});
  }

  const NodeId start = coordinate(call.cx, axis);
  const NodeId x = graph.add(op::Carried{region, static_cast<int>(loop.slots.size())}, {}, graph[start].type);
  const NodeId key = graph.map(Mix, {fresh_key(call.cx), graph.add(op::Position{region})});
  const NodeId pivot = graph.map(Modulo, {size, key});
  const NodeId wraps = graph.map(Where, {graph.map(Less, {pivot, x}), size, graph.whole(0)});
  const NodeId partner = graph.map(Add, {graph.map(Subtract, {pivot, x}), wraps});
  const NodeId coin = graph.map(Mix, {key, graph.map(Max, {x, partner})});
  const NodeId next =
      graph.map(Where, {graph.map(Less, {coin, graph.whole(std::int64_t{1} << 62)}), partner, x});
  loop.slots.push_back({start, next});
  return drawn(call.cx, "shuffle", {loop.results(graph).back(), {{axis}}});
}

}  // namespace rosetta::check
