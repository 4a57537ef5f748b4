#include "faces/circuit/pictograms.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "faces/flow/caption.h"

namespace rosetta::circuit {
namespace {

using drawing::Text;
using flow::Flow;
using flow::Step;
using record::Kind;
using Shape = Glyph::Kind;

bool has(const AxisOrder& axes, AxisId axis) { return std::ranges::count(axes, axis) > 0; }

std::vector<Wire> all_wires(const Flow& flow, const flow::Leaves& stacks) {
  std::vector<Wire> wires;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    for (const AxisId axis : wires_of(flow[stacks[i]])) wires.push_back({i, axis});
  }
  return wires;
}

// Each once, in order of appearance.
AxisOrder axes_of(const std::vector<Wire>& wires) {
  AxisOrder axes;
  for (const Wire& wire : wires) {
    if (!has(axes, wire.axis)) axes.push_back(wire.axis);
  }
  return axes;
}

class Pictograms {
 public:
  Pictograms(const Flow& flow, const Gate& gate)
      : ins_(all_wires(flow, gate.inputs)), outs_(axes_of(all_wires(flow, gate.outputs))) {}

  [[nodiscard]] std::vector<Wire> along(const AxisOrder& axes) const {
    std::vector<Wire> wires = ins_;
    std::erase_if(wires, [&](const Wire& wire) { return !has(axes, wire.axis); });
    return wires;
  }

  // Takes the wires of `axes` and those that no output has; gives those that no other input wire supplies.
  [[nodiscard]] Glyph rest(Shape shape, const AxisOrder& axes, const Text& label) const {
    Glyph glyph = {.kind = shape, .label = label};
    AxisOrder passing;
    for (const Wire& wire : ins_) {
      const bool passes = wire.axis.valid() && has(outs_, wire.axis) && !has(axes, wire.axis);
      passes ? passing.push_back(wire.axis) : glyph.ins.push_back(wire);
    }
    std::ranges::copy_if(outs_, std::back_inserter(glyph.outs),
                         [&](AxisId axis) { return !has(passing, axis); });
    return glyph;
  }

  [[nodiscard]] Glyph whole(Shape shape, const Text& label) const { return rest(shape, outs_, label); }

 private:
  std::vector<Wire> ins_;
  AxisOrder outs_;
};

Text window_note(const record::Window& window) {
  std::vector<Text> notes;
  if (window.stride != 1) notes.emplace_back(fmt::format("stride {}", window.stride));
  if (window.dilation != 1) notes.emplace_back(fmt::format("dilation {}", window.dilation));
  if (window.offset < 0) notes.emplace_back(fmt::format("pad {}", -window.offset));
  if (window.offset > 0) notes.emplace_back(fmt::format("offset {}", window.offset));
  return drawing::joined(notes, ", ");
}

// The positions' wires, and then the kernels'.
Glyph window_glyph(const record::Record& record, const std::vector<record::Window>& windows) {
  Glyph glyph = {.kind = Shape::Window, .note = window_note(windows[0])};
  std::vector<Text> notes;
  bool differ = false;
  for (const record::Window& window : windows) {
    glyph.ins.push_back({0, window.source});
    glyph.outs.push_back(window.position);
    const Text note = window_note(window);
    differ |= note.plain() != glyph.note.plain();
    if (!note.empty()) notes.push_back(flow::axis_name(record, window.source) + Text(": ") + note);
  }
  for (const record::Window& window : windows) {
    if (!has(glyph.outs, window.kernel)) glyph.outs.push_back(window.kernel);
  }
  if (differ) glyph.note = drawing::joined(notes, "; ");
  return glyph;
}

// The axes of an index that is only named begin at its pentagon.
std::vector<Glyph> index_glyphs(const Flow& flow, const Step& step, const Pictograms& wires,
                                const std::vector<Text>& indices) {
  const AxisOrder& axes = step.expr->axes;
  AxisOrder fresh = wires.rest(Shape::Index, axes, {}).outs;
  std::vector<Glyph> glyphs;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const auto own = std::ranges::stable_partition(fresh, [&](AxisId axis) {
      return i + 1 < indices.size() && !has(flow[step.operands[i + 1][0]].axes, axis);
    });
    glyphs.push_back({Shape::Index, {{0, axes[i]}}, {own.begin(), own.end()}, indices[i]});
    fresh.erase(own.begin(), own.end());
  }
  return glyphs;
}

std::vector<Glyph> call_glyphs(const Flow& flow, const Step& step, const Pictograms& wires,
                               const std::vector<Text>& options) {
  Text title = flow::step_title(flow, step);
  for (const Text& option : options) title += Text(" ") + option;
  const AxisOrder axes = flow::step_axes(flow, step);
  const record::SymbolId defined = (*flow.record)[step.expr->function].symbol;
  const std::string name = defined.valid() ? (*flow.record)[defined].name : "";
  if (name == "softmax" || name == "logsoftmax") {
    return {{.kind = Shape::Softmax,
             .ins = wires.along(axes),
             .outs = axes,
             .note = name == "softmax" ? Text() : Text("log")}};
  }
  if (axes.empty()) return {wires.whole(Shape::Call, title)};
  if (step.inputs().size() > options.size() + 1) return {wires.whole(Shape::Box, title)};
  const Glyph glyph = wires.rest(Shape::Box, axes, title);
  return {axes_of(glyph.ins) == glyph.outs ? glyph : wires.rest(Shape::Word, axes, title)};
}

}  // namespace

