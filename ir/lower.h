#pragma once

#include "ir/checkpoints.h"
#include "ir/program.h"

namespace rosetta {

// Where the two want different graphs for one value, which to make. Any engine can run either.
enum class Backend { Native, Xla };

// Takes a checked program to one that an engine can run: it has only the kinds of node that they know, the
// textbook formulas are safe, each loop has a region of its own, and the graph is simplified.
//
// The graph is replaced by one that holds only what the roots need. Axes keep their ids; nodes and regions do
// not, so lower a copy if you hold any. It gives the program's tapes.
std::vector<Tape> lower(Program& program, Backend backend = Backend::Native,
                        const Checkpoints& checkpoints = {});

// The first part of that, which leaves no derivative or weave. The program may then be changed, and lowered.
std::vector<Tape> expand_derivatives(Program& program);

}  // namespace rosetta
