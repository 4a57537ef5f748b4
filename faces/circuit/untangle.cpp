#include "faces/circuit/untangle.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

namespace rosetta::circuit {
namespace {

using flow::Flow;
using flow::ValueId;

bool has(const AxisOrder& axes, AxisId axis) { return std::ranges::count(axes, axis) > 0; }
std::ptrdiff_t place_of(const AxisOrder& axes, AxisId axis) {
  return std::ranges::find(axes, axis) - axes.begin();
}

// The fullest input's order, with each other axis before the next one that it stands before in its own array.
// Those of an index stand where the indexed axis did.
AxisOrder merged_order(const Flow& flow, const Gate& gate) {
  if (gate.inputs.empty()) return {};
  AxisOrder order =
      flow[std::ranges::max(gate.inputs, {}, [&](ValueId input) { return flow[input].axes.size(); })].axes;
  const bool indexes = gate.glyphs[0].kind == Glyph::Kind::Index;
  for (const ValueId input : gate.inputs) {
    const AxisOrder& axes = flow[input].axes;
    for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
      if (has(order, *axis)) continue;
      const auto next = std::find_if(axis, axes.end(), [&](AxisId later) { return has(order, later); });
      const AxisId before = next != axes.end() ? *next : indexes ? gate.glyphs[0].ins[0].axis : AxisId();
      order.insert(order.begin() + place_of(order, before), *axis);
    }
  }
  return order;
}

// A glyph gathers its wires at the first or the last of them, whichever the others cross less to reach.
void gather(AxisOrder& order, const Glyph& glyph, const AxisOrder& passing) {
  const auto is_taken = [&](AxisId axis) {
    return !has(passing, axis) && std::ranges::count(glyph.ins, axis, &Wire::axis) > 0;
  };
  const auto first = std::ranges::find_if(order, is_taken);
  const auto end = std::max(first, std::find_if(order.rbegin(), order.rend(), is_taken).base());
  std::ptrdiff_t upwards = 0;
  std::ptrdiff_t downwards = 0;
  for (auto passed = first; passed != end; ++passed) {
    if (is_taken(*passed)) continue;
    upwards += std::count_if(passed, end, is_taken);
    downwards += std::count_if(first, passed, is_taken);
  }
  // Those that it gives back keep their order, and new ones stand where the first of the others did.
  AxisOrder outs;
  AxisOrder fresh = glyph.outs;
  std::erase_if(fresh, is_taken);
  for (auto axis = first; axis != end; ++axis) {
    if (!is_taken(*axis)) continue;
    if (has(glyph.outs, *axis)) {
      outs.push_back(*axis);
    } else {
      std::ranges::copy(std::exchange(fresh, {}), std::back_inserter(outs));
    }
  }
  std::ranges::copy(fresh, std::back_inserter(outs));
  const auto anchor = upwards <= downwards ? first : end;
  const std::ptrdiff_t place = std::count_if(order.begin(), anchor, std::not_fn(is_taken));
  std::erase_if(order, is_taken);
  order.insert(order.begin() + place, outs.begin(), outs.end());
}

// A window's kernels stand above its positions if they are to be summed with a wire from above, such as a
// channel.
void face_reader(AxisOrder& order, const Gate& window, const Gate& reader) {
  const AxisOrder& outs = window.glyphs[0].outs;
  const auto first = std::ranges::find_first_of(order, outs);
  const auto end = first + std::ssize(outs);
  const auto is_summed = [&](AxisId axis) {
    return std::ranges::any_of(reader.glyphs, [&](const Glyph& glyph) {
      return glyph.kind != Glyph::Kind::Pass && std::ranges::count(glyph.ins, axis, &Wire::axis) > 0;
    });
  };
  if (std::any_of(order.begin(), first, is_summed)) std::stable_partition(first, end, is_summed);
}

AxisOrder output_order(const Flow& flow, const Gate& gate) {
  AxisOrder order = merged_order(flow, gate);
  AxisOrder passing;
  for (const Glyph& glyph : gate.glyphs) {
    if (glyph.kind == Glyph::Kind::Pass) passing.push_back(glyph.outs[0]);
  }
  for (const Glyph& glyph : gate.glyphs) {
    if (glyph.kind == Glyph::Kind::Begin && glyph.outs[0] == wires_of(flow[gate.outputs[0]])[0]) {
      order.insert(order.begin(), glyph.outs[0]);
    } else if (glyph.kind != Glyph::Kind::Pass) {
      gather(order, glyph, passing);
    }
  }
  if (gate.step->is(record::Kind::Transpose)) std::ranges::reverse(order);
  return order;
}

}  // namespace

void untangle(Gates& gates) {
  std::set<ValueId> outputs;
  std::map<ValueId, const Gate*> readers;
  for (const Gate& gate : gates.gates) {
    if (gate.role == Gate::Role::End && !gate.group.valid()) outputs.insert(gate.inputs[0]);
    for (const ValueId input : gate.inputs) readers.try_emplace(input, &gate);
  }
  const auto arrange = [&](ValueId value, const AxisOrder& order) {
    if (!outputs.contains(value))
      std::ranges::stable_sort(gates.flow[value].axes, {},
                               [&](AxisId axis) { return place_of(order, axis); });
  };
  for (const Gate& gate : gates.gates) {
    if (gate.role != Gate::Role::Operation || gate.outputs.empty()) continue;
    for (const ValueId input : gate.inputs) {
      const ValueId original = gates.flow[input].stands_for;
      if (original.valid()) arrange(input, gates.flow[original].axes);
    }
    AxisOrder order = output_order(gates.flow, gate);
    if (gate.step->is(record::Kind::Window) && readers.contains(gate.outputs[0]))
      face_reader(order, gate, *readers[gate.outputs[0]]);
    for (const ValueId output : gate.outputs) arrange(output, order);
  }
}

}  // namespace rosetta::circuit
