#pragma once

#include <functional>

#include "runtime/load.h"

namespace rosetta {

// Works as one Loader does, but its arrays have only a type and a shape, and no bytes. Of a binary file it
// reads just the header. A table states no shape, so it is read through.
[[nodiscard]] std::function<Loaded(const LoadRequest&)> header_loader();

}  // namespace rosetta
