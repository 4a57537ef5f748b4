#include "faces/circuit/cell.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace rosetta::circuit {
namespace {

using namespace drawing;
using Role = Gate::Role;

constexpr double kInputGap = 44;   // from one stack's last wire to the next one's first
constexpr double kOutputGap = 52;  // likewise, with room for a name
constexpr double kLabelRoom = 14;
constexpr double kGlyphMargin = 5;
constexpr double kShortestWire = 16;
constexpr double kNoteDrop = 8;

double even(double y) { return 2 * std::round(y / 2); }

std::vector<Cell::Port> stacked(const flow::Flow& flow, const flow::Leaves& values, const AxisSet& tiled,
                                double gap) {
  std::vector<Cell::Port> ports;
  for (const flow::ValueId value : values) {
    const double y = ports.empty() ? 0 : ports.back().y + ports.back().stack.height() + gap;
    ports.push_back({Stack(flow, value, tiled), y});
  }
  return ports;
}

double height_of(const std::vector<Cell::Port>& ports, Wire wire) {
  const AxisOrder& wires = ports[wire.stack].stack.wires();
  return ports[wire.stack].y +
         kPitch * static_cast<double>(std::ranges::find(wires, wire.axis) - wires.begin());
}

// The first of the commonest.
double commonest(const std::vector<double>& numbers) {
  return std::ranges::max(numbers, {}, [&](double one) { return std::ranges::count(numbers, one); });
}

}  // namespace

Cell::Cell(const flow::Flow& flow, const Gate& gate, bool labelled)
    : gate_(&gate),
      labelled_(labelled && gate.role != Role::Through),
      ins_(stacked(flow, gate.inputs, gate.tiled, kInputGap)),
      outs_(stacked(flow, gate.outputs, gate.tiled, kOutputGap)) {
  if (gate.role == Role::Operation) {
    order_glyphs();
    place_glyphs();
    place_outputs();
    measure_operation();
  } else if (gate.role == Role::Source) {
    widths_.head = beside_width(gate.name);
  } else if (gate.role == Role::End) {
    const Stack& stack = ins_[0].stack;
    widths_ = {std::max(stack.label_width(stack.wires()), kShortestWire), beside_width(gate.name)};
  }
  choose_labels();

  Canvas trial;
  draw(trial, {}, {widths_.head + 1, widths_.tail + 1});
  Box bounds = trial.bounds();
  for (const std::vector<Port>* ports : {&ins_, &outs_}) {
    for (const Port& port : *ports)
      bounds.include(Box{0, port.y - kLabelRoom, 0, port.y + port.stack.height() + 4});
  }
  const double top = 2 * std::floor(bounds.top / 2);
  height_ = even(bounds.bottom - top + 1);
  for (Port& port : ins_) port.y -= top;
  for (Port& port : outs_) port.y -= top;
  for (Placed& placed : glyphs_) placed.y -= top;
}

Cell::Placed Cell::prepare(const Glyph& glyph) const {
  Placed placed = {.glyph = &glyph, .ins = glyph.ins};
  std::ranges::sort(placed.ins, {}, [&](Wire wire) { return height_of(ins_, wire); });
  std::map<AxisId, std::size_t> ports;
  for (std::size_t stack = 0; stack < outs_.size(); ++stack) {
    if (glyph.kind == Glyph::Kind::Call || glyph.kind == Glyph::Kind::Box)
      ports.clear();  // its results are not copies of one another
    for (const AxisId axis : outs_[stack].stack.wires()) {
      if (std::ranges::count(glyph.outs, axis) == 0) continue;
      const auto [port, is_new] = ports.try_emplace(axis, placed.outs.size());
      if (is_new) placed.outs.emplace_back();
      placed.outs[port->second].push_back({stack, axis});
    }
  }

  std::vector<double> heights;
  for (const Wire wire : placed.ins) heights.push_back(height_of(ins_, wire));
  const bool neighbours = std::ranges::adjacent_find(heights, [](double upper, double lower) {
                            return lower - upper != kPitch && lower - upper != kInputGap;
                          }) == heights.end();
  placed.stencil = measure(glyph, neighbours ? heights : std::vector<double>(), placed.outs.size());
  if (heights.empty()) return placed;

  // Like stacks meet halfway. Otherwise the fullest runs straight, and the others join it.
  placed.y = (heights.front() + heights.back() - placed.stencil.ins.front() - placed.stencil.ins.back()) / 2;
  const auto fullest =
      std::ranges::max_element(ins_, {}, [](const Port& port) { return port.stack.height(); });
  const bool alike = std::ranges::all_of(
      ins_, [&](const Port& port) { return port.stack.wires() == fullest->stack.wires(); });
  for (const Wire wire : placed.ins) {
    const bool leads = !alike && glyph.kind == Glyph::Kind::Pass && &ins_[wire.stack] == &*fullest;
    if (leads) placed.y = height_of(ins_, wire);
  }
  return placed;
}

