#pragma once

#include "faces/circuit/gates.h"
#include "faces/cost/fusion.h"
#include "faces/drawing/canvas.h"

namespace rosetta::circuit {

// Gives each gate its kernel and its tiled wires, and notes which arrays are never stored. The gates of each
// box then come in the order of their kernels.
void assign_kernels(Gates& gates, const cost::Fusion& fusion);

// "kernel 2", and then a line for each split: "batch by 4".
[[nodiscard]] std::vector<drawing::Text> kernel_heading(const cost::Fusion& fusion, int kernel);

// What the pens of a fused circuit mean, beneath all that is drawn, in lines of about `width`.
void draw_legend(drawing::Canvas& canvas, double width);

}  // namespace rosetta::circuit
