#pragma once

#include <cstdint>
#include <limits>
#include <unordered_map>

#include "ir/program.h"

namespace rosetta::passes {

// The values that a whole node's elements can take, both ends included.
struct Interval {
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t greatest = std::numeric_limits<std::int64_t>::max();
};

// Interval analysis of whole nodes, worked out on demand. The program's graph may grow meanwhile.
class Ranges {
 public:
  explicit Ranges(const Program& program) : program_(program) {}

  // It holds even after an overflow, whose wrapped value generated code goes on to use.
  [[nodiscard]] Interval of(NodeId whole);

 private:
  class Rules;

  const Program& program_;
  std::unordered_map<NodeId, Interval> known_;
};

}  // namespace rosetta::passes
