#pragma once

#include <functional>
#include <optional>
#include <string>

#include "setup.h"

namespace rosetta::random_programs {

struct Fault {
  std::string kind;  // stays the same as a program shrinks
  std::string detail;
};

// Compiles a program whose inputs have no data, gives them some, and checks that:
//
//   the passes leave alone the values that need no derivative
//   twins agree, and each d_X matches finite differences of `loss` (see generator/sketch.h)
//   the JIT agrees with the reference interpreter, and with itself on one thread, bit for bit
//
// It calls `starting` with each stage's name, since a stage may crash.
[[nodiscard]] std::optional<Fault> examine(const std::string& source, const Setup& setup,
                                           const std::function<void(const char*)>& starting);

// The same in a child process, so that a crash or a hang is a Fault like any other.
[[nodiscard]] std::optional<Fault> examine_apart(const std::string& source, const Setup& setup);

}  // namespace rosetta::random_programs
