#include "support/machine.hpp"

#include <gtest/gtest.h>

#include <map>

#include "tests/harness/files.hpp"

namespace craton {
namespace {

ContainerLimits limits_from(const std::map<std::string, std::string>& files, const std::string& memberships) {
  const harness::TempDir root;
  harness::write_file(root / "proc/self/cgroup", memberships);
  for (const auto& [name, text] : files) harness::write_file(root / ("sys/fs/cgroup/" + name), text + "\n");
  return read_container_limits(root.path());
}

TEST(ContainerLimits, AreTheTightestOnTheWayUp) {
  const ContainerLimits limits = limits_from({{"a/cpu.max", "150000 100000"},
                                              {"a/b/cpu.max", "400000 100000"},
                                              {"a/b/c/cpu.max", "max 100000"},
                                              {"other/cpu.max", "1000 100000"},
                                              {"a/memory.max", "max"},
                                              {"a/b/c/memory.max", "4096"}},
                                             "0::/a/b/c\n");
  EXPECT_EQ(limits.processors, 2U);
  EXPECT_EQ(limits.memory, 4096U);
}

TEST(ContainerLimits, ComeFromTheTopWhereTheGroupsFolderIsHidden) {
  const ContainerLimits limits = limits_from({{"cpu/cpu.cfs_quota_us", "300000"},
                                              {"cpu/cpu.cfs_period_us", "100000"},
                                              {"memory/memory.limit_in_bytes", "8192"}},
                                             "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n3:memory:/docker/1f\n");
  EXPECT_EQ(limits.processors, 3U);
  EXPECT_EQ(limits.memory, 8192U);
}

TEST(ContainerLimits, MayBeAbsent) {
  const ContainerLimits limits =
      limits_from({{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}, "1:cpu:/\nrubbish");
  EXPECT_FALSE(limits.processors || limits.memory);
}

}  // namespace
}  // namespace craton
