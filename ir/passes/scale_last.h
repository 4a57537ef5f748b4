#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Takes a maximum before a positive constant scale. Rounding keeps order, so the value is the same; but it
// may make ties, so derivatives must be taken first.
//
//   ⌈/[a] X ÷ c                  becomes    (⌈/[a] X) ÷ c
//   ⌈/[a] M where (X ÷ c, ¯∞)    becomes    (⌈/[a] M where (X, ¯∞)) ÷ c
//
// A softmax of such quotients then subtracts first too, which is more accurate and needs no division.
//
//   * (X ÷ c) − ⌈/[a] X ÷ c      becomes    * (X − ⌈/[a] X) × ÷c
void scale_last(Program& program);

}  // namespace rosetta::passes
