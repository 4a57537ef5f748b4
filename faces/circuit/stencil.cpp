#include "faces/circuit/stencil.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rosetta::circuit {
namespace {

using namespace drawing;
using Shape = Glyph::Kind;

constexpr double kLinearSize = 19;
constexpr double kStarRadius = 6;
constexpr double kArrowLength = 5;
constexpr double kArrowGap = 3;

std::vector<double> spread(std::size_t count, double pitch) {
  std::vector<double> heights;
  for (std::size_t i = 0; i < count; ++i) {
    heights.push_back(pitch * (static_cast<double>(i) - static_cast<double>(count - 1) / 2));
  }
  return heights;
}

double reach(const std::vector<double>& heights) { return heights.empty() ? 0 : heights.back(); }

double shape_width(const Glyph& glyph, double half_span) {
  const double label = glyph.label.width(kWordSize);
  switch (glyph.kind) {
    case Shape::Pass:
    case Shape::Dot:
    case Shape::Rename:
    case Shape::Bar: return 0;
    case Shape::Begin: return 6;
    case Shape::Cup: return std::min(half_span, kPitch);
    case Shape::Word: return label + 8;
    case Shape::Softmax: return 20;
    case Shape::Linear: return glyph.label.width(kLinearSize) + 14;
    case Shape::Causal: return 2 * half_span + 16;
    case Shape::Window: return 30;
    case Shape::Index: return std::max(label, 4.0) + 16;
    case Shape::Box:
    case Shape::Call: return label + 16;
  }
  return 0;
}

void draw_cup(Canvas& canvas, Box box, const Stencil& stencil, record::SymbolId symbol) {
  const double y = box.centre().y;
  const double half = reach(stencil.ins);
  const double bulge = box.left + kQuarterCircle * box.width();
  canvas.curve({{{box.left, y - half},
                 {bulge, y - half},
                 {box.right, y - kQuarterCircle * half},
                 {box.right, y},
                 {box.right, y + kQuarterCircle * half},
                 {bulge, y + half},
                 {box.left, y + half}}},
               Pen::Cup, symbol);
}

// A matrix with its lower triangle filled.
void draw_causal(Canvas& canvas, Box box, record::SymbolId symbol) {
  constexpr int kSteps = 4;
  canvas.box(box, 0, Pen::Outline, symbol);
  const Point step = {box.width() / kSteps, box.height() / kSteps};
  std::vector<Point> stairs = {{box.left, box.bottom}, {box.left, box.top}};
  for (int i = 0; i < kSteps; ++i) {
    stairs.push_back(stairs.back() + Point{step.x, 0});
    stairs.push_back(stairs.back() + Point{0, step.y});
  }
  canvas.polygon(stairs, Pen::Arrow, symbol);
}

void draw_window(Canvas& canvas, Box box, const Stencil& stencil, record::SymbolId symbol) {
  const double foot = box.centre().y + stencil.ins.back() + 8;
  const Point centre = {box.centre().x + 1, (box.top + (foot + box.bottom) / 2) / 2};
  canvas.polygon({{box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, foot}},
                 Pen::Window, symbol);
  std::vector<Point> star;
  for (int corner = 0; corner < 10; ++corner) {
    const double angle = corner * std::numbers::pi / 5;
    const double radius = corner % 2 == 0 ? kStarRadius : 0.4 * kStarRadius;
    star.push_back(centre + radius * Point{std::sin(angle), -std::cos(angle)});
  }
  canvas.polygon(star, Pen::Solid, symbol);
}

// A sign of arithmetic only marks the merge beneath it.
bool is_bare_sign(const Text& name) {
  const std::string sign = name.plain();
  return sign == "+" || sign == "−" || sign == "×" || sign == "÷";
}

}  // namespace

