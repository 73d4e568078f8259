#include "base/cpus.hpp"

#include <sched.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/text.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

/// Version 2 has `max 100000` or `150000 100000` in one file. Version 1 has two, and -1 for no quota.
unsigned quota_in(const fs::path& group, bool version_2) {
  double time = 0;
  double period = 0;
  if (version_2) {
    std::ifstream(group / "cpu.max") >> time >> period;
  } else if (std::ifstream(group / "cpu.cfs_quota_us") >> time && time > 0) {
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? static_cast<unsigned>(std::min(std::ceil(time / period), 1e6)) : UINT_MAX;
}

}  // namespace

unsigned bound_cpus() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(CPU_COUNT(&cpus));
}

CpuQuota cpu_quota(const std::string& root) {
  CpuQuota least;
  std::ifstream memberships(root + "/proc/self/cgroup");
  // Each line is `number:controllers:/path`, without controllers in version 2.
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && std::ranges::count(split(controllers, ','), "cpu") == 0) continue;
    // A container may see only its own cgroup, at the top, while the path is the host's.
    const fs::path top = root + "/sys/fs/cgroup/" + (version_2 ? "" : "cpu");
    for (fs::path below = fs::path(path).relative_path();; below = below.parent_path()) {
      if (const unsigned cpus = quota_in(top / below, version_2); cpus < least.cpus) least = {cpus, top / below};
      if (below.empty()) break;
    }
  }
  return least;
}

}  // namespace statsreduce
