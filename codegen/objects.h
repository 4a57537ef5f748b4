#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/compilation.h"

namespace rosetta {

// The machine code of a plan, as object files that are compiled side by side. How it is divided depends on
// the plan alone. `add_to_entry` may add more to the module that defines kEntryName.
[[nodiscard]] std::vector<std::string> compile_objects(
    const Planned& planned, const Target& target,
    const std::function<void(llvm::Module&)>& add_to_entry = {});

}  // namespace rosetta
