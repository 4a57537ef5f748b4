#pragma once

#include <variant>
#include <vector>

#include "ir/derive/algebra.h"

namespace rosetta::derive {

// What one use of a value adds to its adjoint. A use that reads only some elements says which, so that no
// array of zeros is made to hold its share.
struct Share {
  struct Everywhere {
    bool operator==(const Everywhere&) const = default;
  };
  // The coordinates of `axis` from `start` on, one for each of `along`, or just one if that is no valid id.
  struct Part {
    AxisId axis;
    std::int64_t start = 0;
    AxisId along;
    bool operator==(const Part&) const = default;
  };
  // What a Gather reads.
  struct Indexed {
    AxisOrder axes;
    Nodes indices;
    bool operator==(const Indexed&) const = default;

    // Those of the Gather, from a source with these axes.
    [[nodiscard]] AxisSet axes_read(const Graph& graph, const AxisSet& source) const;
  };

  Adjoint adjoint;
  std::variant<Everywhere, Part, Indexed> place;
  bool operator==(const Share&) const = default;
};

using Shares = std::vector<Share>;

// The adjoint of a value with these axes. Parts that fill an axis are concatenated, and other slices are
// scattered in place onto the sum of the rest, whose first term is the first share.
[[nodiscard]] Adjoint total(Algebra& algebra, const AxisSet& axes, const Shares& shares);

}  // namespace rosetta::derive
