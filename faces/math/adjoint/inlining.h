#pragma once

#include <optional>

#include "faces/math/adjoint/adjoint.h"

namespace rosetta::math::adjoint {

// The program with the text of a function in place of the call in which it takes this ∇:
//
//   step Θ ← { L ← loss Θ ⋄ Θ − ∇Θ L }                L ← loss Θ
//   Θ ← step Θ                           becomes      Θ ← Θ − ∇Θ L
//
// Written from the graph, such a call would spell out the optimiser for each leaf of the tuple. Nothing if
// the call gives no tuple, or if its text would mean something else at the top level.
[[nodiscard]] std::optional<Checked> with_call_inlined(const Checked& checked,
                                                       const record::Provenance::Derivative& derivative,
                                                       const Check& check);

}  // namespace rosetta::math::adjoint
