#pragma once

#include <algorithm>
#include <climits>
#include <string>

namespace statsreduce {

/// The CPUs that this process is bound to. `hardware_concurrency` would ignore a launcher's binding.
unsigned bound_cpus();

/// How many CPUs' worth of time a cgroup grants, as a container's limit does. It is rounded up.
struct CpuQuota {
  unsigned cpus = UINT_MAX;
  std::string group;  ///< The folder of the cgroup that sets it.
};

/// The least quota of this process's cgroups, of either version, and of those above them. `root` stands for `/`.
CpuQuota cpu_quota(const std::string& root = "");

inline unsigned available_cpus() { return std::min(bound_cpus(), cpu_quota().cpus); }

}  // namespace statsreduce
