#pragma once

#include "faces/flow/flow.h"

// Most of these remove steps from a flow. What those steps made becomes a source, or a literal.
namespace rosetta::flow {

// Keeps the steps that `needed` values come from, without looking behind the `given` ones.
void keep_needed(Flow& flow, std::vector<bool> needed, const std::vector<bool>& given);

// Keeps the steps of the headlines alone.
void keep_headlines(Flow& flow);

// For each value, whether it is a first value, as in `W ← 0.1 × normal[i]`, that other steps go on to use.
// Those that a derivative takes are marked as weights.
[[nodiscard]] std::vector<bool> find_first_values(Flow& flow);
// Removes their making.
void drop_initialisers(Flow& flow, const std::vector<bool>& first_values);

// Makes a literal of each short formula, such as `1 − β` or `√d`, of nothing but numbers and settings.
void fold_settings(Flow& flow);

}  // namespace rosetta::flow
