#pragma once

#include "faces/drawing/canvas.h"
#include "faces/flow/flow.h"

namespace rosetta::circuit {

inline constexpr double kNameSize = 16;

// The width of the S-curves by which wires rise or fall by as much as this.
[[nodiscard]] double curve_width(double rise);

// An array's stack of wires. Its points are those of its top wire.
class Stack {
 public:
  Stack(const flow::Flow& flow, flow::ValueId value, AxisSet tiled);

  [[nodiscard]] const AxisOrder& wires() const { return wires_; }
  [[nodiscard]] const drawing::Text& name() const { return name_; }
  [[nodiscard]] double height() const;
  // The length of wire that the labels of these axes need.
  [[nodiscard]] double label_width(const AxisOrder& axes) const;

  // One wire, straight or by an S-curve.
  void draw_wire(drawing::Canvas& canvas, AxisId axis, drawing::Point from, drawing::Point to) const;
  void draw(drawing::Canvas& canvas, drawing::Point from, drawing::Point to) const;
  void draw_labels(drawing::Canvas& canvas, const AxisOrder& axes, drawing::Point from) const;
  // The dots at which it is copied.
  void draw_dots(drawing::Canvas& canvas, drawing::Point at) const;
  // Level with its middle, and just left or right of `at`.
  void draw_beside(drawing::Canvas& canvas, const drawing::Text& text, drawing::Point at,
                   drawing::Anchor anchor) const;

 private:
  const record::Record* record_;
  AxisOrder wires_;
  drawing::Text name_;
  drawing::Pen pen_;
  AxisSet tiled_;
};

// The room that draw_beside() takes.
[[nodiscard]] double beside_width(const drawing::Text& text);

}  // namespace rosetta::circuit
