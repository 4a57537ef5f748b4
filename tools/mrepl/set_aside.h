#pragma once

#include <functional>
#include <span>
#include <string>

#include "ir/check/session.h"

// A program cannot resize an axis, so the part of a saved session that came before gives the axis, and the
// values that had it, other names:
//
//   for it = 2 { H[it] ← it }            for it_1 = 2 { H_1[it_1] ← it_1 }
//   f x ← +/[it] x             becomes   f x ← +/[it_1] x
//                                        f x ← +/[it] x
namespace rosetta::repl {

// Gives an unused name that is like the one given.
using FreshName = std::function<std::string(const std::string&)>;

// `axes` are all that the session has had.
[[nodiscard]] std::string set_aside(const std::string& program, const Session::Resizing& resizing,
                                    std::span<const Axis> axes, const FreshName& fresh);

}  // namespace rosetta::repl
