// Walks the slices of a call.
#pragma once

#include "support/routines/routine.h"
#include "support/routines/vector.h"

namespace rosetta::ROSETTA_LEVEL {

inline Index count_slices(const RoutineCall& call) {
  Index slices = 1;
  for (Index axis = 0; axis < call.rank; ++axis) slices *= call.counts[axis];
  return slices;
}

inline bool is_solve(RoutineKind kind) {
  return kind == RoutineKind::Solve || kind == RoutineKind::SolveTransposed ||
         kind == RoutineKind::SolveLower || kind == RoutineKind::SolveLowerTransposed;
}

// Whether a solve is given LU factors, not a lower triangle.
inline bool takes_factors(RoutineKind kind) {
  return kind == RoutineKind::Solve || kind == RoutineKind::SolveTransposed;
}

inline bool is_transposed(RoutineKind kind) {
  return kind == RoutineKind::SolveTransposed || kind == RoutineKind::SolveLowerTransposed;
}

inline void report_fault(Frame* frame, const RoutineCall& call) {
  if (call.node != RoutineCall::kNoNode) rosetta_fault(frame, call.node, 0);
}

// The slices of one array, in order. It divides only when the last axis starts again.
template <class T>
class Slices {
 public:
  Slices(const RoutineCall& call, const RoutineCall::Array& array, Index first)
      : call_(call), array_(array), number_(first) {}

  T* next() {
    if (left_ == 0) locate();
    --left_;
    offset_ += step_;
    return static_cast<T*>(array_.data) + (offset_ - step_);
  }

 private:
  void locate() {
    offset_ = 0;
    left_ = 1;
    Index rest = number_;
    for (Index axis = call_.rank - 1; axis >= 0; --axis) {
      const Index position = rest % call_.counts[axis];
      rest /= call_.counts[axis];
      offset_ += position * array_.strides[axis];
      if (axis == call_.rank - 1) {
        left_ = call_.counts[axis] - position;
        step_ = array_.strides[axis];
      }
    }
    number_ += left_;
  }

  const RoutineCall& call_;
  const RoutineCall::Array& array_;
  Index number_;  // of the slice that follows those left
  Index left_ = 0;
  Index offset_ = 0;
  Index step_ = 0;
};

}  // namespace rosetta::ROSETTA_LEVEL
