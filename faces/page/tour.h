#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faces/page/panels.h"

namespace rosetta::page {

// A walk through the cells of a program's result.
struct Tour {
  struct Stop {
    std::string name;              // as `Y[y=0, x=1]`
    std::vector<std::string> lit;  // for each panel, '1' for each cell that is read; empty if none is
  };
  std::size_t result = 0;  // a panel
  bool slides = false;     // the headline reads through a window
  std::vector<Stop> stops;
};

// The result is the last headline that has axes, or else the last value shown. Nothing if it has no panel.
[[nodiscard]] std::optional<Tour> make_tour(const flow::Flow& flow, const Graph& graph,
                                            const std::vector<Panel>& panels);

}  // namespace rosetta::page
