#include "faces/drawing/canvas.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "base/unicode.h"
#include "faces/markup.h"

namespace rosetta::embedded {
std::string_view figure_fonts();
}

namespace rosetta::drawing {
namespace {

constexpr double kMargin = 8;
constexpr double kGroundRadius = 8;
constexpr double kBaseline = 0.3;  // below the middle of a line, in ems
constexpr std::string_view kFonts = "'M Figure', STIXGeneral, 'Times New Roman', Times, serif";
constexpr std::string_view kBlack = "#1f2328";
constexpr std::string_view kGrey = "#6a7079";

// In the order of Pen.
constexpr auto kPaints = std::to_array<Paint>({
    {"wire", "none", kBlack, 1.2},
    {"cup", "none", kBlack, 1.2},
    {"scalar", "none", kGrey, 1.2, "0.1 3"},
    {"divider", "none", "#9aa0a8", 0.8, "5 4"},
    {"edge", "none", "#565c65", 1},
    {"feedback", "none", "#565c65", 1, "4 3"},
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
});

// In the order of Ink.
constexpr auto kInks =
    std::to_array<Paint>({{"plain", kBlack}, {"muted", kGrey}, {"shape", "#800020"}, {"summed", "#946c00"}});

std::string number(double value) { return fmt::format("{}", std::round(value * 10) / 10 + 0.0); }
std::string pair(Point point) { return number(point.x) + " " + number(point.y); }

std::string symbol_attribute(record::SymbolId symbol) {
  return symbol.valid() ? fmt::format(R"( data-symbol="{}")", symbol.value) : "";
}

// How far below the baseline, in ems.
double drop(Level level) {
  return level == Level::Subscript ? 0.22 : level == Level::Superscript ? -0.36 : 0;
}

// Text fonts leave a combining accent at the height of a small letter, where a capital hides it. So a
// capital's is set by hand, as the spacing accent that this gives.
std::string loose_accent(std::u32string_view letters) {
  constexpr std::u32string_view kCombining = U"\u0302\u0303\u0304\u0307";
  constexpr std::u32string_view kSpacing = U"ˆ˜¯˙";
  const std::size_t accent = letters.size() == 2 ? kCombining.find(letters[1]) : std::u32string_view::npos;
  if (accent == std::u32string_view::npos) return "";
  const std::string letter = unicode::encode(letters[0]);
  return unicode::fold_case(letter) == letter ? "" : unicode::encode(kSpacing[accent]);
}

// `owed` is the move, in ems, that takes the pen back to its place on the baseline.
std::string span(const Run& run, Point& owed, double size) {
  std::string attributes = symbol_attribute(run.symbol);
  if (run.ink != Ink::Plain) {
    const Paint& ink = kInks.at(static_cast<std::size_t>(run.ink));
    attributes += fmt::format(R"( class="{}" fill="{}")", ink.name, ink.fill);
  }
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

  const std::u32string letters = unicode::decode(run.text);
  const std::string accent = loose_accent(letters);
  if (accent.empty()) return fmt::format("<tspan{}>{}</tspan>", attributes, escape_markup(run.text));
  constexpr double kAccentWidth = 0.33;
  const Point onto = scale * Point{-0.5 * Text(run.text).width(1), -0.21};
  owed = owed - onto - Point{scale * kAccentWidth, 0};
  return fmt::format("<tspan{}>{}<tspan{}>{}</tspan></tspan>", attributes, unicode::encode(letters[0]),
                     move(onto), accent);
}

std::string shape(std::string_view element, Pen pen, record::SymbolId symbol) {
  const Paint& with = paint(pen);
  std::string svg = fmt::format(R"(<{} class="{}" fill="{}")", element, with.name, with.fill);
  if (with.stroke != "none") svg += fmt::format(R"( stroke="{}" stroke-width="{}")", with.stroke, with.width);
  if (!with.dashes.empty()) svg += fmt::format(R"( stroke-dasharray="{}")", with.dashes);
  return svg + symbol_attribute(symbol) + "/>\n";
}

std::string rectangle(Box box, double radius) {
  return fmt::format(R"(rect x="{}" y="{}" width="{}" height="{}" rx="{}")", number(box.left),
                     number(box.top), number(box.width()), number(box.height()), number(radius));
}

// Curves that meet end to end become one path, so that dashes keep their rhythm.
std::string paths(std::vector<Stroke> strokes) {
  struct Path {
    std::string steps;
    const Stroke* first;
  };
  std::vector<Path> all;
  std::map<std::tuple<std::string, Pen, record::SymbolId>, std::size_t> loose_ends;
  std::ranges::stable_sort(strokes, {}, [](const Stroke& stroke) { return stroke.curve.points.front().x; });
  for (const Stroke& stroke : strokes) {
    const std::vector<Point>& points = stroke.curve.points;
    const auto before = loose_ends.extract({pair(points.front()), stroke.pen, stroke.symbol});
    const std::size_t index = before ? before.mapped() : all.size();
    if (!before) all.push_back({"M" + pair(points.front()), &stroke});
    for (std::size_t i = 1; i + 2 < points.size(); i += 3) {
      const std::string control = pair(points[i + 1]);
      const std::string end = pair(points[i + 2]);
      all[index].steps +=
          control == end ? "L" + end : fmt::format("C{} {} {}", pair(points[i]), control, end);
    }
    loose_ends[{pair(points.back()), stroke.pen, stroke.symbol}] = index;
  }
  std::string svg;
  for (const Path& path : all)
    svg += shape(fmt::format(R"(path d="{}")", path.steps), path.first->pen, path.first->symbol);
  return svg;
}

}  // namespace

const Paint& paint(Pen pen) { return kPaints.at(static_cast<std::size_t>(pen)); }

void Canvas::text(const Text& text, Point at, double size, Anchor anchor) {
  if (text.empty()) return;
  const double width = text.width(size);
  const double shift = anchor == Anchor::Start ? width / 2 : anchor == Anchor::End ? -width / 2 : 0;
  constexpr std::array kAnchors = {"start", "middle", "end"};
  write(text, size, Box::around({at.x + shift, at.y}, {width, size}),
        fmt::format(R"(x="{}" y="{}" text-anchor="{}")", number(at.x), number(at.y + size * kBaseline),
                    kAnchors.at(static_cast<std::size_t>(anchor))));
}

void Canvas::text_downwards(const Text& text, Point at, double size) {
  write(text, size, {at.x - size / 2, at.y, at.x + size / 2, at.y + text.width(size)},
        fmt::format(R"svg(transform="translate({}) rotate(90)")svg", pair({at.x - size * kBaseline, at.y})));
}

void Canvas::write(const Text& text, double size, Box box, const std::string& placing) {
  lettering_.push_back(box);
  bounds_.include(box);
  texts_ += fmt::format(R"(<text {} font-size="{}" xml:space="preserve">)", placing, number(size));
  Point owed;
  for (const Run& run : text.runs) texts_ += span(run, owed, size);
  texts_ += "</text>\n";
}

void Canvas::curve(const Curve& curve, Pen pen, record::SymbolId symbol) {
  for (const Point point : curve.points) bounds_.include(point);
  curves_.push_back({curve, pen, symbol});
}

void Canvas::polygon(const std::vector<Point>& corners, Pen pen, record::SymbolId symbol) {
  std::string path;
  for (const Point corner : corners) {
    path += (path.empty() ? "M" : "L") + pair(corner);
    bounds_.include(corner);
  }
  shapes_ += shape(fmt::format(R"(path d="{}Z")", path), pen, symbol);
}

void Canvas::box(Box box, double radius, Pen pen, record::SymbolId symbol) {
  bounds_.include(box);
  shapes_ += shape(rectangle(box, radius), pen, symbol);
}

void Canvas::ground(Box box, Pen pen) {
  bounds_.include(box);
  grounds_ += shape(rectangle(box, kGroundRadius), pen, {});
}

void Canvas::dot(Point centre, double radius, Pen pen, record::SymbolId symbol) {
  bounds_.include(Box::around(centre, {2 * radius, 2 * radius}));
  shapes_ += shape(
      fmt::format(R"(circle cx="{}" cy="{}" r="{}")", number(centre.x), number(centre.y), number(radius)),
      pen, symbol);
}

void Canvas::panel(Box box, std::size_t index) {
  texts_ += fmt::format("<g data-panel=\"{}\" transform=\"translate({})\"></g>\n", index,
                        pair({box.left, box.top}));
}

std::string Canvas::svg(std::string_view title, Fonts fonts) const {
  const Box drawn = bounds_.width() < 0 ? Box{} : bounds_;
  const Point corner = {std::floor(drawn.left - kMargin), std::floor(drawn.top - kMargin)};
  const double width = std::ceil(drawn.width() + 2 * kMargin);
  const double height = std::ceil(drawn.height() + 2 * kMargin);
  const std::string style = fonts == Fonts::Carried && !lettering_.empty()
                                ? fmt::format("<style>\n{}</style>\n", embedded::figure_fonts())
                                : "";
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="{2} {0} {1}" font-family="{3}")"
      R"( fill="{4}" stroke-linecap="round" stroke-linejoin="round">)"
      "\n<desc>{5}</desc>\n"
      R"(<rect class="paper" x="{6}" y="{7}" width="{0}" height="{1}" fill="#ffffff"/>)"
      "\n{8}{9}{10}</svg>\n",
      width, height, pair(corner), kFonts, kBlack, escape_markup(title), corner.x, corner.y,
      grounds_ + paths(curves_) + shapes_, texts_, style);
}

}  // namespace rosetta::drawing
