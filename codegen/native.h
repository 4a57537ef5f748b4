#pragma once

#include <string>

namespace llvm {
class Target;
}

namespace rosetta {

// This machine's architecture, which is the only one that code is generated for.
[[nodiscard]] const std::string& native_triple();
[[nodiscard]] const llvm::Target& native_backend();

}  // namespace rosetta
