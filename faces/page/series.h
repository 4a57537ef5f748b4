#pragma once

#include <span>
#include <string>
#include <vector>

#include "faces/page/lengths.h"

namespace rosetta::page {

// A scalar that a training loop collects, as in `Accuracy[epoch] ← …`, to be plotted with its loss.
struct Series {
  record::SymbolId symbol;
  std::string name;  // with its field, in a tuple
  std::size_t tap = 0;
  std::size_t curve = 0;
  std::vector<std::int64_t> steps;  // of that curve. An outer loop's value stands at its iteration's last.
  std::vector<double> values;
};

// Those that any loop collects, with no points yet. Adds a tap for each.
[[nodiscard]] std::vector<Series> find_series(const record::Record& record, const Graph& graph,
                                              std::vector<Tap>& taps);

// Gives each its points, and drops those that lie along no curve's loops.
void plot(std::vector<Series>& all, std::span<const Tap> taps, const Sightings& sightings,
          const Lengths& lengths, const AxisTable& axes);

}  // namespace rosetta::page
