#pragma once

#include <vector>

#include "faces/cost/fusion.h"
#include "faces/drawing/canvas.h"
#include "faces/flow/flow.h"

// The circuit face: a Neural Circuit Diagram, in which each axis of each live array is a wire.
namespace rosetta::circuit {

// An upright line between two columns of gates, and the arrays whose wires it crosses, from the top.
struct Cut {
  double x = 0;
  double top = 0;
  double bottom = 0;
  flow::Leaves arrays;
};

inline constexpr double kPageWidth = 1200;

struct Circuit {
  flow::Flow flow;  // points into the record
  drawing::Canvas canvas;
  std::vector<Cut> cuts;
};

// A circuit that is much wider than `width` continues in further rows. Throws an Error if it is too large to
// lay out. With a `fusion`, it shows the kernels.
[[nodiscard]] Circuit draw(const record::Record& record, const flow::View& view, double width = kPageWidth,
                           const cost::Fusion* fusion = nullptr);

}  // namespace rosetta::circuit
