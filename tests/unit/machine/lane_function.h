#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "codegen/loaded_object.h"
#include "codegen/target.h"
#include "ir/scalar_op.h"

namespace rosetta {

// One scalar operation as machine code, which takes `lanes` elements at a time. With 0 it takes plain
// scalars.
class LaneFunction {
 public:
  LaneFunction(const Target& target, ScalarOp op, bool is_f32, int lanes);

  // The length must be a multiple of the lanes.
  template <typename Result, typename Operand>
  [[nodiscard]] std::vector<Result> apply(const std::vector<Operand>& a,
                                          const std::vector<Operand>& b) const {
    std::vector<Result> results(a.size());
    for (std::size_t at = 0; at < a.size(); at += step_) function_(&a[at], &b[at], &results[at]);
    return results;
  }

 private:
  using Function = void (*)(const void*, const void*, void*);
  std::optional<LoadedObject> code_;
  Function function_;
  std::size_t step_;
};

// This processor, and the older ones whose code it can run.
[[nodiscard]] std::vector<Target> runnable_targets();

}  // namespace rosetta
