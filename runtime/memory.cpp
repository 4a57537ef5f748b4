#include "runtime/memory.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>

namespace rosetta {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

// A group is held to its ancestors' limits too. A file that is absent, or says "max", sets none.
std::int64_t least_limit(const std::filesystem::path& mount, std::filesystem::path group, const char* file) {
  std::int64_t least = kUnlimited;
  for (;; group = group.parent_path()) {
    std::int64_t limit = 0;
    if (std::ifstream(mount / group / file) >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

// Each line of /proc/self/cgroup is `id:controllers:/group`; version 2 lists no controllers.
std::int64_t cgroup_limit() {
  std::int64_t least = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    const std::filesystem::path relative = std::filesystem::path(group).relative_path();
    if (controllers.empty()) {
      least = std::min(least, least_limit("/sys/fs/cgroup", relative, "memory.max"));
    } else if (controllers == "memory") {
      least = std::min(least, least_limit("/sys/fs/cgroup/memory", relative, "memory.limit_in_bytes"));
    }
  }
  return least;
}

std::int64_t measure_limit() {
  std::int64_t least =
      std::min<std::int64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), cgroup_limit());
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < static_cast<rlim_t>(least)) {
      least = static_cast<std::int64_t>(limit.rlim_cur);
    }
  }
  return least;
}

}  // namespace

std::int64_t memory_limit() {
  static const std::int64_t limit = measure_limit();
  return limit;
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

}  // namespace rosetta
