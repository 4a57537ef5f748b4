#pragma once

#include "codegen/plan/cpu/cost.h"

namespace rosetta::plan {

// Copies the operands of each compute-bound nest into the order in which its register tile reads them, where
// they are read often enough to pay for it.
//
//   C[i,j] = Σk A[i,k] × B[j,k]    becomes    P[j ÷ 64, k, j mod 64] = B[j,k]
//                                             C[i,j] = Σk A[i,k] × P[j ÷ 64, k, j mod 64]
//
// Any other reduction gets a copy of an operand that many results share, if its lanes would be strided.
// A copy goes outside every loop that does not change its source.
void add_packs(Plan& plan, const Target& target);

// Uses of each element of narrow data that pay for widening it a panel at a time, and not in registers.
inline constexpr double kReuseToWiden = 32;

// Whether a copy of this buffer costs a call nothing, since it is prepared. A narrow one is never kept wide.
[[nodiscard]] inline bool is_packed_for_all_calls(const Buffer& buffer) {
  return buffer.is_constant && !is_narrow_real(buffer.dtype);
}

[[nodiscard]] bool can_pack(const Profile& profile, const Walk& walk);
// Whether narrow reals go through a pack of floats. Only vectors that few cells use are widened in registers.
[[nodiscard]] bool is_widened_first(const Profile& profile, const Walk& walk, LoopId lane);

}  // namespace rosetta::plan
