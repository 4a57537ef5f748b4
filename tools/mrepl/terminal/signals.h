#pragma once

#include "ir/host.h"

// Signals may reach any thread, so the handlers only set flags and wake whoever waits for a key.
namespace rosetta::repl {

// From now on Ctrl-C interrupts a statement, and does not end the process.
void catch_signals();

// Whether this signal (SIGINT, SIGWINCH or SIGCONT) has arrived since it was last taken.
[[nodiscard]] bool take_signal(int signal);

// Blocks until standard input can be read (true), or a signal arrives (false).
[[nodiscard]] bool wait_for_input();

// Ctrl-C stops this host's run from now on, or nothing if it is null. So does one that has not been taken
// yet.
void aim_interrupts(Host* host);

}  // namespace rosetta::repl
