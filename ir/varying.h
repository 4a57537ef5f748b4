#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ir/program.h"

// A program whose caller chooses some of its sizes.
namespace rosetta {

using GivenSizes = std::map<SizeId, std::int64_t>;

// The varying axes of the arguments, in the order in which those first have them.
[[nodiscard]] AxisOrder callers_axes(const Program& program);

// Every size of a call, by its id.
[[nodiscard]] std::vector<std::int64_t> sizes_of_call(const Program& program, const GivenSizes& given);

// The first check that a call with these sizes would fail, or null. An argument that has no data is taken to
// be passed.
[[nodiscard]] const SizeCheck* failed_check(const Program& program, const std::vector<std::int64_t>& sizes);

// Makes the program mean what it would with Program::chosen written in. Throws an Error if those sizes are
// refused.
void fix_chosen_sizes(Program& program);

}  // namespace rosetta