// Glyphs stand in the order of their outputs. One that has none goes where the fewest wires cross its own.
void Cell::order_glyphs() {
  std::vector<Placed> ending;
  for (const Glyph& glyph : gate_->glyphs) {
    Placed placed = prepare(glyph);
    (placed.outs.empty() ? ending : glyphs_).push_back(std::move(placed));
  }
  std::ranges::sort(glyphs_, {}, [&](const Placed& placed) { return height_of(outs_, placed.outs[0][0]); });
  for (const Placed& placed : ending) {
    auto best = glyphs_.begin();
    int fewest = 0;
    int crossings = 0;  // more than at the top
    for (auto passed = glyphs_.begin(); passed != glyphs_.end(); ++passed) {
      for (const Wire other : passed->ins) {
        for (const Wire own : placed.ins) crossings += height_of(ins_, own) < height_of(ins_, other) ? 1 : -1;
      }
      if (crossings > fewest) continue;
      fewest = crossings;
      best = passed + 1;
    }
    glyphs_.insert(best, placed);
  }
}

// They stand close together, where most of their wires need not move.
void Cell::place_glyphs() {
  std::vector<double> shifts;
  double y = 0;
  for (std::size_t i = 0; i < glyphs_.size(); ++i) {
    if (i > 0) y += even(glyphs_[i - 1].stencil.clear + glyphs_[i].stencil.clear);
    if (!glyphs_[i].ins.empty()) shifts.push_back(even(glyphs_[i].y - y));
    glyphs_[i].y = y;
  }
  for (Placed& placed : glyphs_) placed.y += shifts.empty() ? 0 : commonest(shifts);
}

// The outputs stand where most of their wires need not move. Copies lie evenly around their original.
void Cell::place_outputs() {
  std::vector<double> shifts;
  for (const Placed& placed : glyphs_) {
    for (std::size_t i = 0; i < placed.outs.size(); ++i) {
      const double middle =
          (height_of(outs_, placed.outs[i].front()) + height_of(outs_, placed.outs[i].back())) / 2;
      shifts.push_back(placed.y + placed.stencil.outs[i] - middle);
    }
  }
  for (Port& port : outs_) port.y += even(commonest(shifts));
}

void Cell::measure_operation() {
  middle_ = function_width(gate_->function);
  for (const Placed& placed : glyphs_) {
    middle_ = std::max(middle_, placed.stencil.room);

    for (std::size_t i = 0; i < placed.outs.size(); ++i) {
      for (const Wire wire : placed.outs[i]) {
        curves_out_ =
            std::max(curves_out_, curve_width(placed.y + placed.stencil.outs[i] - height_of(outs_, wire)));
      }
    }
  }
  middle_ += 2 * kGlyphMargin;
  widths_.head = middle_ + curves_out_;
}

// An array shows the axes that are new. A named one shows them all, unless they have just run on.
void Cell::choose_labels() {
  AxisOrder fresh;
  for (const Glyph& glyph : gate_->glyphs) {
    for (const AxisId axis : glyph.outs) {
      if (std::ranges::count(glyph.ins, axis, &Wire::axis) == 0) fresh.push_back(axis);
    }
  }
  for (const Port& port : outs_) {
    const Stack& stack = port.stack;
    const bool is_source = gate_->role == Role::Source;
    AxisOrder axes = labelled_ ? stack.wires() : AxisOrder();
    const bool runs_on =
        ins_.size() == 1 && !gate_->glyphs.empty() && gate_->glyphs[0].kind != Glyph::Kind::Call;
    if (!is_source && (stack.name().empty() || runs_on)) {
      std::erase_if(axes, [&](AxisId axis) { return std::ranges::count(fresh, axis) == 0; });
    }
    const double name = !labelled_ ? 0 : is_source ? kShortestWire : beside_width(stack.name());
    widths_.tail = std::max({widths_.tail, stack.label_width(axes), name});
    labels_.push_back(std::move(axes));
  }
}

