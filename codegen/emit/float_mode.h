#pragma once

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace rosetta {

// Makes this thread round to nearest, keep subnormals and trap on nothing, whatever its host has set.
// Returns the old mode. LLVM moves arithmetic across these two freely, so the work between them must be a
// call of a function that is not inlined, or else depend on loads and end in stores.
llvm::Value* emit_default_float_mode(llvm::IRBuilderBase& builder);
void emit_restore_float_mode(llvm::IRBuilderBase& builder, llvm::Value* old_mode);

}  // namespace rosetta
