#pragma once

#include "faces/flow/flow.h"

namespace rosetta::flow {

// The flow that a figure draws: the model, and not its training. A function that is called more than once, or
// that is long, is closed at each call and has a definition. Further calls and loops are closed, the
// innermost first, until about `limit` steps and names are left. The flow points into the record.
[[nodiscard]] Flow model(const record::Record& record, const View& view, std::size_t limit);

}  // namespace rosetta::flow
