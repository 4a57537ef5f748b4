#include <fmt/format.h>

#include <algorithm>

#include "ir/check/primitives/primitives.h"
#include "ir/index_map.h"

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

[[noreturn]] void refuse_fit(const Application& call, const Window& window, const std::string& problem) {
  Fault("window-fit", call.span, fmt::format("in `{}`, {}", call.cx.ledger.describe(window), problem))
      .note(call.cx.say.origins({window.source, window.position, window.kernel}))
      .raise();
}

// Sizes the position if need be, and checks that it neither crops the source nor runs past it.
void check_fit(const Application& call, const Window& window) {
  Context& cx = call.cx;
  const std::int64_t length = cx.graph.axes.size(window.source);
  cx.ledger.size(window.kernel, call.span);
  const std::string source = cx.say.name(window.source);
  const std::string position = cx.say.name(window.position);
  const std::int64_t largest = positions_that_fit(window, cx.graph.axes);
  if (!cx.ledger[window.position].sized) {
    if (largest < 1) {
      refuse_fit(
          call, window,
          fmt::format("the kernel {} is longer than axis {}, so {} has no position; pad with an offset",
                      cx.say.name(window.kernel), source, position));
    }
    const Span declared = cx.ledger[window.position].declared;
    cx.ledger.set_size(window.position, largest, declared.valid() ? declared : call.span);
  }

  using Wide = __int128;
  const std::int64_t count = cx.graph.axes.size(window.position);
  const Wide reach = Wide{window.dilation} * (cx.graph.axes.size(window.kernel) - 1);
  const auto start = [&](Wide at) { return at * window.stride + window.offset; };
  const Wide first_inside =
      (window.stride - 1 - Wide{std::min<std::int64_t>(window.offset, 0)}) / window.stride;
  if (start(std::max<Wide>(count, first_inside)) + reach < length) {
    refuse_fit(
        call, window,
        fmt::format("axis {} has size {}, which leaves room for one more window and so would crop {}; {} fit",
                    position, count, source, largest));
  }
  if (start(count - 1) >= length) {
    refuse_fit(call, window,
               fmt::format("axis {} has size {}, which makes a window start past the end of {}", position,
                           count, source));
  }
}

void require_inside(const Application& call, const Window& window) {
  const IndexRange read = range(index_of(window), call.cx.graph.axes);
  const std::int64_t last = call.cx.graph.axes.size(window.source) - 1;
  if (read.least >= 0 && read.greatest <= last) return;
  Fault("window-outside", call.span,
        fmt::format("`{}` reads axis {} from {} to {}, outside its 0 to {}; give a fill, as in `0 ⧉[…] X`",
                    call.cx.ledger.describe(window), call.cx.say.name(window.source), spelled(read.least),
                    spelled(read.greatest), last))
      .note(call.cx.say.origins({window.source, window.position, window.kernel}))
      .raise();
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
