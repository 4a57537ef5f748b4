#pragma once

#include <string>

#include "ir/check/context.h"

// An axis that a function declares is the call's own, unless the ledger had it where the function was
// defined:
//
//   rising x ← ×/[k] (x ∘.+ ⍳[k=3])    has its own k, even if x has the caller's
namespace rosetta::check {

// The own axis, of this call or one around it, that an unprimed name stands for. No valid id if it is the
// program's.
[[nodiscard]] AxisId own_axis(const Context& cx, const Scope& scope, const std::string& name);

// These come just before the name is looked up to be given a size. They make a new own axis of it, if need
// be.
void claim_axis(Context& cx, Scope& scope, const std::string& name);
// For a place that leaves a sized axis as it is, such as `X : [k] ← 1 2 3`.
void claim_if_unsized(Context& cx, Scope& scope, const std::string& name);
// For `for a ≤ n`, whose axis is always a call's own. An earlier loop's axis of that name ends.
void claim_for_counting(Context& cx, Scope& scope, const std::string& name);
// Whether claiming the name would hide an axis that has a size.
[[nodiscard]] bool would_hide(Context& cx, const Scope& scope, const std::string& name);

// Ends the own axes of a call, whose scope has left Context::calls. The caller declares those that the result
// has, and the result is renamed to the caller's axes.
[[nodiscard]] Operand hand_over_axes(Context& cx, const Scope& callee, const Operand& result);
// The same for a call that failed. Later statements say nothing about axes that it might have given.
void abandon_axes(Context& cx, const Scope& callee);

}  // namespace rosetta::check
