#pragma once

#include <cstdint>
#include <string>

namespace rosetta {

// The bytes that this process may use: the least of the machine's memory and its cgroup and resource limits.
[[nodiscard]] std::int64_t memory_limit();

// "512 B", "1.5 GiB". Takes a real, since a size that is too large to have may also be too large to count.
[[nodiscard]] std::string format_bytes(double bytes);

}  // namespace rosetta
