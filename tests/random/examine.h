#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ir/check/check.h"
#include "setup.h"

namespace rosetta::random_programs {

struct Fault {
  std::string kind;  // stays the same as a program shrinks
  std::string detail;
};

// Takes the name of each stage of an examination as it starts, since a stage may crash.
using Starting = std::function<void(const char*)>;
using Examiner = std::function<std::optional<Fault>(const Starting&)>;

// A program whose inputs have no data, before the passes. Throws a Fault if the checker refuses it. The seed
// chooses what it loads: see stored.h.
[[nodiscard]] Program checked(const std::string& source,
                              CheckOptions options = {.mode = CheckOptions::Mode::Describe},
                              std::uint64_t seed = 0);

// Compiles such a program, gives its inputs data, and checks that:
//
//   the passes leave alone the values that need no derivative
//   twins agree, and each d_X matches finite differences of `loss` (see generator/sketch.h)
//   it agrees with its plain form, which also has each varying size written in
//   the JIT agrees with the reference interpreter, and with itself on one thread, bit for bit
//   code for all its sizes, or a library after several calls, agrees with the plain form
//
// Or, with an engine for XLA, only that it agrees with the interpreter.
[[nodiscard]] std::optional<Fault> examine(const std::string& source, const Setup& setup,
                                           const Starting& starting);

// Runs an examiner, so that an exception is a Fault like any other.
[[nodiscard]] std::optional<Fault> examine_here(const Examiner& examiner);
// The same in a child process, so that a crash or a hang is one too.
[[nodiscard]] std::optional<Fault> examine_apart(const Examiner& examiner);

}  // namespace rosetta::random_programs
