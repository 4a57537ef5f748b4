#pragma once

#include <string>
#include <vector>

#include "faces/flow/flow.h"

// Weights are what is loaded from a file of weights, trained, or named by the user.
namespace rosetta::flow {

// Whether a `load` gives weights.
[[nodiscard]] bool loads_weights(const record::Record& record, const record::Expr& load);

// Makes weights of these names and fields, such as `W` and `Θ.blocks`, however the program makes them. Throws
// an Error for one that it does not have.
void name_weights(Flow& flow, const std::vector<std::string>& names);

// Weights under another name or other axes are weights still, and so is one layer's slice of them.
void hand_on_weights(Flow& flow);

// Makes each such slice a source, W_layer. With `even_if_carried`, so it does where an update is drawn.
void fold_slices_of_weights(Flow& flow, bool even_if_carried);

}  // namespace rosetta::flow