Stencil measure(const Glyph& glyph, std::vector<double> natural, std::size_t outs) {
  const bool is_point = glyph.kind == Shape::Pass || glyph.kind == Shape::Dot || glyph.kind == Shape::Index ||
                        glyph.kind == Shape::Rename;
  const double pitch = glyph.kind == Shape::Word ? 6 : kPitch;
  Stencil stencil = {.ins = spread(glyph.ins.size(), is_point ? 0 : pitch), .outs = spread(outs, kPitch)};
  if (!is_point && glyph.kind != Shape::Word && glyph.kind != Shape::Causal && !natural.empty()) {
    const double middle = (natural.front() + natural.back()) / 2;
    for (double& height : natural) height -= middle;
    stencil.ins = std::move(natural);
  }
  const double half_span = std::max(reach(stencil.ins), reach(stencil.outs));
  const bool is_boxed = glyph.kind == Shape::Linear || glyph.kind == Shape::Box || glyph.kind == Shape::Call;
  // The top wire runs straight through.
  if (is_boxed || glyph.kind == Shape::Window || glyph.kind == Shape::Bar) {
    for (std::vector<double>* side : {&stencil.ins, &stencil.outs}) {
      const double rise = side->empty() ? 0 : half_span + side->front();
      for (double& height : *side) height -= rise;
    }
  }
  stencil.width = shape_width(glyph, half_span);
  stencil.body = half_span + (is_boxed ? 12 : glyph.kind == Shape::Softmax ? 11 : 8);
  stencil.clear = half_span + kPitch / 2;
  stencil.room = std::max(stencil.width, glyph.note.width(kLabelSize));
  return stencil;
}

void draw_glyph(Canvas& canvas, const Glyph& glyph, const Stencil& stencil, Point centre,
                record::SymbolId symbol) {
  const Box box = Box::around(centre, {stencil.width, 2 * stencil.body});
  Point label = centre;
  switch (glyph.kind) {
    case Shape::Pass:
      if (glyph.ins.size() > 1) canvas.dot(centre, kDotRadius, Pen::Solid, symbol);
      break;
    case Shape::Begin: canvas.dot(centre, stencil.width / 2, Pen::Outline, symbol); break;
    case Shape::Cup: draw_cup(canvas, box, stencil, symbol); break;
    case Shape::Dot: canvas.dot(centre, kDotRadius + 1, Pen::Solid, symbol); break;
    case Shape::Word: break;
    case Shape::Softmax:
      canvas.polygon({{box.left, centre.y - reach(stencil.ins)},
                      {box.right, box.top},
                      {box.right, box.bottom},
                      {box.left, centre.y + reach(stencil.ins)}},
                     Pen::Outline, symbol);
      break;
    case Shape::Linear: canvas.box(box, 2, Pen::Parameter, symbol); break;
    case Shape::Causal: draw_causal(canvas, box, symbol); break;
    case Shape::Window: draw_window(canvas, box, stencil, symbol); break;
    case Shape::Index:
      canvas.polygon({{box.left, centre.y},
                      {box.left + 8, box.top},
                      {box.right, box.top},
                      {box.right, box.bottom},
                      {box.left + 8, box.bottom}},
                     Pen::Outline, symbol);
      label = centre + Point{3, -0.5};
      break;
    case Shape::Rename: canvas.box(Box::around(centre, {1.2, 8}), 0, Pen::Solid, symbol); break;
    case Shape::Bar: canvas.box(Box::around(centre, {4.5, box.height()}), 1, Pen::Solid, symbol); break;
    case Shape::Box: canvas.box(box, 3, Pen::Outline, symbol); break;
    case Shape::Call: canvas.box(box, 6, Pen::Call, {symbol, glyph.call}); break;
  }
  canvas.text(glyph.label, label, glyph.kind == Shape::Linear ? kLinearSize : kWordSize);
}

double function_width(const Text& name) {
  return name.empty() ? 0 : name.width(kWordSize) + (is_bare_sign(name) ? 0 : 2 * (kArrowGap + kArrowLength));
}

void draw_function(Canvas& canvas, const Text& name, Point centre) {
  if (name.empty()) return;
  canvas.text(name, centre, kWordSize);
  if (is_bare_sign(name)) return;
  const double half = function_width(name) / 2;
  for (const double x : {centre.x - half, centre.x + half - kArrowLength}) {
    canvas.polygon({{x, centre.y - 2.5}, {x + kArrowLength, centre.y + 0.5}, {x, centre.y + 3.5}},
                   Pen::Arrow);
  }
}

}  // namespace rosetta::circuit
