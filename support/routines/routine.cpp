// Chooses an algorithm by a slice's sizes alone, and shares out the slices. This file is compiled once for
// each processor level; see vector.h.
#include "support/routines/routine.h"

#include "support/routines/grade/grade.h"
#include "support/routines/large/eigen.h"
#include "support/routines/large/factors.h"
#include "support/routines/small/eigen.h"
#include "support/routines/small/factors.h"

namespace rosetta::ROSETTA_LEVEL {
namespace {

// Times are rough, and in nanoseconds.
constexpr double kLeastTaskTime = 5e3;
constexpr double kLeastSharedTime = 2.5e4;  // for each thread that shares a slice
constexpr Index kTasksPerThread = 32;

bool is_grade(RoutineKind kind) { return kind == RoutineKind::GradeUp || kind == RoutineKind::GradeDown; }

double slice_time(const RoutineCall& call) {
  const double n = double(call.n);
  if (is_grade(call.kind)) return n / 4 + 10 * lesser(n, 4 * double(call.m));
  if (call.kind == RoutineKind::Eigen) return n * n * (10 + n / 10);
  return n * n * (1 + (is_solve(call.kind) ? 3 * double(call.m) : n) / 100);
}

// How many threads one slice can keep busy.
double useful_threads(const RoutineCall& call) {
  const double by_time = slice_time(call) / kLeastSharedTime;
  if (is_grade(call.kind)) return by_time;
  if (is_solve(call.kind)) return lesser(by_time, double(parts_in(call.m, columns_per_task(call.m))));
  return lesser(by_time, double(call.n) / double(2 * kBlock));
}

// Does a range of slices.
using Routine = void (*)(const Crew& crew, Memory memory, const RoutineCall& call, Index first, Index end);

template <class T>
void grade_slices(const Crew& crew, Memory memory, const RoutineCall& call, Index first, Index end) {
  Slices<T> operands(call, call.operands[0], first);
  Slices<Index> results(call, call.result, first);
  const Whole<T> flip = call.kind == RoutineKind::GradeDown ? -1 : 0;
  for (; first < end && !crew.interrupted(); ++first) {
    grade<T>(crew, memory, {operands.next(), flip}, call.n, call.m, results.next());
  }
}

template <class T>
void small_matrices(const Crew& crew, Memory, const RoutineCall& call, Index first, Index end) {
  const Index n = call.n;
  Lanes<T> operands(call, call.operands[0], first);
  Lanes<T> sides(call, call.operands[1], first);
  Lanes<T> results(call, call.result, first);
  Memory rest = crew.scratch;
  Vector<T>* a = rest.take<Vector<T>>((n + 1) * n);
  bool sound = true;
  for (; first < end && !crew.interrupted(); first += kLanes<T>) {
    operands.advance(end - first);
    results.advance(end - first);
    operands.read(n + takes_factors(call.kind), n, call.kind == RoutineKind::Factorise ? a + n : a);
    if (call.kind == RoutineKind::Factorise) {
      factorise_lanes<T>(a, a + n, n);
      results.write(n + 1, n, a);
    } else if (call.kind == RoutineKind::Cholesky) {
      sound &= cholesky_lanes<T>(a, n);
      results.write(n, n, a);
    } else if (call.kind == RoutineKind::Eigen) {
      EigenLanes<T>(a, n, rest).solve();
      results.write(n + 1, n, a);
    } else {
      Vector<T>* x = rest.take<Vector<T>>(0);
      sides.advance(end - first);
      sides.read(n, call.m, x);
      sound &= solve_lanes<T>(call.kind, a, n, x, call.m);
      results.write(n, call.m, x);
    }
  }
  if (!sound) report_fault(crew.frame, call);
}

template <class T>
void large_matrices(const Crew& crew, Memory memory, const RoutineCall& call, Index first, Index end) {
  Slices<T> operands(call, call.operands[0], first);
  Slices<T> sides(call, call.operands[1], first);
  Slices<T> results(call, call.result, first);
  bool sound = true;
  for (; first < end && !crew.interrupted(); ++first) {
    const Rows<T> a = {operands.next(), call.operands[0].row_stride};
    const Rows<T> result = {results.next(), call.result.row_stride};
    if (call.kind == RoutineKind::Factorise) {
      factorise(crew, memory, a, call.n, result);
    } else if (call.kind == RoutineKind::Cholesky) {
      sound &= cholesky(crew, memory, a, call.n, result);
    } else if (call.kind == RoutineKind::Eigen) {
      eigen(crew, memory, a, call.n, result);
    } else {
      sound &= solve(crew, call.kind, a, call.n, {sides.next(), call.operands[1].row_stride}, call.m, result);
    }
  }
  if (!sound) report_fault(crew.frame, call);
}

// `group` slices are done at once, and always by one thread if there are several.
void share_slices(Frame* frame, const RoutineCall& call, Routine routine, Index group) {
  const Crew all = {frame, frame->state->threads, {frame->scratch}};
  const SliceMemory memory = slice_memory(call.kind, call.element, call.n, call.m);
  const Index slices = count_slices(call);
  const bool too_few = group == 1 && slices < all.threads && double(slices) < useful_threads(call);
  if (too_few || memory.alone > kMostAloneBytes) return routine(all, {call.shared}, call, 0, slices);
  const double tasks =
      lesser(1 + slice_time(call) * double(slices) / kLeastTaskTime, double(kTasksPerThread * all.threads));
  const Index piece = parts_in(parts_in(slices, Index(tasks)), group) * group;
  all.run_pieces(slices, greater(piece, 1), [&](Index first, Index count, Memory scratch) {
    routine(all.alone(scratch), {scratch.next + memory.task}, call, first, first + count);
  });
}

template <class T>
void run_routine(Frame* frame, const RoutineCall& call) {
  if (call.n == 0 || (call.m == 0 && (is_grade(call.kind) || is_solve(call.kind)))) return;
  if (is_grade(call.kind)) return share_slices(frame, call, grade_slices<T>, 1);
  if constexpr (std::is_floating_point_v<T>) {
    const bool is_small = call.n <= kSmallMatrix && (!is_solve(call.kind) || call.m <= kSmallMatrix);
    share_slices(frame, call, is_small ? small_matrices<T> : large_matrices<T>, is_small ? kLanes<T> : 1);
  }
}

}  // namespace

extern "C" void ROSETTA_ROUTINE(Frame* frame, const RoutineCall* call) {
  switch (call->element) {
    case RoutineElement::F32: return run_routine<float>(frame, *call);
    case RoutineElement::F64: return run_routine<double>(frame, *call);
    case RoutineElement::I64: return run_routine<std::int64_t>(frame, *call);
  }
}

}  // namespace rosetta::ROSETTA_LEVEL
