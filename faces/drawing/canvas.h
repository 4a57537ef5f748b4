#pragma once

#include <string>
#include <vector>

#include "faces/drawing/geometry.h"
#include "faces/drawing/text.h"

namespace rosetta::drawing {

// How a shape is painted. The SVG carries the colours as attributes, which every renderer reads, and the
// pen's name as a class, by which the page repaints it.
enum class Pen {
  Wire,
  Cup,
  Scalar,
  Divider,
  Edge,
  Feedback,
  Arrow,
  Solid,
  Outline,
  Bracket,
  Input,
  Parameter,
  Result,
  Output,
  Operation,
  Window,
  Call,
  Loop,
};

// The SVG attributes `fill`, `stroke` and so on of a pen, which DOT borrows.
struct Paint {
  std::string_view name;
  std::string_view fill;
  std::string_view stroke;
  double width = 1;
  std::string_view dashes;
};
[[nodiscard]] const Paint& paint(Pen pen);

enum class Anchor { Start, Middle, End };

// Labels are measured for one font, which a figure carries unless its page has it already.
enum class Fonts { Carried, OfThePage };

struct Stroke {
  Curve curve;
  Pen pen = Pen::Wire;
  record::SymbolId symbol;
};

// A figure being drawn, with y downwards. It grows to hold whatever is drawn on it.
class Canvas {
 public:
  // `at` is halfway up the line.
  void text(const Text& text, Point at, double size, Anchor anchor = Anchor::Middle);
  // Turned to read downwards from `at`.
  void text_downwards(const Text& text, Point at, double size);
  void curve(const Curve& curve, Pen pen, record::SymbolId symbol = {});
  void polygon(const std::vector<Point>& corners, Pen pen, record::SymbolId symbol = {});
  void box(Box box, double radius, Pen pen, record::SymbolId symbol = {});
  // A box that stands behind everything else.
  void ground(Box box, Pen pen);
  void dot(Point centre, double radius, Pen pen, record::SymbolId symbol = {});
  // An empty group, with its origin at the box's corner, where the page writes the numbers of this panel.
  void panel(Box box, std::size_t index);

  [[nodiscard]] Box bounds() const { return bounds_; }
  // The boxes that the lettering takes, and every curve.
  [[nodiscard]] const std::vector<Box>& lettering() const { return lettering_; }
  [[nodiscard]] const std::vector<Stroke>& curves() const { return curves_; }

  // An <svg> element, which is also a whole file.
  [[nodiscard]] std::string svg(std::string_view title, Fonts fonts = Fonts::Carried) const;

 private:
  void write(const Text& text, double size, Box box, const std::string& placing);

  // From the back, with the curves between the first two.
  std::string grounds_;
  std::string shapes_;
  std::string texts_;
  Box bounds_ = Box::none();
  std::vector<Box> lettering_;
  std::vector<Stroke> curves_;
};

}  // namespace rosetta::drawing
