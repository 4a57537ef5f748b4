// Calls the routines as generated code does, with every array and the working memory ending at a guard page.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "support/routines/routine.h"

namespace rosetta {

using Index = std::int64_t;

struct Level {
  const char* name;
  void (*routine)(Frame*, const RoutineCall*);
};

inline void PrintTo(const Level& level, std::ostream* out) { *out << level.name; }

inline std::vector<Level> runnable_levels() {
  std::vector<Level> levels = {{"baseline", rosetta_routine}};
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v3")) levels.push_back({"avx2", rosetta_routine_avx2});
  if (__builtin_cpu_supports("x86-64-v4")) levels.push_back({"avx512", rosetta_routine_avx512});
#endif
  return levels;
}

// It starts as NaN.
class Guarded {
 public:
  static constexpr std::byte kUntouched{0xFF};

  explicit Guarded(Index bytes) : page_(getpagesize()), size_((bytes / page_ + 2) * page_) {
    mapping_ = static_cast<std::byte*>(
        mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(mapping_ + size_ - page_, page_, PROT_NONE);
    data_ = mapping_ + size_ - page_ - bytes;
    std::fill(mapping_, data_ + bytes, kUntouched);
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { munmap(mapping_, size_); }

  [[nodiscard]] std::byte* data() const { return data_; }

  [[nodiscard]] bool is_untouched_up_to(Index bytes) const {
    return std::all_of(mapping_, data_ + bytes, [](std::byte b) { return b == kUntouched; });
  }

 private:
  Index page_;
  Index size_;
  std::byte* mapping_;
  std::byte* data_;
};

template <class T>
struct Batch {
  Index slices = 0;
  Index rows = 0;
  Index columns = 0;
  std::vector<T> elements = std::vector<T>(slices * rows * columns);

  T& operator()(Index s, Index i, Index j) { return elements[(s * rows + i) * columns + j]; }
  const T& operator()(Index s, Index i, Index j) const { return elements[(s * rows + i) * columns + j]; }

  [[nodiscard]] Batch slice(Index s) const {
    const auto first = elements.begin() + s * rows * columns;
    return {1, rows, columns, {first, first + rows * columns}};
  }

  [[nodiscard]] bool has_bits_of(const Batch& other) const {
    return std::ranges::equal(elements, other.elements,
                              [](const T& a, const T& b) { return std::memcmp(&a, &b, sizeof(T)) == 0; });
  }
};

template <class T>
Batch<T> normal_batch(Index slices, Index rows, Index columns) {
  std::mt19937 random(slices + 7 * rows + 1000 * columns);
  std::normal_distribution<double> normal;
  Batch<T> batch = {slices, rows, columns};
  for (T& x : batch.elements) x = T(normal(random));
  return batch;
}

// A batch in memory of its own, with a gap after each row.
template <class T>
class Placed {
 public:
  Placed(const Batch<T>& batch, Index gap)
      : batch_(batch),
        row_stride_(batch.columns + gap),
        slice_stride_(batch.rows * row_stride_),
        memory_(std::max<Index>(batch.slices * slice_stride_ - gap, 0) * sizeof(T)) {}

  RoutineCall::Array array() { return {memory_.data(), row_stride_, &slice_stride_}; }

  RoutineCall::Array filled() {
    for (Index i = 0; i < batch_.slices * batch_.rows; ++i) {
      std::copy_n(batch_.elements.data() + i * batch_.columns, batch_.columns, row(i));
    }
    return array();
  }

  Batch<T> take_result() {
    for (Index i = 0; i < batch_.slices * batch_.rows; ++i) {
      std::copy_n(row(i), batch_.columns, batch_.elements.data() + i * batch_.columns);
      std::fill_n(reinterpret_cast<std::byte*>(row(i)), batch_.columns * sizeof(T), Guarded::kUntouched);
    }
    const Index elements = batch_.slices * slice_stride_ - (row_stride_ - batch_.columns);
    EXPECT_TRUE(memory_.is_untouched_up_to(std::max<Index>(elements, 0) * sizeof(T))) << "a gap was written";
    return batch_;
  }

 private:
  T* row(Index i) { return reinterpret_cast<T*>(memory_.data()) + i * row_stride_; }

  Batch<T> batch_;
  Index row_stride_;
  Index slice_stride_;
  Guarded memory_;
};

template <class T>
constexpr RoutineElement kElement = std::is_integral_v<T> ? RoutineElement::I64
                                    : sizeof(T) == 4      ? RoutineElement::F32
                                                          : RoutineElement::F64;

class RoutineTest : public testing::TestWithParam<Level> {
 protected:
  static constexpr Index kNode = 17;

  void perform(RoutineCall call) {
    const ArenaSize size = routine_memory(call.kind, call.element, call.n, call.m);
    const Guarded shared(size.shared);
    const Guarded scratch(threads * size.per_thread);
    CallState state = {.threads = threads, .interrupted = &interrupted};
    Frame frame = {.state = &state, .scratch = scratch.data(), .scratch_bytes = size.per_thread};
    call.node = node;
    call.shared = shared.data();
    GetParam().routine(&frame, &call);
    EXPECT_TRUE(shared.is_untouched_up_to(0) && scratch.is_untouched_up_to(0));
    faulted = state.fault != CallState::kNoFault;
    EXPECT_EQ(state.fault, faulted ? kNode : CallState::kNoFault);
  }

  template <class T, class Result>
  Batch<Result> perform(RoutineKind kind, const Batch<T>& a, const Batch<T>& b, const Batch<Result>& shape) {
    Placed<T> first(a, gap);
    Placed<T> second(b, 2 * gap);
    Placed<Result> result(shape, 3 * gap);
    perform({.kind = kind,
             .element = kElement<T>,
             .n = a.columns,
             .m = shape.columns,
             .rank = 1,
             .counts = &a.slices,
             .operands = {first.filled(), second.filled()},
             .result = result.array()});
    return result.take_result();
  }

  template <class T>
  Batch<Index> grade(RoutineKind kind, const Batch<T>& x, Index m) {
    return perform<T, Index>(kind, x, {}, {x.slices, 1, m});
  }

  template <class T>
  Batch<T> decompose(RoutineKind kind, const Batch<T>& a) {
    return perform<T, T>(kind, a, {}, {a.slices, a.rows + (kind != RoutineKind::Cholesky), a.columns});
  }

  template <class T>
  Batch<T> solve(RoutineKind kind, const Batch<T>& factors, const Batch<T>& b) {
    return perform(kind, factors, b, b);
  }

  Index threads = 1;
  Index gap = 0;
  Index node = kNode;
  std::int32_t interrupted = 0;
  bool faulted = false;
};

#define ROSETTA_AT_EACH_LEVEL(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(runnable_levels()), testing::PrintToStringParamName())

}  // namespace rosetta
