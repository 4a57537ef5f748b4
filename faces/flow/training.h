#pragma once

#include "faces/flow/flow.h"

namespace rosetta::flow {

// Leaves the model and its loss, unless an update is marked as a headline. These go, and what they made
// becomes a source:
//
// - the updates of weights and of their optimiser's state;
// - the picking of each batch, which leaves its name, Images[picked];
// - the boxes of the loops and calls that only served those updates.
void drop_training(Flow& flow);

}  // namespace rosetta::flow
