#pragma once

#include "ir/check/context.h"

// The errors for a name that has no value to read.
namespace rosetta::check {

// Says what may have been meant: a name like it, an axis, or M's own word for it.
[[noreturn]] void refuse_unknown(Context& cx, Scope& scope, const syntax::Name& name);

[[noreturn]] void refuse_reading_collected(const syntax::Name& name, Span collected);

}  // namespace rosetta::check
