#pragma once

#include <array>
#include <string>
#include <utility>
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
  Definition,
  Frame,
  Kernel,
  OddKernel,
  Tiled,
  Unstored,
};

// The SVG attributes `fill`, `stroke` and so on of a pen, which DOT borrows.
struct Paint {
  std::string_view name;
  std::string_view fill;
  std::string_view stroke;
  double width = 1;
  std::array<double, 2> dashes{};  // on, then off

  [[nodiscard]] bool is_dashed() const { return dashes[1] > 0; }
};
[[nodiscard]] const Paint& paint(Ink ink);
[[nodiscard]] const Paint& paint(Pen pen);

enum class Anchor { Start, Middle, End };

// Labels are measured for one font, which a figure carries unless its page has it already.
enum class Fonts { Carried, OfThePage };

struct Stroke {
  Curve curve;
  Pen pen = Pen::Wire;
  record::SymbolId symbol;
};

// What the page can tell of a shape.
struct Tag {
  Tag(record::SymbolId of = {}, std::string function = "") : symbol(of), call(std::move(function)) {}

  record::SymbolId symbol;
  std::string call;  // the name of the function that it stands for
};

struct Shape {
  enum class Kind { Box, Dot, Polygon };
  Kind kind = Kind::Box;
  Box box;
  double radius = 0;
  std::vector<Point> corners;
  Pen pen = Pen::Solid;
  Tag tag;
};

struct Label {
  Text text;
  Point at;  // on the baseline
  double size = 0;
  Anchor anchor = Anchor::Start;
  bool is_downwards = false;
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
  void box(Box box, double radius, Pen pen, Tag tag = {});
  // A box that stands behind everything else.
  void ground(Box box, Pen pen, Tag tag = {});
  void dot(Point centre, double radius, Pen pen, record::SymbolId symbol = {});
  // An empty group, with its origin at the box's corner, where the page writes the numbers of this panel.
  void panel(Box box, std::size_t index);
  // All that another has, moved.
  void add(Canvas other, Point by);

  [[nodiscard]] Box bounds() const { return bounds_; }
  // The boxes that the lettering takes, and every curve.
  [[nodiscard]] const std::vector<Box>& lettering() const { return lettering_; }
  [[nodiscard]] const std::vector<Stroke>& curves() const { return curves_; }

  // An <svg> element, which is also a whole file.
  [[nodiscard]] std::string svg(std::string_view title, Fonts fonts = Fonts::Carried) const;
  // One page of the figure's size, with its fonts. Throws an Error for a letter that they lack.
  [[nodiscard]] std::string pdf() const;

 private:
  void write(Label label, Box box);
  // With a margin.
  [[nodiscard]] Box paper() const;
  // Curves that meet end to end become one, so that dashes keep their rhythm. From the back.
  [[nodiscard]] std::vector<Stroke> joined_curves() const;

  // From the back, with the curves between the first two.
  std::vector<Shape> grounds_;
  std::vector<Shape> shapes_;
  std::vector<Label> labels_;
  std::vector<std::pair<Point, std::size_t>> panels_;
  Box bounds_ = Box::none();
  std::vector<Box> lettering_;
  std::vector<Stroke> curves_;
};

}  // namespace rosetta::drawing
