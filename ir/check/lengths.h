#pragma once

#include <cstdint>
#include <string>

#include "ir/check/context.h"

// Axes whose sizes are found at run time. One that the caller chooses varies in the graph too. One that a
// loop counts may differ from iteration to iteration, so there it is padded, as ir/edit/padding.h describes.
// For an axis of fixed size, these functions give the plain nodes.
namespace rosetta::check {

// A whole scalar.
[[nodiscard]] NodeId length(Context& cx, SizeId size);
[[nodiscard]] NodeId length(Context& cx, AxisId axis);

[[nodiscard]] NodeId coordinate(Context& cx, AxisId axis);
// The number of each element when the axes are stored in this order.
[[nodiscard]] NodeId storage_place(Context& cx, const AxisOrder& order);
// x at the coordinate of `axis` that is nearest to each index.
[[nodiscard]] NodeId nearest(Context& cx, NodeId x, AxisId axis, NodeId index);
[[nodiscard]] NodeId clamped(Context& cx, NodeId index, AxisId axis);

// x with `fill` in place of its padding along these axes.
[[nodiscard]] NodeId without_padding(Context& cx, NodeId x, const AxisSet& axes, NodeId fill);
// x with its padding along these axes made anew.
[[nodiscard]] NodeId with_padding(Context& cx, NodeId x, const AxisSet& axes);
// For the program's edge, which sees no padding. Its axes are no longer the ledger's.
[[nodiscard]] Tensor cropped(Context& cx, Tensor x);

// Refuses a call, or stops the run, where one size exceeds another.
void check_at_run_time(Context& cx, SizeId lesser, SizeId greater, Diagnostic fault);
// Stops the run unless every element is true.
void assert_that(Context& cx, NodeId condition, Diagnostic fault);

// The value, inside the innermost run-time `if` block if there is one, so that no work on it is done unless
// that block is chosen. What is known at compile time stays so.
[[nodiscard]] Value entered(Context& cx, const Value& value);
// The same for a node that is about to be checked for a fault, known or not.
[[nodiscard]] NodeId guarded(Context& cx, NodeId node);

// Ends the axis that a loop has counted, and all whose sizes follow from it. Their lengths stay known, since
// a phrase or a loop that is under way may hold a value that has them.
void end_names(Context& cx, SizeId count);
// The same as the region that the loops stand in ends, and their lengths with it.
void end_axes(Context& cx, std::span<const SizeId> counts);
// Whether its size follows from a loop that stands directly in the region.
[[nodiscard]] bool ends_with(const Context& cx, AxisId axis, const Region& region);
// One of the value's real axes that has ended, or no valid id.
[[nodiscard]] AxisId ended_axis(const Context& cx, const Value& value);

}  // namespace rosetta::check
