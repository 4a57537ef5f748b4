#pragma once

#include <string>
#include <vector>

#include "ir/record.h"

namespace rosetta {

// The record that the faces show. `original` is the program before its adjoint equations were added, if any
// were.
//
// - The statements that `only` names are the headlines. Unless it names an adjoint, all the adjoints are too.
// - An adjoint that comes in as an input has no value. Its default is only there to let the program run.
//
// Throws an Error for a name that no statement assigns, or a function that is never called.
[[nodiscard]] record::Record subject(record::Record record, const record::Record& original,
                                     std::vector<std::string> only);

}  // namespace rosetta
