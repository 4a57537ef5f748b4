#include "runtime/cgroup.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace rosetta {
namespace {

namespace fs = std::filesystem;

void lower(std::optional<std::int64_t>& least, std::int64_t limit) {
  least = std::min(least.value_or(limit), limit);
}

// A file that is absent, or says "max" or -1, sets no limit.
void read_group(const fs::path& folder, CgroupLimits& limits) {
  std::int64_t bytes = 0;
  if (std::ifstream(folder / "memory.max") >> bytes ||
      std::ifstream(folder / "memory.limit_in_bytes") >> bytes) {
    lower(limits.bytes, bytes);
  }
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) lower(limits.cores, (quota + period - 1) / period);
}

void read_with_ancestors(const fs::path& mount, fs::path group, CgroupLimits& limits) {
  for (;; group = group.parent_path()) {
    read_group(mount / group, limits);
    if (group.empty()) return;
  }
}

}  // namespace

// Each line of /proc/self/cgroup is `id:controllers:/group`; version 2 lists no controllers.
CgroupLimits cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  const fs::path mounts = root / "sys/fs/cgroup";
  std::ifstream lines(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    const fs::path relative = fs::path(group).relative_path();
    if (controllers.empty()) read_with_ancestors(mounts, relative, limits);
    std::istringstream names(controllers);
    for (std::string name; std::getline(names, name, ',');) {
      if (name == "memory" || name == "cpu") read_with_ancestors(mounts / name, relative, limits);
    }
  }
  return limits;
}

}  // namespace rosetta
