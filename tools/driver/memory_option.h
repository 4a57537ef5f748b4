#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// `--memory=SIZE`, for each tool that runs programs.
namespace rosetta::driver {

inline constexpr const char* kMemoryHelp = "Fit the arrays in so much, by recomputing for derivatives";
inline constexpr const char* kMemoryUsage = "--memory takes a size, such as 512M or 1.5G";

// A positive size such as "4096", "512M", "1.5GB" or "2 GiB". Each unit is 1,024 of the one before.
[[nodiscard]] std::optional<std::int64_t> read_bytes(std::string_view text);

}  // namespace rosetta::driver
