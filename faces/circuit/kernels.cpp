#include "faces/circuit/kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "faces/circuit/stencil.h"

namespace rosetta::circuit {
namespace {

using namespace drawing;
using flow::ValueId;

// A closed call may span several kernels, which its note then names.
std::set<int> kernels_of(const flow::Flow& flow, const Gate& gate, const cost::Fusion& fusion) {
  std::vector<NodeId> results;
  for (const ValueId output : gate.outputs) {
    if (flow[output].node.valid()) results.push_back(flow[output].node);
  }
  if (results.empty()) return {};
  if (!gate.step->closed.valid()) return {fusion[results[0]].kernel};
  NodeId latest;
  for (const ValueId input : gate.step->inputs()) latest = std::max(latest, flow[input].node);
  std::set<int> kernels = fusion.kernels_after(latest, results);
  // Those that come before any of its arrays are there only prepare its weights.
  std::set<int> before;
  for (const ValueId input : gate.inputs)
    before.insert(flow[input].node.valid() ? fusion[flow[input].node].kernel : 0);
  if (!before.empty()) kernels.erase(kernels.begin(), kernels.lower_bound(*before.begin()));
  return kernels;
}

void assign(flow::Flow& flow, Gate& gate, const std::set<int>& kernels, const cost::Fusion& fusion) {
  if (kernels.size() == 1) gate.kernel = *kernels.begin();
  if (kernels.size() > 1) {
    Text& note = gate.glyphs[0].note;
    note +=
        Text(fmt::format("{}kernels {}–{}", note.empty() ? "" : "; ", *kernels.begin(), *kernels.rbegin()))
            .inked(Ink::Muted);
  }
  for (const ValueId output : gate.outputs) {
    if (!flow[output].node.valid()) continue;
    const cost::Fusion::Fate& fate = fusion[flow[output].node];
    flow[output].is_stored = fate.is_stored;
    if (fate.kernel != gate.kernel) continue;
    for (const flow::Leaves& stacks : {gate.inputs, gate.outputs}) {
      for (const ValueId stack : stacks) {
        for (const AxisId axis : flow[stack].axes) {
          if (std::ranges::count(fate.tiled, flow.record->axes[axis].name) > 0) gate.tiled.insert(axis);
        }
      }
    }
  }
}

}  // namespace

void assign_kernels(Gates& gates, const cost::Fusion& fusion) {
  std::vector<Gate>& all = gates.gates;
  // No gate comes before one that it reads from, nor leaves its run of gates in one box.
  std::vector<std::pair<int, int>> turns;
  std::map<ValueId, int> made_by;
  int run = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    Gate& gate = all[i];
    const bool is_operation = gate.role == Gate::Role::Operation;
    const std::set<int> kernels = is_operation ? kernels_of(gates.flow, gate, fusion) : std::set<int>();
    if (!kernels.empty()) assign(gates.flow, gate, kernels, fusion);
    if (gate.role == Gate::Role::Source && gates.flow[gate.outputs[0]].node.valid())
      gates.flow[gate.outputs[0]].is_stored = fusion[gates.flow[gate.outputs[0]].node].is_stored;
    int turn = kernels.empty() ? 0 : *kernels.rbegin();
    for (const ValueId input : gate.inputs) turn = std::max(turn, made_by[input]);
    for (const ValueId output : gate.outputs) made_by[output] = turn;
    if (i > 0 && (gate.group != all[i - 1].group || gate.role != all[i - 1].role || !is_operation)) ++run;
    turns.emplace_back(run, turn);
  }
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t gate) { return turns[gate]; });
  std::vector<Gate> sorted;
  for (const std::size_t gate : order) sorted.push_back(std::move(all[gate]));
  all = std::move(sorted);
}

std::vector<Text> kernel_heading(const cost::Fusion& fusion, int kernel) {
  std::vector<Text> lines = {Run{fmt::format("kernel {}", kernel), Cut::Bold}};
  for (const PlanSummary::Split& split : fusion.splits(kernel)) {
    lines.push_back(name_text(split.name).inked(Ink::Shape) +
                    Text(fmt::format(" by {}", split.tile)).inked(Ink::Muted));
  }
  return lines;
}

void draw_legend(Canvas& canvas, double width) {
  constexpr double kSample = 30;
  constexpr double kGap = 8;
  const double left = std::max(canvas.bounds().left, 0.0) + kGap;
  Point at = {left, canvas.bounds().bottom + kPitch};
  for (const auto& [pen, words] : {std::pair{Pen::Wire, "stored whole"},
                                   {Pen::Unstored, "never stored"},
                                   {Pen::Tiled, "tiled along this axis"}}) {
    const double length = kSample + Text(words).width(kWordSize) + 4 * kGap;
    if (at.x + length > width) at = {left, at.y + kPitch};
    canvas.curve(Curve{{at}}.line_to(at + Point{kSample, 0}), pen);
    canvas.text(Text(words), at + Point{kSample + kGap, 0}, kWordSize, Anchor::Start);
    at.x += length;
  }
}

}  // namespace rosetta::circuit
