#pragma once

#include <vector>

#include "faces/circuit/stencil.h"
#include "faces/circuit/wires.h"

namespace rosetta::circuit {

// The drawing of one gate. In its head stand its glyphs, from which wires curve to their stacks; in its tail
// they run straight, under their labels. Heights are from its top.
class Cell {
 public:
  struct Port {
    Stack stack;
    double y = 0;  // of the top wire
  };
  // Where an input wire must arrive at its left side.
  struct Entry {
    Wire wire;
    double depth = 0;  // below the top wire of its stack
    double y = 0;
  };
  struct Widths {
    double head = 0;
    double tail = 0;
  };

  // Without `labelled`, the outputs are left for the next cell to label. The gate must outlive this.
  Cell(const flow::Flow& flow, const Gate& gate, bool labelled);

  [[nodiscard]] const std::vector<Port>& ins() const { return ins_; }
  [[nodiscard]] const std::vector<Port>& outs() const { return outs_; }
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] Widths widths() const { return widths_; }
  [[nodiscard]] double height() const { return height_; }

  // `widths` are the column's, so no less than its own.
  void draw(drawing::Canvas& canvas, drawing::Point corner, Widths widths) const;

 private:
  struct Placed {
    const Glyph* glyph = nullptr;
    std::vector<Wire> ins;                // from the top
    std::vector<std::vector<Wire>> outs;  // for each port, the output wires that fork from it
    Stencil stencil;
    double y = 0;
  };

  [[nodiscard]] Placed prepare(const Glyph& glyph) const;
  void order_glyphs();
  void place_glyphs();
  void place_outputs();
  void choose_labels();
  void measure_operation();
  void draw_operation(drawing::Canvas& canvas, drawing::Point corner, double head) const;
  void draw_tail(drawing::Canvas& canvas, drawing::Point corner, double width) const;

  const Gate* gate_;
  bool labelled_;
  std::vector<Port> ins_;
  std::vector<Port> outs_;
  std::vector<AxisOrder> labels_;  // for each output
  std::vector<Placed> glyphs_;     // from the top

  double middle_ = 0;
  double curves_out_ = 0;
  Widths widths_;
  double height_ = 0;
};

}  // namespace rosetta::circuit
