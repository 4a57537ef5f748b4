#pragma once

#include <string>
#include <vector>

#include "ir/program.h"

namespace rosetta::testing {

using Values = std::vector<double>;

// The checked program, with seeded numbers between 0.3 and 1.3 for its real inputs. Throws its diagnostics.
[[nodiscard]] Program checked(const std::string& source);

// The same after the passes. Its inputs have no data unless `with_data` is set, so they may be large.
[[nodiscard]] Program lowered(const std::string& source, bool with_data = false);

// Each output's elements, from the reference interpreter.
[[nodiscard]] std::vector<Values> outputs_of(const Program& program);

// The elements of the one result of that source, after the passes.
[[nodiscard]] Values result_of(const std::string& source);

// The lowered program's nodes whose operation is printed starting with this word, such as "contract".
[[nodiscard]] std::vector<NodeId> nodes_named(const Program& program, const std::string& word);

// How many of them lie inside a loop.
[[nodiscard]] int count_in_loops(const Program& program, const std::string& word);

// The elements of all the stacks that the program's loops collect.
[[nodiscard]] std::int64_t stacked_elements(const Program& program);

}  // namespace rosetta::testing
