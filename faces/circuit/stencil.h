#pragma once

#include <vector>

#include "faces/circuit/gates.h"
#include "faces/drawing/canvas.h"

namespace rosetta::circuit {

inline constexpr double kPitch = 20;  // from one wire of a stack to the next
inline constexpr double kDotRadius = 2.6;
inline constexpr double kWordSize = 14;
inline constexpr double kLabelSize = 11;

// The size of a glyph, and where wires meet it. Heights are from its centre, downwards.
struct Stencil {
  std::vector<double> ins;
  std::vector<double> outs;
  double width = 0;
  double body = 0;   // half the height of its shape
  double clear = 0;  // the room it needs, and the same below
  double room = 0;   // its width with its note
};

// `natural` gives the heights at which its input wires could run straight in, if they are neighbours.
[[nodiscard]] Stencil measure(const Glyph& glyph, std::vector<double> natural, std::size_t outs);

// Draws all but the note and the wires, which stop at its left side and start from its right.
void draw_glyph(drawing::Canvas& canvas, const Glyph& glyph, const Stencil& stencil, drawing::Point centre,
                record::SymbolId symbol);

// An element-wise function's name between its two arrowheads.
[[nodiscard]] double function_width(const drawing::Text& name);
void draw_function(drawing::Canvas& canvas, const drawing::Text& name, drawing::Point centre);

}  // namespace rosetta::circuit
