#include "faces/drawing/insets.h"

#include <algorithm>

namespace rosetta::drawing {
namespace {

constexpr double kPadding = 12;
constexpr double kGap = 16;
constexpr double kTitleSize = 16;
constexpr double kTitleRoom = 34;

Size panel_size(const Inset& inset) {
  const Box drawn = inset.canvas.bounds();
  return {std::max(drawn.width(), inset.title.width(kTitleSize)) + 2 * kPadding,
          drawn.height() + kTitleRoom + kPadding};
}

}  // namespace

std::vector<Point> add_insets(Canvas& canvas, const std::vector<Inset>& insets, double width) {
  std::vector<Point> moves;
  const bool is_blank = canvas.bounds().width() < 0;
  const double left = is_blank ? 0 : canvas.bounds().left;
  double top = is_blank ? 0 : canvas.bounds().bottom + 1.5 * kGap;
  width = std::max(width, canvas.bounds().width());
  while (moves.size() < insets.size()) {
    std::size_t end = moves.size();
    Size row = {-kGap, 0};
    do {
      const Size size = panel_size(insets[end++]);
      row = {row.width + kGap + size.width, std::max(row.height, size.height)};
    } while (end < insets.size() && row.width + kGap + panel_size(insets[end]).width <= width);

    for (double x = left; moves.size() < end;) {
      const Inset& inset = insets[moves.size()];
      const Box drawn = inset.canvas.bounds();
      const Box panel = {x, top, x + panel_size(inset).width, top + panel_size(inset).height};
      canvas.ground(panel, Pen::Definition, {{}, inset.function});
      canvas.text(inset.title, {x + kPadding, top + kTitleSize}, kTitleSize, Anchor::Start);
      moves.push_back({x + kPadding - drawn.left, top + kTitleRoom - drawn.top});
      canvas.add(inset.canvas, moves.back());
      x = panel.right + kGap;
    }
    top += row.height + kGap;
  }
  return moves;
}

}  // namespace rosetta::drawing
