#pragma once

#include <vector>

#include "faces/dataflow/card.h"

namespace rosetta::dataflow {

// The parts that share no edge and no box, such as training, testing and each definition, in order.
[[nodiscard]] std::vector<Network> split_into_parts(const Chart& chart);

// Breaks a wide chart into rows, where few edges pass. A broken edge goes on under its value's name or, if
// that would not tell which it is, under a number. A source is drawn again.
[[nodiscard]] std::vector<Network> break_into_rows(const flow::Flow& flow, const Network& chart,
                                                   const PanelSizes& panels);

}  // namespace rosetta::dataflow
