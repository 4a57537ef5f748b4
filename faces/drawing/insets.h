#pragma once

#include <string>
#include <vector>

#include "faces/drawing/canvas.h"

namespace rosetta::drawing {

// The drawing of one function, apart from the figure that calls it.
struct Inset {
  Canvas canvas;
  Text title;
  std::string function;
};

// Adds them beneath what the canvas has, each in a panel, side by side where they fit in `width`. Gives how
// far each has moved.
std::vector<Point> add_insets(Canvas& canvas, const std::vector<Inset>& insets, double width);

}  // namespace rosetta::drawing
