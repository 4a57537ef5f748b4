#pragma once

namespace rosetta {

// OMP_NUM_THREADS, or else the cores that this process may use.
[[nodiscard]] int default_threads();

// If that many threads take every usable core, binds each to its own whenever the JIT runs from now on:
// an unbound thread takes milliseconds to wake. For a tool's main(); a library leaves its host's alone.
void pin_threads_when_running();

}  // namespace rosetta
