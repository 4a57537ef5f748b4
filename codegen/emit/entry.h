#pragma once

#include "codegen/plan/planner.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace rosetta {

// Adds the plan's steps to a module whose triple and data layout are set. Returns a function of type Entry,
// with internal linkage. It calls only the kernels and support/team.h.
llvm::Function* emit_entry(llvm::Module& module, const Planned& planned, const Target& target);

}  // namespace rosetta
