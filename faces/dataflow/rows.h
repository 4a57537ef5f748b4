#pragma once

#include <map>
#include <vector>

#include "faces/dataflow/card.h"

namespace rosetta::dataflow {

// The part in each definition, and under no valid id the rest.
[[nodiscard]] std::map<flow::GroupId, Network> split_off_definitions(const Chart& chart);

// Breaks a wide chart into rows, where few edges pass. A broken edge goes on under its value's name or, if
// that would not tell which it is, under a number. A source is drawn again.
[[nodiscard]] std::vector<Network> break_into_rows(const flow::Flow& flow, const Network& chart,
                                                   const PanelSizes& panels);

}  // namespace rosetta::dataflow
