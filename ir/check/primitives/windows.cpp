#include <fmt/format.h>

#include <algorithm>

#include "ir/check/lengths.h"
#include "ir/check/primitives/primitives.h"

namespace rosetta::check {
namespace {

Affine index_of(const Window& window) {
  return {{{window.position, window.stride}, {window.kernel, window.dilation}}, window.offset};
}

// The one window in the ledger that `name` picks, by its kernel axis or by the name of that axis's size.
Window declared_window(const Application& call, const Tensor& x, AxisId name) {
  const Ledger& ledger = call.cx.ledger;
  const bool is_kernel = std::ranges::count(ledger.windows(), name, &Window::kernel) > 0;
  std::vector<Window> fitting;
  std::vector<std::string> described;
  for (const Window& window : ledger.windows()) {
    if (is_kernel ? window.kernel != name : ledger[window.kernel].size_name != ledger.name(name)) continue;
    described.push_back(fmt::format("`{}`", ledger.describe(window)));
    if (x.type.has(window.source)) fitting.push_back(window);
  }
  if (fitting.size() == 1) return fitting.front();
  if (ledger.is_doubted()) throw AlreadyReported{};
  const std::string type = call.cx.say.type(x.type);
  Fault("unknown-window", call.span,
        fmt::format(
            "{1} declared window with the kernel {0} fits {2}; write it out, as in `⧉[source → y + {0}]`",
            ledger.name(name), fitting.empty() ? "no" : "more than one", type))
      .label(call.span, "")
      .label(x.span, type)
      .note(described.empty() ? "A statement such as `window row → y + k` puts a window in the ledger."
                              : fmt::format("The ledger has {}.", fmt::join(described, " and ")))
      .raise();
}

Diagnostic misfit(const Application& call, const Window& window, const std::string& problem) {
  return Fault("window-fit", call.span, fmt::format("in `{}`, {}", call.cx.ledger.describe(window), problem))
      .note(call.cx.say.origins({window.source, window.position, window.kernel}))
      .error();
}

// The coordinate of the source that a window reads at a position, plus the reach of its kernel if `at_end`.
SizeId place_read(Context& cx, const Window& window, SizeId position, bool at_end) {
  SizeTable& sizes = cx.graph.axes.sizes;
  const SizeId start = sizes.plus(sizes.times(position, window.stride), window.offset);
  const SizeId reach = sizes.times(sizes.plus(cx.ledger[window.kernel].size, -1), window.dilation);
  return at_end ? sizes.combined(SizeRule::Kind::Sum, start, reach) : start;
}

// Sizes the position if need be, and checks that it neither crops the source nor runs past it.
void check_fit(const Application& call, const Window& window) {
  Context& cx = call.cx;
  Ledger& ledger = cx.ledger;
  SizeTable& sizes = cx.graph.axes.sizes;
  const SizeId length = ledger[window.source].size;
  ledger.coordinates(window.kernel, call.span);
  const std::string source = cx.say.name(window.source);
  const std::string position = cx.say.name(window.position);
  const SizeId largest = ledger.positions_that_fit(window);
  if (!ledger[window.position].sized) {
    ledger.require_at_most(sizes.constant(1), largest, [&] {
      return misfit(
          call, window,
          fmt::format("the kernel {} is longer than axis {}, so {} has no position; pad with an offset",
                      cx.say.name(window.kernel), source, position));
    });
    const Span declared = ledger[window.position].declared;
    ledger.set_size(window.position, largest, declared.valid() ? declared : call.span);
  }

  const SizeId count = ledger.coordinates(window.position, call.span);
  const std::int64_t first_inside =
      -combine_sizes(SizeRule::Kind::Quotient, std::min<std::int64_t>(window.offset, 0), window.stride);
  const SizeId one_more = sizes.combined(SizeRule::Kind::Maximum, count, sizes.constant(first_inside));
  ledger.require_at_most(length, place_read(cx, window, one_more, true), [&] {
    return misfit(
        call, window,
        fmt::format("axis {} has size {}, which leaves room for one more window and so would crop {}; {} fit",
                    position, ledger.describe(count), source,
                    ledger.describe(sizes.combined(SizeRule::Kind::Maximum, largest, sizes.constant(0)))));
  });
  ledger.require_at_most(place_read(cx, window, sizes.plus(count, -1), false), sizes.plus(length, -1), [&] {
    return misfit(call, window,
                  fmt::format("axis {} has size {}, which makes a window start past the end of {}", position,
                              ledger.describe(count), source));
  });
}

void require_inside(const Application& call, const Window& window) {
  Context& cx = call.cx;
  SizeTable& sizes = cx.graph.axes.sizes;
  const SizeId last_read = place_read(cx, window, sizes.plus(cx.ledger[window.position].size, -1), true);
  const SizeId last = sizes.plus(cx.ledger[window.source].size, -1);
  const auto fault = [&] {
    return Fault("window-outside", call.span,
                 fmt::format(
                     "`{}` reads axis {} from {} to {}, outside its 0 to {}; give a fill, as in `0 ⧉[…] X`",
                     cx.ledger.describe(window), cx.say.name(window.source), spelled(window.offset),
                     cx.ledger.describe(last_read), cx.ledger.describe(last)))
        .note(cx.say.origins({window.source, window.position, window.kernel}))
        .error();
  };
  if (window.offset < 0) throw Error(fault());
  cx.ledger.require_at_most(last_read, last, fault);
}

// With no fill, a view must stay inside its source at the greatest sizes too, whether or not a call may have
// them.
bool is_view(Context& cx, const Window& window, bool has_fill) {
  const AxisOrder axes = {window.source, window.position, window.kernel};
  if (std::ranges::any_of(axes, [&](AxisId axis) { return cx.ledger.is_padded(axis); })) return false;
  if (has_fill || std::ranges::all_of(axes, [&](AxisId axis) { return cx.ledger.is_fixed(axis); }))
    return true;
  return cx.ledger.is_fixed(window.kernel) &&
         cx.ledger[window.position].size == cx.ledger.positions_that_fit(window);
}

NodeId gathered(Context& cx, NodeId x, const std::vector<Window>& windows, const Tensor* fill) {
  using enum ScalarOp;
  Graph& graph = cx.graph;
  op::Gather gather;
  std::vector<NodeId> operands = {x};
  NodeId inside = graph.whole(1);
  for (const Window& window : windows) {
    NodeId place = graph.whole(window.offset);
    for (const auto& [axis, stride] : index_of(window).terms) {
      const NodeId step = coordinate(cx, axis);
      place = graph.map(Add, {place, graph.map(Multiply, {step, graph.whole(stride)})});
    }
    gather.axes.push_back(window.source);
    operands.push_back(clamped(cx, place, window.source));
    inside = graph.map(And, {inside, graph.map(Equal, {place, operands.back()})});
  }
  const NodeId read = graph.add(std::move(gather), std::move(operands));
  return fill != nullptr ? graph.map(Where, {inside, read, fill->node}) : read;
}

Tensor slide_leaf(Application& call, const Tensor& x, const Tensor* fill) {
  Context& cx = call.cx;
  std::vector<Window> windows;
  auto written = call.brackets()->windows.begin();
  for (const AxisId name : call.brackets()->axes) {
    windows.push_back(name.valid() ? declared_window(call, x, name) : *written++);
  }
  AxisOrder sources;
  AxisOrder order = x.type.real;
  for (const Window& window : windows) {
    call.require_real(x, {window.source});
    sources.push_back(window.source);
    order[std::ranges::find(x.type.real, window.source) - x.type.real.begin()] = window.position;
    order.push_back(window.kernel);
  }
  require_distinct(cx, sources, "the sources of `⧉`", call.span);
  require_distinct(cx, order, "the result of `⧉`", call.span);

  std::vector<IndexMap::Entry> changed;
  for (const Window& window : windows) {
    check_fit(call, window);
    if (fill == nullptr) require_inside(call, window);
    changed.push_back({window.source, index_of(window)});
  }
  call.expr.windows = windows;
  if (!std::ranges::all_of(windows,
                           [&](const Window& window) { return is_view(cx, window, fill != nullptr); }))
    return {gathered(cx, x.node, windows, fill), x.type.with_real(order)};
  NodeId node =
      cx.graph.view(x.node, std::move(changed), AxisSet(order), fill != nullptr ? fill->node : NodeId{});
  if (fill != nullptr && cx.graph[node].operands.size() == 1) {  // the fill is never read
    node = cx.graph.variable(cx.is_whole(fill->node) ? node : cx.graph.as_real(node));
    cx.flow.note_sources(node, {fill->node});
  }
  return {node, x.type.with_real(order)};
}

}  // namespace

Value slide(Application& call) {
  if (call.brackets() == nullptr || call.brackets()->all || call.brackets()->axes.empty()) {
    throw Error("bad-brackets", "`⧉` needs its windows, as in `⧉[row → y + k] X`", call.span);
  }
  call.expr.kind = record::Kind::Window;
  std::vector<Operand> arguments = {*call.right};
  if (call.left != nullptr) {
    arguments.push_back(*call.left);
    call.expr.operands = {call.right->expr, call.left->expr};
  }
  return pair_leaves(call.cx, call.span, arguments, [&](std::span<const Tensor> x) {
    const Tensor* fill = x.size() > 1 ? &x[1] : nullptr;
    if (fill != nullptr && !fill->type.is_scalar()) {
      Fault(
          "not-scalar", fill->span,
          fmt::format("a window's fill is a scalar, but this one has {}", call.cx.say.axes(fill->type.real)))
          .note("If it was not meant as a fill, put a function between it and the `⧉`.")
          .raise();
    }
    return slide_leaf(call, x[0], fill);
  });
}

}  // namespace rosetta::check
