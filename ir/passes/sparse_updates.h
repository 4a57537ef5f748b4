#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Changes only the rows of a table that a gradient has touched, with the same results.
//
//   E − η × G,  where G is V scattered into zeros at I,    becomes    E[I] ← E[I] − η × G[I]
//
// A rate that is infinite or NaN still spoils all the other rows.
void update_sparsely(Program& program);

}  // namespace rosetta::passes
