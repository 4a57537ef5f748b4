#pragma once

#include <vector>

#include "codegen/plan/plan.h"

namespace rosetta::plan {

// A vector whose lanes are at most this many elements apart is shuffled out of whole vectors.
inline constexpr std::int64_t kWidestShuffledStride = 4;

// How a load or a store moves through memory as its nest's loops advance.
struct Walk {
  const Access* access = nullptr;
  // For each loop, in elements; within a panel, for the loop that walks them.
  PerLoop<std::int64_t> strides;
  LoopMask loops = 0;     // that it depends on
  LoopMask computed = 0;  // those that reach it through a computed index
  DType dtype = DType::F64;
  std::int64_t element_bytes = 0;
  std::int64_t panel = 0;
  std::int64_t panel_stride = 0;
  bool is_computed = false;  // even if no loop reaches it so
  bool writes = false;
  bool adds = false;
  bool feeds = false;  // a load inside the reduction

  // The loop whose unrolled iterations are neighbours in memory while the lanes are not, if any. With one, a
  // block is moved whole and transposed in registers.
  [[nodiscard]] LoopId transposed_loop(const Schedule& schedule) const;
};

// As references() lists them.
[[nodiscard]] std::vector<Walk> walks_of(const Plan& plan, const Nest& nest);
[[nodiscard]] Walk walk_of(const Plan& plan, const Nest& nest, const Store& store);

// Whether a reduction uses each element of two operands so many times, and of none just once, as a product of
// matrices does.
[[nodiscard]] bool reuses_operands(const Nest& nest, const std::vector<Walk>& walks, double times);

// The shape of what a walk reaches, in elements.
struct Runs {
  std::int64_t length = 1;  // of a run of neighbours
  std::int64_t count = 1;
  std::int64_t stride = 0;
  bool regular = true;  // the runs are evenly spaced, at places known in advance
};
[[nodiscard]] Runs runs_of(const Walk& walk, const Extents& extents);

// The least and the greatest that an index of the loops alone can be.
[[nodiscard]] std::pair<std::int64_t, std::int64_t> range_of(const Linear& index, const Extents& extents);

// Whether different coordinates of the loops always give different indices.
[[nodiscard]] bool is_injective(const Linear& index, const Extents& extents);
// The distinct elements that a walk reaches, roughly. Its access has an index for each dimension.
[[nodiscard]] double footprint(const Walk& walk, const Extents& extents);
[[nodiscard]] double volume(LoopMask loops, const Extents& extents);

}  // namespace rosetta::plan
