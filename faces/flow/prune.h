#pragma once

#include "faces/flow/flow.h"

// Each of these removes steps from a flow. What those steps made becomes a source, or a literal.
namespace rosetta::flow {

// Keeps the steps of the headlines alone.
void keep_headlines(Flow& flow);

// Removes the making of first values, such as `W ← 0.1 × normal[i]`, that other steps go on to use.
void drop_initialisers(Flow& flow);

// Makes a literal of each short formula, such as `1 − β` or `√d`, of nothing but numbers and settings.
void fold_settings(Flow& flow);

// Removes what only updates trained parameters and their optimiser's state, unless it is a headline.
void drop_updates(Flow& flow);

}  // namespace rosetta::flow
