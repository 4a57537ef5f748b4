#pragma once

#include <vector>

#include "ir/program.h"

namespace rosetta::cost {

struct Operations {
  std::vector<double> of_nodes;  // over all the iterations of the loops around each
  double in_products = 0;
  bool is_bound = false;  // some loop or axis may be shorter than it was counted
};

// The arithmetic in a lowered program. Moving elements and working out indices count for nothing.
[[nodiscard]] Operations count_operations(const Program& program);

}  // namespace rosetta::cost