std::vector<Glyph> contraction(const Flow& flow, const Gate& gate, const AxisOrder& summed,
                               const Text& weights) {
  const Pictograms wires(flow, gate);
  if (!weights.empty()) {
    Glyph linear =
        wires.rest(Shape::Linear, summed, drawing::Run{"L", drawing::Cut::Bold, {}, {}, gate.symbol});
    linear.note = weights;
    return {linear};
  }
  std::vector<Glyph> cups;
  for (const AxisId axis : summed) cups.push_back({.kind = Shape::Cup, .ins = wires.along({axis})});
  return cups;
}

Glyph embedding(const Flow& flow, const Gate& gate, const Text& table) {
  Glyph lookup = Pictograms(flow, gate)
                     .rest(Shape::Linear, {}, drawing::Run{"E", drawing::Cut::Bold, {}, {}, gate.symbol});
  lookup.note = table;
  return lookup;
}

std::vector<Glyph> pictograms(const Flow& flow, const Step& step, const Gate& gate,
                              const std::vector<Text>& indices) {
  const Pictograms wires(flow, gate);
  const Text title = flow::step_title(flow, step);
  const AxisOrder axes = flow::step_axes(flow, step);
  if (step.kind == Step::Kind::Closed) {
    Glyph call = wires.whole(Shape::Call, title);
    call.call = flow.function_name(step.closed);
    return {call};
  }
  if (step.kind == Step::Kind::Mask) {
    if (!step.mask.is_causal) return {wires.rest(Shape::Box, axes, title + Text(" ") + step.mask.rule)};
    Glyph mask = wires.rest(Shape::Causal, axes, {});
    mask.note = step.mask.rule;
    return {mask};
  }
  if (step.kind == Step::Kind::Test) return {wires.whole(Shape::Word, title)};
  if (step.kind == Step::Kind::Update)
    return {wires.whole(Shape::Box, title + Text(" ") + joined(indices, ", "))};
  if (step.kind != Step::Kind::Primitive) return {};

  std::vector<Glyph> glyphs;
  switch (step.expr->kind) {
    case Kind::Reduce:
      if (step.expr->fold != record::Fn::Add) return {wires.rest(Shape::Word, axes, title)};
      for (const AxisId axis : axes) glyphs.push_back({.kind = Shape::Dot, .ins = wires.along({axis})});
      return glyphs;
    case Kind::Window: return {window_glyph(*flow.record, step.expr->windows)};
    case Kind::Rename:
      for (const record::Renaming& renaming : step.expr->renamings) {
        const bool is_bar = renaming.from.size() + renaming.to.size() > 2;
        glyphs.push_back({is_bar ? Shape::Bar : Shape::Rename, wires.along(renaming.from), renaming.to});
      }
      return glyphs;
    case Kind::Index: return index_glyphs(flow, step, wires, indices);
    case Kind::Join:
    case Kind::Split:
    case Kind::Stack:
    case Kind::Unstack: return {wires.rest(Shape::Bar, axes, {})};
    case Kind::Group: return {wires.rest(Shape::Box, axes, title + Text(" by ") + joined(indices, ", "))};
    case Kind::GradeUp:
    case Kind::GradeDown:
    case Kind::Solve:
    case Kind::Cholesky:
    case Kind::Eigen:
    case Kind::Scan:
    case Kind::Reverse: return {wires.rest(Shape::Box, axes, title)};
    case Kind::Custom:
    case Kind::Gradient:
    case Kind::Jacobian: return {wires.rest(Shape::Box, {}, title)};
    case Kind::Transpose: return {};
    case Kind::Call: return call_glyphs(flow, step, wires, indices);
    default: return {wires.rest(Shape::Word, step.operands.empty() ? AxisOrder() : axes, title)};
  }
}

void complete_glyphs(const Flow& flow, Gate& gate) {
  std::set<Wire> taken;
  AxisOrder made;
  for (const Glyph& glyph : gate.glyphs) {
    taken.insert(glyph.ins.begin(), glyph.ins.end());
    made.insert(made.end(), glyph.outs.begin(), glyph.outs.end());
  }
  std::vector<Wire> left = all_wires(flow, gate.inputs);
  std::erase_if(left, [&](const Wire& wire) { return taken.contains(wire); });

  const std::size_t drawn = gate.glyphs.size();
  for (const AxisId axis : axes_of(all_wires(flow, gate.outputs))) {
    Glyph pass = {.outs = {axis}};
    std::ranges::copy_if(left, std::back_inserter(pass.ins),
                         [&](const Wire& wire) { return wire.axis == axis; });
    if (has(made, axis)) continue;
    std::erase_if(left, [&](const Wire& wire) { return wire.axis == axis; });
    if (pass.ins.empty() && !axis.valid() && drawn > 0) {
      gate.glyphs[drawn / 2].outs.push_back(axis);  // a scalar comes from what ended the last wire
      continue;
    }
    if (pass.ins.empty()) pass.kind = Glyph::Kind::Begin;
    gate.glyphs.push_back(pass);
  }

  // What is left, such as a scalar factor or an index, runs into the operation, or into the nearest wire.

  for (const Wire wire : left) {
    const bool from_below = drawn == 0 && wire.stack > 0;
    (from_below ? gate.glyphs.back() : gate.glyphs.front()).ins.push_back(wire);
  }
}

}  // namespace rosetta::circuit
