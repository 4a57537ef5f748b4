#pragma once

#include "faces/circuit/gates.h"

namespace rosetta::circuit {

// The glyphs of a step that is not element-wise, for a gate whose inputs and outputs are already chosen.
// `indices` has the text of each of an index's or update's indices.
[[nodiscard]] std::vector<Glyph> pictograms(const flow::Flow& flow, const flow::Step& step, const Gate& gate,
                                            const std::vector<drawing::Text>& indices);

// The glyphs of a contraction over `summed`: cups, or one L if the gate has a single input and `weights`.
[[nodiscard]] std::vector<Glyph> contraction(const flow::Flow& flow, const Gate& gate,
                                             const AxisOrder& summed, const drawing::Text& weights);

// The E from which a table's other axes begin, for a gate whose inputs are the indices into it.
[[nodiscard]] Glyph embedding(const flow::Flow& flow, const Gate& gate, const drawing::Text& table);

// Adds a glyph for every wire that has none, so that each input wire ends in exactly one, and each output
// wire comes from one.
void complete_glyphs(const flow::Flow& flow, Gate& gate);

}  // namespace rosetta::circuit
