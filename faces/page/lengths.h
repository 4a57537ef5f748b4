#pragma once

#include <map>
#include <vector>

#include "faces/page/panels.h"

namespace rosetta::page {

// What only the run tells: how often each `until` loop ran, and which blocks were chosen.
class Lengths {
 public:
  // Adds to the panels' taps one for each count that they need.
  Lengths(const flow::Flow& flow, const Graph& graph, std::vector<Tap>& taps);

  // Cuts each panel down to the most that its array held, and drops one whose array was never worked out.
  // Afterwards each that is left has its snapshots, in which a cell may be absent.
  void fit(std::vector<Panel>& panels, Sightings& sightings) const;

  // A snapshot's cells, of which those past the lengths at its moment are absent.
  [[nodiscard]] std::vector<double> present(const Tap& tap, const std::vector<double>& cells,
                                            const Sightings& sightings, std::size_t moment) const;

 private:
  [[nodiscard]] std::vector<std::int64_t> lengths(const Tap& tap, const Sightings& sightings,
                                                  std::size_t moment) const;
  [[nodiscard]] std::int64_t length(SizeId size, const Sightings& sightings, std::size_t moment) const;
  void fit(Panel& panel, std::vector<Snapshot>& snapshots, const Sightings& sightings) const;

  const flow::Flow& flow_;
  const AxisTable& written_;
  const AxisTable& run_;
  std::map<SizeId, std::size_t> taps_;
};

// Whether a snapshot's cell held no number at its moment.
[[nodiscard]] bool is_absent(double cell);

}  // namespace rosetta::page
