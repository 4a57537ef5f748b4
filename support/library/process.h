// What a library finds out about the process that loads it.
#pragma once

namespace rosetta::library {

// Whether the processor and the operating system offer every instruction that the program may use.
[[nodiscard]] bool processor_is_fit();

// A forked child inherits libgomp's record of its parent's threads, and would wait for them for ever.
[[nodiscard]] bool is_forked_child();

}  // namespace rosetta::library
