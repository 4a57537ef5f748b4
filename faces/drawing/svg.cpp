#include <fmt/format.h>

#include <array>
#include <cmath>

#include "faces/drawing/canvas.h"
#include "faces/markup.h"

namespace rosetta::embedded {
std::string_view figure_fonts();
}

namespace rosetta::drawing {
namespace {

constexpr std::string_view kFonts = "'M Figure', STIXGeneral, 'Times New Roman', Times, serif";

std::string number(double value) { return fmt::format("{}", std::round(value * 10) / 10 + 0.0); }
std::string pair(Point point) { return number(point.x) + " " + number(point.y); }

std::string attributes_of(const Tag& tag) {
  return (tag.symbol.valid() ? fmt::format(R"( data-symbol="{}")", tag.symbol.value) : "") +
         (tag.call.empty() ? "" : fmt::format(R"( data-call="{}")", escape_markup(tag.call)));
}

// `owed` is the move, in ems, that takes the pen back to its place on the baseline.
std::string span(const Run& run, Point& owed, double size) {
  std::string attributes = attributes_of(run.symbol);
  if (run.ink != Ink::Plain)
    attributes += fmt::format(R"( class="{}" fill="{}")", paint(run.ink).name, paint(run.ink).fill);
  if (run.cut == Cut::Italic) attributes += R"( font-style="italic")";
  if (run.cut == Cut::Bold) attributes += R"( font-weight="bold")";
  const double scale = run.level == Level::Base ? 1 : kScriptScale;
  if (run.level != Level::Base) attributes += fmt::format(R"( font-size="{}")", number(size * scale));
  const auto move = [&](Point by) {
    return (by.x == 0 ? "" : fmt::format(R"( dx="{}")", number(size * by.x))) +
           (by.y == 0 ? "" : fmt::format(R"( dy="{}")", number(size * by.y)));
  };
  attributes += move(owed + Point{0, drop(run.level)});
  owed = {0, -drop(run.level)};

  const std::optional<Accented> capital = accented_capital(run.text);
  if (!capital) return fmt::format("<tspan{}>{}</tspan>", attributes, escape_markup(run.text));
  constexpr double kAccentWidth = 0.33;
  const Point onto = -scale * Point{capital->back, capital->up};
  owed = owed - onto - Point{scale * kAccentWidth, 0};
  return fmt::format("<tspan{}>{}<tspan{}>{}</tspan></tspan>", attributes, capital->letter, move(onto),
                     capital->accent);
}

std::string element(const Label& label) {
  constexpr std::array kAnchors = {"start", "middle", "end"};
  const std::string placing =
      label.is_downwards
          ? fmt::format(R"svg(transform="translate({}) rotate(90)")svg", pair(label.at))
          : fmt::format(R"(x="{}" y="{}" text-anchor="{}")", number(label.at.x), number(label.at.y),
                        kAnchors.at(static_cast<std::size_t>(label.anchor)));
  std::string svg =
      fmt::format(R"(<text {} font-size="{}" xml:space="preserve">)", placing, number(label.size));
  Point owed;
  for (const Run& run : label.text.runs) svg += span(run, owed, label.size);
  return svg + "</text>\n";
}

std::string painted(std::string_view geometry, Pen pen, const Tag& tag) {
  const Paint& with = paint(pen);
  std::string svg = fmt::format(R"(<{} class="{}" fill="{}")", geometry, with.name, with.fill);
  if (with.stroke != "none") svg += fmt::format(R"( stroke="{}" stroke-width="{}")", with.stroke, with.width);
  if (with.is_dashed()) svg += fmt::format(R"( stroke-dasharray="{} {}")", with.dashes[0], with.dashes[1]);
  return svg + attributes_of(tag) + "/>\n";
}

std::string geometry_of(const Shape& shape) {
  const Box box = shape.box;
  if (shape.kind == Shape::Kind::Dot) {
    return fmt::format(R"(circle cx="{}" cy="{}" r="{}")", number(box.centre().x), number(box.centre().y),
                       number(shape.radius));
  }
  if (shape.kind == Shape::Kind::Box) {
    return fmt::format(R"(rect x="{}" y="{}" width="{}" height="{}" rx="{}")", number(box.left),
                       number(box.top), number(box.width()), number(box.height()), number(shape.radius));
  }
  std::string path;
  for (const Point corner : shape.corners) path += (path.empty() ? "M" : "L") + pair(corner);
  return fmt::format(R"(path d="{}Z")", path);
}

std::string geometry_of(const Curve& curve) {
  const std::vector<Point>& points = curve.points;
  std::string path = "M" + pair(points.front());
  for (std::size_t i = 1; i + 2 < points.size(); i += 3) {
    const std::string control = pair(points[i + 1]);
    const std::string end = pair(points[i + 2]);
    path += control == end ? "L" + end : fmt::format("C{} {} {}", pair(points[i]), control, end);
  }
  return fmt::format(R"(path d="{}")", path);
}

}  // namespace

std::string Canvas::svg(std::string_view title, Fonts fonts) const {
  std::string body;
  for (const Shape& shape : grounds_) body += painted(geometry_of(shape), shape.pen, shape.tag);
  for (const Stroke& stroke : joined_curves())
    body += painted(geometry_of(stroke.curve), stroke.pen, stroke.symbol);
  for (const Shape& shape : shapes_) body += painted(geometry_of(shape), shape.pen, shape.tag);
  for (const Label& label : labels_) body += element(label);
  for (const auto& [corner, index] : panels_)
    body += fmt::format("<g data-panel=\"{}\" transform=\"translate({})\"></g>\n", index, pair(corner));
  if (fonts == Fonts::Carried && !labels_.empty())
    body += fmt::format("<style>\n{}</style>\n", embedded::figure_fonts());
  const Box sheet = paper();
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="{2} {3} {0} {1}" font-family="{4}")"
      R"( fill="{5}" stroke-linecap="round" stroke-linejoin="round">)"
      "\n<desc>{6}</desc>\n"
      R"(<rect class="paper" x="{2}" y="{3}" width="{0}" height="{1}" fill="#ffffff"/>)"
      "\n{7}</svg>\n",
      number(sheet.width()), number(sheet.height()), number(sheet.left), number(sheet.top), kFonts,
      paint(Ink::Plain).fill, escape_markup(title), body);
}

}  // namespace rosetta::drawing
