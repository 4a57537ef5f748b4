// Work on whole slices that loop nests cannot say at a fair cost: sorting, and factorising matrices. A
// routine allocates nothing, and gives the same bits on any number of threads.
#pragma once

#include <cstdint>

#include "support/team.h"

namespace rosetta {

// Each comment gives the slices that go in and come out, whose rows are contiguous.
enum class RoutineKind : std::int64_t {
  // x[n] → int64[m]. The first m coordinates that put x in order. Ties keep theirs, −0 ties with 0, and NaN
  // is the greatest.
  GradeUp,
  GradeDown,
  // A[n,n] → F[1+n,n]. With partial pivoting: row 0 has the row that each was swapped with in turn, and the
  // rest has L, below its diagonal of ones, and U. A column with no pivot is passed over.
  Factorise,
  // F, B[n,m] → X[n,m], for which A X or Aᵀ X is B. A zero pivot is a fault, if the call has a node to blame.
  Solve,
  SolveTransposed,
  // A[n,n] → L[n,n], from A's lower triangle, with 0 above the diagonal. A fault unless A is positive
  // definite.
  Cholesky,
  // L, B[n,m] → X[n,m], for which L X or Lᵀ X is B. Only the lower triangle is read.
  SolveLower,
  SolveLowerTransposed,
  // A symmetric A[n,n] → E[1+n,n]. Row 0 has the eigenvalues, rising, and below each is its unit vector,
  // which is positive where it is first largest in size. All are NaN if A is not finite.
  Eigen,
};

enum class RoutineElement : std::int64_t { F32, F64, I64 };  // only a grade takes whole numbers

// Generated code fills this in by offsetof. Strides count elements.
struct RoutineCall {
  static constexpr std::int64_t kNoNode = -1;

  struct Array {
    void* data;                   // a result overlaps no operand
    std::int64_t row_stride;      // of a matrix
    const std::int64_t* strides;  // from slice to slice, along each of `counts`; an operand's may be 0
  };

  RoutineKind kind;
  RoutineElement element;
  std::int64_t n;
  std::int64_t m;
  std::int64_t rank;           // 0 for one slice
  const std::int64_t* counts;  // of the slices, along each of `rank` axes
  Array operands[2];
  Array result;
  std::int64_t node;  // for rosetta_fault
  std::byte* shared;  // working memory, aligned to 64; each thread also has the frame's scratch
};

// The working memory for any call with at most these sizes, in multiples of 64 bytes.
[[nodiscard]] ArenaSize routine_memory(RoutineKind kind, RoutineElement element, std::int64_t n,
                                       std::int64_t m);

// What generated code calls: the one for its target's instructions. Each returns early once the call is
// interrupted.
extern "C" {
void rosetta_routine(Frame* frame, const RoutineCall* call);
#ifdef __x86_64__
void rosetta_routine_avx2(Frame* frame, const RoutineCall* call);    // x86-64-v3
void rosetta_routine_avx512(Frame* frame, const RoutineCall* call);  // x86-64-v4
#endif
}

}  // namespace rosetta
