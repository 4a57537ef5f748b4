#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace rosetta::drawing {

struct Point {
  double x = 0;
  double y = 0;

  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(double scale, Point a) { return {scale * a.x, scale * a.y}; }
};

struct Size {
  double width = 0;
  double height = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  // Holds nothing, until it includes something.
  static Box none() {
    constexpr double kFar = std::numeric_limits<double>::infinity();
    return {kFar, kFar, -kFar, -kFar};
  }
  static Box around(Point centre, Size size) {
    return {centre.x - size.width / 2, centre.y - size.height / 2, centre.x + size.width / 2,
            centre.y + size.height / 2};
  }

  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
  [[nodiscard]] Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }

  [[nodiscard]] Box moved(Point by) const { return {left + by.x, top + by.y, right + by.x, bottom + by.y}; }

  void include(Box other) {
    *this = {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
             std::max(bottom, other.bottom)};
  }
  void include(Point point) { include(around(point, {})); }
};

inline constexpr double kQuarterCircle = 0.5523;  // how far its control points lie along its tangents

// Cubic Béziers end to end: a first point, then three for each piece.
struct Curve {
  std::vector<Point> points;

  Curve& bend_to(Point first_handle, Point second_handle, Point end) {
    for (const Point point : {first_handle, second_handle, end}) points.push_back(point);
    return *this;
  }
  Curve& line_to(Point end) { return bend_to(points.back(), end, end); }
  // Leaves and arrives level.
  Curve& s_curve_to(Point end) {
    const Point start = points.back();
    const double middle = (start.x + end.x) / 2;
    return bend_to({middle, start.y}, {middle, end.y}, end);
  }
};

}  // namespace rosetta::drawing
