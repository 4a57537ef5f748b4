#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Makes one axis of two that a chain of matrix products all take as rows, so that each has one long side to
// tile, however the work is shared between the two.
//
//   (relu X[batch,t,d] +.× U) +.× V    becomes    ρ[row→batch×t] (relu (ρ[batch×t→row] X) +.× U) +.× V
//
// What follows such a product keeps the one axis for as long as it treats the two alike.
void merge_rows(Program& program);

}  // namespace rosetta::passes
