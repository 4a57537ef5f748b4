#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ir/edit/loop.h"
#include "ir/record.h"

// The graph's counted loops, as the `if` and `until` that they came from.
namespace rosetta::math::adjoint {

// The axis of a block, which has one coordinate. Only a draw in the block needs it.
inline constexpr std::string_view kBlockAxis = "once";

[[nodiscard]] bool is_block(const Graph& graph, const edit::Loop& loop);
// Whether just one of two blocks runs, as after `if` and `else`.
[[nodiscard]] bool are_opposite(const Graph& graph, const edit::Loop& a, const edit::Loop& b);
// What must be true for a block to run.
[[nodiscard]] NodeId condition_of(const Graph& graph, const edit::Loop& block);
// What `until` tests; no valid id if the loop knows its count beforehand.
[[nodiscard]] NodeId stop_of(const Graph& graph, const edit::Loop& loop);

// Lets a block read what its slots start with, and gives all the copies of a loop one count.
//
//   S ← 0 ⋄ if ~c { S ← S + A } ⋄ if c { S ← S + B }    becomes    S ← 0 ⋄ if ~c { S ← A } ⋄ if c { S ← B }
void tidy_counted_loops(Program& program);

// Gives the axes that have these names the sizes that loops count, so that they need no padding.
void remove_padding(Program& program, const record::Record& record,
                    const std::map<std::string, SizeId>& sizes);

}  // namespace rosetta::math::adjoint
