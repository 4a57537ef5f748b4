#pragma once

#include "ir/derive/share.h"

// From the adjoint of a Reduce or a Scan, that of its operand. No rule for a product divides, so they hold
// where elements are 0.
namespace rosetta::derive {

[[nodiscard]] Adjoint reduce_adjoint(Algebra& algebra, NodeId reduce, Adjoint g);
// Of a ScatterExtreme's values. `g` has all its axes.
[[nodiscard]] Adjoint extreme_adjoint(Algebra& algebra, NodeId scatter, Adjoint g);
[[nodiscard]] Share scan_share(Algebra& algebra, NodeId scan, Adjoint g);

}  // namespace rosetta::derive
