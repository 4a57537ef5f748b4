#pragma once

#include <functional>

#include "generator/sketch.h"

namespace rosetta::generator {

// Removes outputs and statements, turns values into inputs and makes axes shorter, for as long as
// `still_fails` holds. Most of the candidates that it is asked about are ill-typed.
[[nodiscard]] Sketch shrink(Sketch sketch, const std::function<bool(const Sketch&)>& still_fails);

}  // namespace rosetta::generator
