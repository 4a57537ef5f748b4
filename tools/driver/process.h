#pragma once

#include <functional>
#include <span>

#include "base/error.h"
#include "base/source.h"

// What every tool's main() needs.
namespace rosetta::driver {

inline constexpr int kSuccess = 0;
inline constexpr int kProgramFault = 1;  // or a fault in its data
inline constexpr int kWrongCommandLine = 2;
inline constexpr int kCompilerBug = 70;  // EX_SOFTWARE

inline constexpr int kMaxThreads = 1024;  // that --threads accepts
inline constexpr int kWidthWithoutTerminal = 100;

// Returns what `work` returns, or throws what it throws. The parser and the checker recurse on nesting, and
// the usual 8 MiB of stack may not reach the language's limit. Signals are delivered to `work`.
int with_large_stack(const std::function<int()>& work);

// Writes to standard error, in colour on a terminal.
void report(std::span<const Diagnostic> diagnostics, const Sources& sources);

// Returns the exit status that `work` returns. If it throws, reports that and returns kProgramFault or
// kCompilerBug.
int reporting_faults(const Sources& sources, const std::function<int()>& work);

}  // namespace rosetta::driver
