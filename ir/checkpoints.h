#pragma once

#include <map>

#include "ir/edit/rewrite.h"

// A derivative through a loop reads a tape of each iteration's values. With checkpoints it keeps only what
// some iterations start from, and runs the loop again from there.
namespace rosetta {

// For the loops along some axes, a level. 0 is the plain tape, and higher ones as a rule keep less and repeat
// more.
using Checkpoints = std::map<AxisId, int>;

struct CheckpointLevel {
  int depth = 1;              // how many nested loops take the place of one; each outer one has checkpoints
  bool repeats_body = false;  // the innermost has too, so one iteration's values are kept at a time
};
[[nodiscard]] CheckpointLevel checkpoint_level(int level);

// The last level that a loop along the axis is long enough for.
[[nodiscard]] int highest_level(const AxisTable& axes, AxisId axis);

// Whether a checked program has both a loop and a derivative.
[[nodiscard]] bool may_have_tapes(const Program& program);

// What the passes tell one another about tapes. They know loops by the axes of their regions.
struct Taping {
  const Checkpoints& wanted;
  std::size_t own_axes = 0;          // how many the program had before the passes
  AxisSet checkpointed;              // their tapes hold only what an iteration starts from
  AxisSet differentiated;            // a derivative runs through them
  std::map<AxisId, AxisId> origins;  // of each that is a part of a longer loop
};

// All that the loops along one axis keep for derivatives.
struct Tape {
  AxisId axis;
  Span span;  // of the loop that keeps the most
  double bytes = 0;
  edit::NodeSet values;
};

// Those of a lowered program, largest first.
[[nodiscard]] std::vector<Tape> find_tapes(const Program& program, const Taping& taping);

}  // namespace rosetta