std::vector<Cell::Entry> Cell::entries() const {
  std::vector<Entry> all;
  const auto add = [&](Wire wire, double y) {
    all.push_back({wire, height_of(ins_, wire) - ins_[wire.stack].y, y});
  };
  for (const Placed& placed : glyphs_) {
    for (std::size_t i = 0; i < placed.ins.size(); ++i) add(placed.ins[i], placed.y + placed.stencil.ins[i]);
  }
  if (gate_->role == Role::Through || gate_->role == Role::End) {
    for (const AxisId axis : ins_[0].stack.wires()) add({0, axis}, height_of(ins_, {0, axis}));
  }
  return all;
}

void Cell::draw(Canvas& canvas, Point corner, Widths widths) const {
  const Point neck = corner + Point{widths.head, 0};
  if (gate_->role == Role::Operation) {
    draw_operation(canvas, corner, widths.head);
  } else if (gate_->role == Role::Source) {
    outs_[0].stack.draw_beside(canvas, gate_->name, neck + Point{0, outs_[0].y}, Anchor::End);
  } else {
    const Stack& stack = ins_[0].stack;
    const Point down = {0, ins_[0].y};
    stack.draw(canvas, corner + down, neck + down);
    if (gate_->role == Role::End) {
      stack.draw_labels(canvas, stack.wires(), neck + down - Point{widths_.head, 0});
      stack.draw_beside(canvas, gate_->name, neck + down, Anchor::Start);
    }
  }
  draw_tail(canvas, neck, widths.tail);
}

void Cell::draw_operation(Canvas& canvas, Point corner, double head) const {
  const double centre = middle_ / 2;
  const auto run = [&](const Stack& stack, AxisId axis, std::initializer_list<Point> points) {
    for (const Point* to = points.begin() + 1; to != points.end(); ++to) {
      stack.draw_wire(canvas, axis, corner + to[-1], corner + *to);
    }
  };
  for (const Placed& placed : glyphs_) {
    const double half = placed.stencil.width / 2;
    for (std::size_t i = 0; i < placed.ins.size(); ++i) {
      const double y = placed.y + placed.stencil.ins[i];
      run(ins_[placed.ins[i].stack].stack, placed.ins[i].axis, {{0, y}, {centre - half, y}});
    }
    for (std::size_t i = 0; i < placed.outs.size(); ++i) {
      const Point fork = {middle_, placed.y + placed.stencil.outs[i]};
      run(outs_[placed.outs[i][0].stack].stack, placed.outs[i][0].axis, {{centre + half, fork.y}, fork});
      for (const Wire wire : placed.outs[i]) {
        const double y = height_of(outs_, wire);
        run(outs_[wire.stack].stack, wire.axis, {fork, {middle_ + curves_out_, y}, {head, y}});
      }
      if (placed.outs[i].size() > 1) canvas.dot(corner + fork, kDotRadius, Pen::Solid);
    }
    draw_glyph(canvas, *placed.glyph, placed.stencil, corner + Point{centre, placed.y}, gate_->symbol);
  }
  if (glyphs_.empty()) return;
  draw_function(canvas, gate_->function, corner + Point{centre, glyphs_[0].y - glyphs_[0].stencil.clear - 3});
  // Beneath all the wires, so that none has to go round it.
  const Placed& last = glyphs_.back();
  const double foot = last.y + (last.glyph->kind == Glyph::Kind::Pass ? 2 : last.stencil.body);
  for (const Placed& placed : glyphs_)
    canvas.text(placed.glyph->note, corner + Point{centre, foot + kNoteDrop}, kLabelSize);
}

void Cell::draw_tail(Canvas& canvas, Point corner, double width) const {
  for (std::size_t i = 0; i < outs_.size(); ++i) {
    const Stack& stack = outs_[i].stack;
    const Point start = corner + Point{0, outs_[i].y};
    stack.draw(canvas, start, start + Point{width, 0});
    stack.draw_labels(canvas, labels_[i], start);
    if (!labelled_ || gate_->role != Role::Operation) continue;
    const bool has_label = stack.wires()[0].valid() && std::ranges::count(labels_[i], stack.wires()[0]) > 0;
    const double lift = 13 + (has_label ? kLabelRoom - 2 : 0);
    canvas.text(stack.name(), start + Point{widths_.tail / 2, -lift}, kNameSize);
  }
}

}  // namespace rosetta::circuit
