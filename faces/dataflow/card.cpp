#include "faces/dataflow/card.h"

#include <algorithm>

namespace rosetta::dataflow {
namespace {

using namespace drawing;

constexpr double kNameSize = 16;
constexpr double kSmallSize = 11;
constexpr double kSmallLine = 12;
constexpr double kTitleLine = 18;
constexpr double kPadding = 5;

}  // namespace

Size block_size(const std::vector<Text>& lines) {
  Size size = {0, kSmallLine * static_cast<double>(lines.size())};
  for (const Text& line : lines) size.width = std::max(size.width, line.width(kSmallSize));
  return size;
}

double write_block(Canvas& canvas, const std::vector<Text>& lines, Point top_centre) {
  for (const Text& line : lines) {
    canvas.text(line, {top_centre.x, top_centre.y + kSmallLine / 2}, kSmallSize);
    top_centre.y += kSmallLine;
  }
  return top_centre.y;
}

Card::Card(const flow::Flow& flow, const Chart::Node& node, const PanelSizes& panels) : node_(node) {
  for (const flow::ValueId value : node.values) {
    const auto found = panels.find(value);
    if (found == panels.end()) continue;
    const std::string field = node.values.size() > 1 ? flow[value].field : "";
    const Text caption = field.empty() ? Text() : Text(field).inked(Ink::Muted);
    const Size size = {std::max(found->second.width, caption.width(kSmallSize)),
                       found->second.height + (field.empty() ? 0 : kSmallLine)};
    row_ = {row_.width + size.width + (panels_.empty() ? 0 : kPadding), std::max(row_.height, size.height)};
    panels_.push_back({value, caption, found->second, size.width});
  }
}

Size Card::size() const {
  const Size details = block_size(node_.details);
  const double words = std::max(node_.title.width(title_size()), details.width) + (node_.is_stub ? 6 : 14);
  const double height = kTitleLine + details.height + row_.height + 2 * kPadding;
  return {std::max({words, row_.width + 2 * kPadding, kTitleLine + 2 * kPadding}),
          height + (panels_.empty() ? 0 : 1)};
}

double Card::radius() const {
  if (!node_.is_operation()) return 2;
  return panels_.empty() ? kTitleLine / 2 + kPadding : 9;
}

void Card::draw(Canvas& canvas, Box box) const {
  if (!node_.is_stub) canvas.box(box, radius(), node_.pen, {node_.symbol, node_.call});
  const double centre = box.centre().x;
  canvas.text(node_.title, {centre, box.top + kPadding + kTitleLine / 2}, title_size());
  const double top = write_block(canvas, node_.details, {centre, box.top + kPadding + kTitleLine}) + 1;

  double left = centre - row_.width / 2;
  for (const Panel& panel : panels_) {
    const double middle = left + panel.room / 2;
    const double y =
        panel.caption.empty() ? top : write_block(canvas, {panel.caption}, {middle, top - 1}) + 1;
    canvas.panel(Box::around({middle, y + panel.size.height / 2}, panel.size), panel.value.index());
    left += panel.room + kPadding;
  }
}

double Card::title_size() const { return node_.is_operation() || node_.is_stub ? kTitleSize : kNameSize; }

std::vector<Card> make_cards(const flow::Flow& flow, const Network& network, const PanelSizes& panels) {
  std::vector<Card> cards;
  for (const Chart::Node& node : network.nodes) cards.emplace_back(flow, node, panels);
  return cards;
}

}  // namespace rosetta::dataflow
