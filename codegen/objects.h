#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codegen/compilation.h"

namespace rosetta {

// The machine code of some plans, as object files that are compiled side by side. How it is divided depends
// on the plans alone. `add_to_entry` may add more to the module that defines their entries.
[[nodiscard]] std::vector<std::string> compile_objects(
    std::span<const Planned* const> plans, const Target& target,
    const std::function<void(llvm::Module&)>& add_to_entry = {});

}  // namespace rosetta
