#include "support/routines/memory.h"

#include <algorithm>

namespace rosetta {
namespace routines {
namespace {

constexpr std::int64_t kItemBytes = 16;
constexpr std::int64_t kEigenLists = 10;  // of n doubles or indices

std::int64_t aligned(std::int64_t bytes) {
  return (bytes + kWidestVector - 1) / kWidestVector * kWidestVector;
}

SliceMemory grade_memory(std::int64_t n, std::int64_t m) {
  const std::int64_t held = 2 * m + kSpareItems;
  return {0, 2 * aligned(kItemBytes * std::min(n, held)),
          2 * aligned(kItemBytes * std::min(n + kMostGradeParts, kMostGradeParts * held))};
}

}  // namespace

std::int64_t padded(std::int64_t n) { return ((n + 15) / 16 | 1) * 16; }

SliceMemory slice_memory(RoutineKind kind, RoutineElement element, std::int64_t n, std::int64_t m) {
  const std::int64_t small = std::min(n, kSmallMatrix);
  std::int64_t vectors = (small + 1) * small;               // if slices lie along lanes
  std::int64_t task = std::min(n, kProductDepth) * kBlock;  // elements, if they do not
  std::int64_t slice = 0;
  std::int64_t list_bytes = 0;
  bool is_small = n <= kSmallMatrix;
  switch (kind) {
    case RoutineKind::GradeUp:
    case RoutineKind::GradeDown: return grade_memory(n, m);
    case RoutineKind::Factorise:
    case RoutineKind::Cholesky: slice = kBlock * (padded(n) + kBlock); break;
    case RoutineKind::Solve:
    case RoutineKind::SolveTransposed:
    case RoutineKind::SolveLower:
    case RoutineKind::SolveLowerTransposed:
      vectors += small * std::min(m, kSmallMatrix);
      task = std::max(task, padded(n));
      is_small = is_small && m <= kSmallMatrix;
      break;
    case RoutineKind::Eigen:
      vectors = 2 * vectors + 4 * small;
      task += kReflectors * kBlock;
      slice = padded(n) * (3 * (n + 4) + kMostBands + kReflectors + 8);
      list_bytes = kEigenLists * padded(n) * 8;
      break;
  }
  if (is_small) return {vectors * kWidestVector, 0, 0};
  const std::int64_t element_bytes = element == RoutineElement::F32 ? 4 : 8;
  const std::int64_t slice_bytes = slice * element_bytes + list_bytes;
  return {std::max(vectors * kWidestVector, task * element_bytes), slice_bytes, slice_bytes};
}

}  // namespace routines

ArenaSize routine_memory(RoutineKind kind, RoutineElement element, std::int64_t n, std::int64_t m) {
  const routines::SliceMemory memory = routines::slice_memory(kind, element, n, m);
  return {memory.together, memory.task + std::min(memory.alone, routines::kMostAloneBytes)};
}

}  // namespace rosetta
