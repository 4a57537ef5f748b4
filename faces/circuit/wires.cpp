#include "faces/circuit/wires.h"

#include <algorithm>
#include <cmath>

#include "faces/circuit/stencil.h"
#include "faces/flow/caption.h"

namespace rosetta::circuit {
namespace {

using namespace drawing;

constexpr double kLabelMargin = 5;
constexpr double kLabelLift = 8;
constexpr double kNameGap = 7;

}  // namespace

double curve_width(double rise) { return rise == 0 ? 0 : std::round(8 + 4.4 * std::sqrt(std::abs(rise))); }

double beside_width(const Text& text) { return text.empty() ? 0 : text.width(kNameSize) + 2 * kNameGap; }

Stack::Stack(const flow::Flow& flow, flow::ValueId value, AxisSet tiled)
    : record_(flow.record),
      wires_(wires_of(flow[value])),
      name_(flow::value_name(flow, value)),
      pen_(flow[value].is_stored ? Pen::Wire : Pen::Unstored),
      tiled_(std::move(tiled)) {}

double Stack::height() const { return kPitch * static_cast<double>(wires_.size() - 1); }

double Stack::label_width(const AxisOrder& axes) const {
  double width = 0;
  for (const AxisId axis : axes) {
    if (!axis.valid()) continue;
    width = std::max(width, flow::axis_and_size(*record_, axis).width(kLabelSize) + 2 * kLabelMargin);
  }
  return width;
}

void Stack::draw_wire(Canvas& canvas, AxisId axis, Point from, Point to) const {
  if (to.x <= from.x) return;
  Curve curve = {{from}};
  from.y == to.y ? curve.line_to(to) : curve.s_curve_to(to);
  if (tiled_.contains(axis)) canvas.curve(curve, Pen::Tiled);
  canvas.curve(curve, axis.valid() ? pen_ : Pen::Scalar, flow::axis_symbol(*record_, axis));
}

void Stack::draw(Canvas& canvas, Point from, Point to) const {
  Point down;
  for (const AxisId axis : wires_) {
    draw_wire(canvas, axis, from + down, to + down);
    down.y += kPitch;
  }
}

void Stack::draw_labels(Canvas& canvas, const AxisOrder& axes, Point from) const {
  Point at = from + Point{kLabelMargin, -kLabelLift};
  for (const AxisId axis : wires_) {
    if (axis.valid() && std::ranges::count(axes, axis) > 0) {
      canvas.text(flow::axis_and_size(*record_, axis), at, kLabelSize, Anchor::Start);
    }
    at.y += kPitch;
  }
}

void Stack::draw_dots(Canvas& canvas, Point at) const {
  for (std::size_t i = 0; i < wires_.size(); ++i, at.y += kPitch) canvas.dot(at, kDotRadius, Pen::Solid);
}

void Stack::draw_beside(Canvas& canvas, const Text& text, Point at, Anchor anchor) const {
  canvas.text(text, at + Point{anchor == Anchor::Start ? kNameGap : -kNameGap, height() / 2}, kNameSize,
              anchor);
}

}  // namespace rosetta::circuit
