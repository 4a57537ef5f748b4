#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "ir/check/lengths.h"
#include "ir/check/primitives/primitives.h"
#include "ir/edit/views.h"

namespace rosetta::check {
namespace {

void require_declared(const Application& call, const Renaming& renaming) {
  Context& cx = call.cx;
  const bool fuses = renaming.from.size() > 1;
  const AxisId whole = fuses ? renaming.to.front() : renaming.from.front();
  const AxisOrder& factors = fuses ? renaming.from : renaming.to;
  const std::vector<AxisOrder>& products = cx.ledger[whole].products;
  if (factors.size() == 1 ? cx.ledger.is_congruent(whole, factors[0])
                          : std::ranges::count(products, factors) > 0) {
    return;
  }
  if (cx.ledger.is_doubted()) throw AlreadyReported{};
  AxisOrder concerned = factors;
  concerned.insert(concerned.begin(), whole);
  const std::string relation =
      factors.size() == 1 ? fmt::format("{} ≅ {}", cx.say.name(factors[0]), cx.say.name(whole))
                          : fmt::format("{} ≅ {}", cx.say.name(whole), cx.ledger.joined(factors, " × "));
  Fault fault(
      "undeclared-relation", call.span,
      fmt::format("`{}` cannot turn {} into {}, since the ledger does not say `axis {}`{}", call.name(),
                  cx.ledger.joined(renaming.from, "×"), cx.ledger.joined(renaming.to, "×"), relation,
                  cx.ledger.suggestion(renaming.to.front())));
  fault.note(cx.say.origins(concerned));
  for (const AxisOrder& product : products) {
    fault.note(fmt::format("It says `{} ≅ {}`.", cx.say.name(whole), cx.ledger.joined(product, " × ")));
  }
  fault
      .note(factors.size() == 1 ? "L7: equal sizes are not enough; a rename goes through a declared `≅`."
                                : "L8: a product matches only as it was declared, factor for factor.")
      .raise();
}

// New axes stand where the first of the old ones stood.
AxisOrder renamed_order(const AxisOrder& old, const std::vector<Renaming>& renamings) {
  AxisOrder order;
  std::vector<bool> placed(renamings.size());
  for (const AxisId axis : old) {
    const auto renaming = std::ranges::find_if(
        renamings, [&](const Renaming& r) { return std::ranges::count(r.from, axis) > 0; });
    if (renaming == renamings.end()) {
      order.push_back(axis);
    } else if (!placed[renaming - renamings.begin()]) {
      placed[renaming - renamings.begin()] = true;
      order.insert(order.end(), renaming->to.begin(), renaming->to.end());
    }
  }
  return order;
}

NodeId fuse(Graph& graph, NodeId x, const AxisOrder& factors, AxisId fused) {
  IndexMap map{{{fused, storage_index(graph.axes, factors)}}};
  for (const AxisId axis : graph.axes_of(x) - AxisSet(factors))
    map.entries.push_back({axis, {.terms = {{axis}}}});
  std::ranges::sort(map.entries, {}, &IndexMap::Entry::source);
  return graph.add(op::Spread{std::move(map)}, {x});
}

// Whether its strides are constant, and its two sides surely as long as each other.
bool is_affine(Context& cx, const Renaming& renaming) {
  const bool fuses = renaming.from.size() > 1;
  const AxisId whole = fuses ? renaming.to.front() : renaming.from.front();
  const AxisOrder& factors = fuses ? renaming.from : renaming.to;
  SizeTable& sizes = cx.graph.axes.sizes;
  const SizeId size = cx.ledger.size(whole, {});
  const SizeId stride = cx.ledger.volume({factors.begin() + 1, factors.end()});
  if (!sizes.is_constant(stride) || (factors.size() > 1 && cx.ledger.is_padded(whole))) return false;
  return size == cx.ledger.volume(factors) ||
         cx.ledger[factors[0]].size == sizes.combined(SizeRule::Kind::Quotient, size, stride);
}

// All the arrows at once, as one gather.
NodeId rename_varying(Context& cx, NodeId x, const std::vector<Renaming>& renamings) {
  Graph& graph = cx.graph;
  op::Gather gather;
  std::vector<NodeId> operands = {x};
  for (const Renaming& renaming : renamings) {
    NodeId place = storage_place(cx, renaming.to);
    for (const AxisId axis : std::views::reverse(renaming.from)) {
      gather.axes.push_back(axis);
      if (axis == renaming.from.front()) {
        operands.push_back(clamped(cx, place, axis));
        break;
      }
      operands.push_back(graph.map(ScalarOp::Modulo, {length(cx, axis), place}));
      place = graph.map(ScalarOp::FloorDivide, {place, length(cx, axis)});
    }
  }
  return graph.add(std::move(gather), std::move(operands));
}

Tensor rename_leaf(const Application& call, const Tensor& x, const std::vector<Renaming>& renamings) {
  Graph& graph = call.cx.graph;
  AxisOrder old;
  for (const Renaming& renaming : renamings)
    old.insert(old.end(), renaming.from.begin(), renaming.from.end());
  require_distinct(call.cx, old, fmt::format("the left sides of `{}`", call.name()), call.span);
  call.require_real(x, old);
  for (const Renaming& renaming : renamings) require_declared(call, renaming);
  const AxisOrder order = renamed_order(x.type.real, renamings);
  require_distinct(call.cx, order, fmt::format("the result of `{}`", call.name()), call.span);

  for (const AxisId axis : order) call.cx.ledger.coordinates(axis, call.span);
  if (!std::ranges::all_of(renamings, [&](const Renaming& renaming) { return is_affine(call.cx, renaming); }))
    return {rename_varying(call.cx, x.node, renamings), x.type.with_real(order)};

  NodeId node = x.node;
  std::vector<IndexMap::Entry> changed;
  for (const Renaming& renaming : renamings) {
    AxisId source = renaming.from.front();
    if (renaming.from.size() > 1) {
      // The fused axis may be one that another arrow has yet to take away.
      const AxisId fused = renaming.to.front();
      source = x.type.has(fused) ? graph.axes.twin(fused) : fused;
      node = fuse(graph, node, renaming.from, source);
      if (source == fused) continue;
    }
    changed.push_back({source, storage_index(graph.axes, renaming.to)});
  }
  if (!changed.empty()) node = graph.view(node, std::move(changed), AxisSet(order));
  return {node, x.type.with_real(order)};
}

void refuse_congruent_axes(const Application& call, const Tensor& x) {
  const Wording& say = call.cx.say;
  for (auto first = x.type.real.begin(); first != x.type.real.end(); ++first) {
    for (auto second = first + 1; second != x.type.real.end(); ++second) {
      if (!call.cx.ledger.is_congruent(*first, *second)) continue;
      Fault("congruent-transpose", call.span,
            fmt::format(
                "`⍉` changes only the layout, so it would not swap {0} and {1}; write `ρ[{0}→{1}, {1}→{0}]`",
                say.name(*first), say.name(*second)))
          .label(call.span, "")
          .label(x.span, say.type(x.type))
          .note("L2: axes match by name whatever their order, so `A − ⍉A` would be 0.")
          .raise();
    }
  }
}

}  // namespace

Value transpose(Application& call) {
  call.expr.kind = record::Kind::Transpose;
  return call.each_leaf([&](const Tensor& x) {
    refuse_congruent_axes(call, x);
    return Tensor{x.node, x.type.with_real({x.type.real.rbegin(), x.type.real.rend()})};
  });
}

Value reverse(Application& call) {
  call.expr.kind = record::Kind::Reverse;
  Graph& graph = call.cx.graph;
  return call.each_leaf([&](const Tensor& x) {
    call.expr.axes = call.axes_in(x);
    std::vector<IndexMap::Entry> changed;
    NodeId node = x.node;
    for (const AxisId axis : call.expr.axes) {
      if (call.cx.ledger.is_fixed(axis)) {
        changed.push_back({axis, {{{axis, -1}}, graph.axes.size(axis) - 1}});
      } else if (call.cx.ledger.is_padded(axis)) {
        const NodeId last = graph.map(ScalarOp::Subtract, {length(call.cx, axis), graph.whole(1)});
        node = graph.add(op::Gather{{axis}},
                         {node, graph.map(ScalarOp::Subtract, {last, coordinate(call.cx, axis)})});
      } else {
        node = edit::reversed(graph, node, axis);
      }
    }
    return Tensor{graph.view(node, std::move(changed), x.type.axes()), x.type};
  });
}

Value rename(Application& call) {
  const AxisArguments* brackets = call.brackets();
  if (brackets == nullptr || brackets->renamings.empty() || !brackets->axes.empty() || brackets->all) {
    throw Error(
        "bad-brackets",
        fmt::format("`{0}` takes arrows in its brackets, as in `{0}[a→b]`, `{0}[K→G×R]` or `{0}[G×R→K]`",
                    call.name()),
        call.span);
  }
  call.expr.kind = record::Kind::Rename;
  call.expr.renamings = brackets->renamings;
  return call.each_leaf([&](const Tensor& x) { return rename_leaf(call, x, brackets->renamings); });
}

}  // namespace rosetta::check
