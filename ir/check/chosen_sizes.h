#pragma once

#include <cstdint>
#include <string>

#include "ir/check/context.h"

// How the data of the inputs give `axis a ≤ n` its size.
namespace rosetta::check {

// `name ≤ bound`, in an `axis` statement.
AxisId declare_bound(Context& cx, Scope& scope, const syntax::AxisClause& clause);

// Notes that `source`, such as a file's name, has this many elements along the axes.
void choose_size(Context& cx, const AxisOrder& axes, std::int64_t size, const std::string& source, Span span);

// Notes that a vector or a file has this many elements along the axes. Fails unless it is an input's default.
void fill_varying(Context& cx, const AxisOrder& axes, std::int64_t size, const std::string& source,
                  Span span);

// Reports each such axis that no input has. Unless the program is a library, fixes the sizes that are known.
void finish_sizes(Context& cx);

}  // namespace rosetta::check
