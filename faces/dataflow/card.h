#pragma once

#include <map>
#include <vector>

#include "faces/dataflow/chart.h"

// The lettering of a dataflow: what is written in a node, and beside an edge.
namespace rosetta::dataflow {

inline constexpr double kTitleSize = 14;

// The room to leave for these values' numbers.
using PanelSizes = std::map<flow::ValueId, drawing::Size>;

// Lines of small lettering.
[[nodiscard]] drawing::Size block_size(const std::vector<drawing::Text>& lines);
// Gives the y below the last line.
double write_block(drawing::Canvas& canvas, const std::vector<drawing::Text>& lines,
                   drawing::Point top_centre);

// A node's title, then its details, then the panels of its values, side by side under their fields.
class Card {
 public:
  Card(const flow::Flow& flow, const Chart::Node& node, const PanelSizes& panels);

  [[nodiscard]] drawing::Size size() const;
  // Of its corners.
  [[nodiscard]] double radius() const;
  void draw(drawing::Canvas& canvas, drawing::Box box) const;

 private:
  struct Panel {
    flow::ValueId value;
    drawing::Text caption;
    drawing::Size size;
    double room = 0;
  };

  [[nodiscard]] double title_size() const;

  const Chart::Node& node_;
  std::vector<Panel> panels_;
  drawing::Size row_;
};

[[nodiscard]] std::vector<Card> make_cards(const flow::Flow& flow, const Network& network,
                                           const PanelSizes& panels);

}  // namespace rosetta::dataflow
