#pragma once

#include "codegen/emit/context.h"

namespace rosetta::emit {

void emit_routine_call(FunctionContext& context, const plan::Call& call);

}  // namespace rosetta::emit
