#include "faces/drawing/canvas.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

namespace rosetta::drawing {
namespace {

constexpr double kMargin = 8;
constexpr double kGroundRadius = 8;
constexpr double kBaseline = 0.3;  // below the middle of a line, in ems
constexpr std::string_view kBlack = "#1f2328";
constexpr std::string_view kGrey = "#6a7079";

// In the order of Pen.
constexpr auto kPaints = std::to_array<Paint>({
    {"wire", "none", kBlack, 1.2},
    {"cup", "none", kBlack, 1.2},
    {"scalar", "none", kGrey, 1.2, {0.1, 3}},
    {"divider", "none", "#9aa0a8", 0.8, {5, 4}},
    {"edge", "none", "#565c65", 1},
    {"feedback", "none", "#565c65", 1, {4, 3}},
    {"arrow", "#565c65", "none"},
    {"solid", kBlack, "none"},
    {"outline", "#ffffff", kBlack, 1.1},
    {"bracket", "none", kBlack, 1.6},
    {"input", "#e4eefa", "#3d6a9e", 1},
    {"parameter", "#fcefd0", "#a87a12", 1},
    {"result", "#f1f2f4", "#565c65", 1},
    {"output", "#e1f2e4", "#2f7442", 1.4},
    {"operation", "#ffffff", "#565c65", 1},
    {"window", "#d6e8fa", "#4d80b8", 1},
    {"call", "#f5f1fa", "#b3a4cc", 0.8},
    {"loop", "#fafaf6", "#a9a796", 0.8},
    {"definition", "#fbfafd", "#b3a4cc", 0.8},
    {"frame", "none", "#b3a4cc", 0.8},
    {"kernel", "#eaf1f8", "none"},
    {"kernel-odd", "#eaf4ea", "none"},
    {"tiled", "none", "#ffd66b", 5},
    {"unstored", "none", "#c2410c", 1.2, {3, 3}},
});

// In the order of Ink.
constexpr auto kInks =
    std::to_array<Paint>({{"plain", kBlack}, {"muted", kGrey}, {"shape", "#800020"}, {"summed", "#946c00"}});

}  // namespace

const Paint& paint(Pen pen) { return kPaints.at(static_cast<std::size_t>(pen)); }
const Paint& paint(Ink ink) { return kInks.at(static_cast<std::size_t>(ink)); }

void Canvas::text(const Text& text, Point at, double size, Anchor anchor) {
  if (text.empty()) return;
  const double width = text.width(size);
  const double shift = anchor == Anchor::Start ? width / 2 : anchor == Anchor::End ? -width / 2 : 0;
  write({text, {at.x, at.y + size * kBaseline}, size, anchor},
        Box::around({at.x + shift, at.y}, {width, size}));
}

void Canvas::text_downwards(const Text& text, Point at, double size) {
  write({text, {at.x - size * kBaseline, at.y}, size, Anchor::Start, true},
        {at.x - size / 2, at.y, at.x + size / 2, at.y + text.width(size)});
}

void Canvas::write(Label label, Box box) {
  labels_.push_back(std::move(label));
  lettering_.push_back(box);
  bounds_.include(box);
}

void Canvas::curve(const Curve& curve, Pen pen, record::SymbolId symbol) {
  for (const Point point : curve.points) bounds_.include(point);
  curves_.push_back({curve, pen, symbol});
}

void Canvas::polygon(const std::vector<Point>& corners, Pen pen, record::SymbolId symbol) {
  for (const Point corner : corners) bounds_.include(corner);
  shapes_.push_back({.kind = Shape::Kind::Polygon, .corners = corners, .pen = pen, .tag = symbol});
}

void Canvas::box(Box box, double radius, Pen pen, Tag tag) {
  bounds_.include(box);
  shapes_.push_back({.box = box, .radius = radius, .pen = pen, .tag = std::move(tag)});
}

void Canvas::ground(Box box, Pen pen, Tag tag) {
  bounds_.include(box);
  grounds_.push_back({.box = box, .radius = kGroundRadius, .pen = pen, .tag = std::move(tag)});
}

void Canvas::dot(Point centre, double radius, Pen pen, record::SymbolId symbol) {
  const Box box = Box::around(centre, {2 * radius, 2 * radius});
  bounds_.include(box);
  shapes_.push_back({.kind = Shape::Kind::Dot, .box = box, .radius = radius, .pen = pen, .tag = symbol});
}

void Canvas::panel(Box box, std::size_t index) { panels_.emplace_back(Point{box.left, box.top}, index); }

void Canvas::add(Canvas other, Point by) {
  const auto move_shapes = [&](std::vector<Shape>& from, std::vector<Shape>& to) {
    for (Shape& shape : from) {
      shape.box = shape.box.moved(by);
      for (Point& corner : shape.corners) corner = corner + by;
      to.push_back(std::move(shape));
    }
  };
  move_shapes(other.grounds_, grounds_);
  move_shapes(other.shapes_, shapes_);
  for (Stroke& stroke : other.curves_) {
    for (Point& point : stroke.curve.points) point = point + by;
    curves_.push_back(std::move(stroke));
  }
  for (std::size_t i = 0; i < other.labels_.size(); ++i) {
    other.labels_[i].at = other.labels_[i].at + by;
    write(std::move(other.labels_[i]), other.lettering_[i].moved(by));
  }
  for (const auto& [corner, index] : other.panels_) panels_.emplace_back(corner + by, index);
  bounds_.include(other.bounds_.moved(by));
}

Box Canvas::paper() const {
  const Box drawn = bounds_.width() < 0 ? Box{} : bounds_;
  const Point corner = {std::floor(drawn.left - kMargin), std::floor(drawn.top - kMargin)};
  return {corner.x, corner.y, corner.x + std::ceil(drawn.width() + 2 * kMargin),
          corner.y + std::ceil(drawn.height() + 2 * kMargin)};
}

std::vector<Stroke> Canvas::joined_curves() const {
  const auto end_at = [](Point point, const Stroke& stroke) {
    return std::tuple(std::lround(10 * point.x), std::lround(10 * point.y), stroke.pen, stroke.symbol);
  };
  std::vector<Stroke> strokes = curves_;
  std::ranges::stable_sort(strokes, {}, [](const Stroke& stroke) {
    return std::pair(stroke.pen != Pen::Tiled, stroke.curve.points.front().x);
  });
  std::vector<Stroke> joined;
  std::map<decltype(end_at({}, {})), std::size_t> loose_ends;
  for (const Stroke& stroke : strokes) {
    const std::vector<Point>& points = stroke.curve.points;
    const auto before = loose_ends.extract(end_at(points.front(), stroke));
    const std::size_t index = before ? before.mapped() : joined.size();
    if (!before) joined.push_back({{{points.front()}}, stroke.pen, stroke.symbol});
    std::copy(points.begin() + 1, points.end(), std::back_inserter(joined[index].curve.points));
    loose_ends[end_at(points.back(), stroke)] = index;
  }
  return joined;
}

}  // namespace rosetta::drawing
