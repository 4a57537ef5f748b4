#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "faces/page/series.h"
#include "faces/page/tour.h"

namespace rosetta::page {

// What the page's script knows of one stone.
struct StoneData {
  const flow::Flow& flow;
  Graph graph;       // as it was checked, with the sizes that the data chose
  std::string name;  // by which a link finds it
  std::string title;
  bool fused = false;                  // whether it opens with its fusion
  std::set<record::SymbolId> symbols;  // those that some face points at
  std::vector<Panel> panels;
  std::vector<Series> series;
  std::optional<Tour> tour;
  Sightings sightings;  // one tap for each panel
};

// JSON that is safe inside a <script> element.
[[nodiscard]] std::string to_json(const StoneData& stone);

}  // namespace rosetta::page
