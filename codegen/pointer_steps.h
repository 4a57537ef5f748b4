// Makes an innermost loop step its pointers, rather than work them out from its counter.
//
//   for i: load(base + i × 256)    becomes    p = base; for i: load(p); p += 256
//
// That is all that kernels need of LLVM's strength reduction, which takes a fifth of the time to compile
// them.
#pragma once

namespace llvm {
class Function;
}

namespace rosetta {

// What does not change in a loop must have been hoisted out of it.
void step_pointers(llvm::Function& function);

}  // namespace rosetta
