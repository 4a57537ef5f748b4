#pragma once

#include "ir/program.h"

namespace rosetta {

// Rounds the real inputs to the program's precision, but widens no data.
void round_inputs(Program& program);

}  // namespace rosetta
