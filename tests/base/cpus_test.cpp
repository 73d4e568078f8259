#include "base/cpus.hpp"

#include "support/checks.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

TEST(CpuQuota, IsTheLeastOnTheWayUpInVersion2) {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/pods/one/job\n");
  root.write("sys/fs/cgroup/pods/one/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root.path()).cpus, UINT_MAX);
  root.write("sys/fs/cgroup/pods/cpu.max", "800000 100000\n");
  root.write("sys/fs/cgroup/pods/one/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpu_quota(root.path()).cpus, 3);
  EXPECT_TRUE(cpu_quota(root.path()).group.ends_with("pods/one"));
}

TEST(CpuQuota, IsFoundInAContainerThatSeesOnlyItsOwnGroupInVersion1) {
  const TempFolder root;
  root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(root.path()).cpus, UINT_MAX);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_quota(root.path()).cpus, 1);
}

}  // namespace
}  // namespace statsreduce::test
