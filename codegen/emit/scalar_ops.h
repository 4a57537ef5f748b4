#pragma once

#include <span>

#include "codegen/target.h"
#include "ir/scalar_op.h"

namespace llvm {
class IRBuilderBase;
class Type;
class Value;
}  // namespace llvm

namespace rosetta {

// These emit inline code with no fast-math flags, for scalars and for vectors of any power-of-two length;
// without AVX-512, of any length. A lane gets the same bits at every length. They may add basic blocks, and
// leave the builder at the end of the last.

// An operation that gives a real, on operands that all have one float or double type: any but Where, ToReal,
// the comparisons, the logic and the draws. The elementary functions are within 4 ulp.
llvm::Value* emit_real_op(llvm::IRBuilderBase& builder, const Target& target, ScalarOp op,
                          std::span<llvm::Value* const> operands);

// Mix, Uniform or Normal, on two i64 operands of one length. `real` is float or double.
llvm::Value* emit_draw(llvm::IRBuilderBase& builder, const Target& target, ScalarOp op, llvm::Value* key,
                       llvm::Value* counter, llvm::Type* real);

}  // namespace rosetta
