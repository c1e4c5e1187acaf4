#include <ketwarp/device.hpp>

#include "linalg/runtime/host.hpp"
#include "linalg/runtime/memory.hpp"
#include "tests/linalg/on_each_device.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

using DeviceTest = OnEachDevice;
KETWARP_ON_EACH_DEVICE(DeviceTest);

TEST_P(DeviceTest, DescribesItself) {
  const DeviceInfo info = describe(device());
  EXPECT_EQ(info.device, device());
  EXPECT_FALSE(info.name.empty());
  EXPECT_GT(info.free_bytes, 0U);
  EXPECT_LE(info.free_bytes, info.total_bytes);
  EXPECT_GE(info.multiprocessors, 1);
  EXPECT_EQ(info.compute_capability >= 75, device().is_gpu());
  EXPECT_EQ(info.shared_memory_per_block >= 64U << 10, device().is_gpu());
}

TEST(Device, IsAValue) {
  EXPECT_EQ(Device(), Device::cpu());
  EXPECT_NE(Device::gpu(0), Device::cpu());
  EXPECT_NE(Device::gpu(0), Device::gpu(1));
  EXPECT_EQ(to_string(Device::gpu(2)), "gpu:2");
}

TEST(Device, AMissingGpuIsRefusedWithAReason) {
  for (const Device missing : {Device::gpu(-1), Device::gpu(4096)}) {
    EXPECT_TRUE(fails_with(ErrorKind::no_device, "no GPU", [&] { return describe(missing); }));
    EXPECT_TRUE(fails_with(ErrorKind::no_device, "no GPU", [&] { return available_bytes(missing); }));
    EXPECT_TRUE(fails_with(ErrorKind::no_device, "no GPU", [&] { return detail::Buffer(missing, 0); }));
  }
}

TEST(Device, TheListHasTheCpuAndAGpuOrAReason) {
  const DeviceList list = list_devices();
  EXPECT_EQ(list.usable.at(0).device, Device::cpu());
  EXPECT_GE(list.usable.size() + list.problems.size(), 2U);
}

class HostMemory : public ::testing::Test {
 protected:
  void SetUp() override {
    root.write("proc/meminfo", "MemTotal:  100 kB\nMemFree: 1 kB\nMemAvailable:  80 kB\n");
  }
  void expect(std::uint64_t total, std::uint64_t available) const {
    EXPECT_EQ(detail::read_host_memory(root.path()).total, total);
    EXPECT_EQ(detail::read_host_memory(root.path()).available, available);
  }
  ScratchFolder root;
};

TEST_F(HostMemory, IsTheMachinesOutsideAContainer) { expect(102400, 81920); }

TEST_F(HostMemory, ObeysAnAncestorsLimitAndCountsTheCacheAsFree) {
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "50000\n");
  root.write("sys/fs/cgroup/job/memory.current", "30000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 20000\ninactive_file 7000\nactive_file 3000\n");
  expect(50000, 30000);
}

TEST_F(HostMemory, ObeysAVersion1GroupThatIsMountedAsTheRoot) {
  root.write("proc/self/cgroup", "5:devices:/\n4:memory:/docker/abc\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "40000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "45000\n");
  expect(40000, 0);
}

TEST_F(HostMemory, CountsBuffersThatAreNotWrittenYet) {
  constexpr std::uint64_t kMebibyte = 1 << 20;
  root.write("proc/meminfo", "MemTotal: 1048576 kB\nMemAvailable: 524288 kB\n");
  const detail::Buffer buffer(Device::cpu(), 128 * kMebibyte);
  const std::uint64_t granted = pool_statistics(Device::cpu()).bytes_in_use;
  root.write("proc/self/status", "RssAnon:\t 2048 kB\nVmSwap:\t 1024 kB\n");
  expect(1024 * kMebibyte, (515 * kMebibyte) - granted);
  root.write("proc/self/status", "RssAnon:\t 262144 kB\n");
  expect(1024 * kMebibyte, 512 * kMebibyte);
}

TEST(CpuQuota, IsTheTightestOfAGroupAndItsAncestorsRoundedUp) {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "0::/pod/container\n");
  root.write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  EXPECT_EQ(detail::read_cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(detail::read_cpu_quota(root.path()), 3);
}

TEST(CpuQuota, IsReadFromVersion1) {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "5:cpuset:/other\n3:cpuacct,cpu:/docker/abc\n0::/\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(detail::read_cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(detail::read_cpu_quota(root.path()), 1);
}

}  // namespace
}  // namespace ketwarp::test
