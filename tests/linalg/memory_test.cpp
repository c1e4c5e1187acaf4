#include "linalg/runtime/memory.hpp"

#include <algorithm>
#include <thread>

#include "tests/linalg/on_each_device.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using detail::Buffer;
using detail::format_bytes;

using BufferTest = OnEachDevice;
KETWARP_ON_EACH_DEVICE(BufferTest);

TEST_P(BufferTest, IsAlignedAtEverySize) {
  for (const std::size_t bytes : {1, 100, 5 << 20, 65 << 20}) {
    const Buffer buffer(device(), bytes);
    ASSERT_NE(buffer.data(), nullptr);
    EXPECT_EQ(buffer.size(), bytes);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64, 0U) << bytes;
  }
  EXPECT_EQ(Buffer(device(), 0).data(), nullptr);
}

TEST_P(BufferTest, MovingFreesExactlyOnce) {
  const std::uint64_t before = pool_statistics(device()).bytes_in_use;
  {
    Buffer first(device(), 1000);
    Buffer second(device(), 24);
    second = std::move(first);
    const Buffer third(std::move(second));
    EXPECT_EQ(pool_statistics(device()).bytes_in_use, before + 1000);
  }
  EXPECT_EQ(pool_statistics(device()).bytes_in_use, before);
}

TEST_P(BufferTest, ExhaustionGivesTheNumbersAndLeavesTheDeviceUsable) {
  const PoolStatistics before = pool_statistics(device());
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "cannot allocate 64 TiB: the",
                         [] { return Buffer(device(), std::size_t{1} << 46); }));
  EXPECT_EQ(pool_statistics(device()).peak_bytes, before.peak_bytes);
  EXPECT_NE(Buffer(device(), 1 << 20).data(), nullptr);
}

TEST_P(BufferTest, TemporariesOnManyThreadsLeaveThePeakFlat) {
  constexpr std::uint64_t kThreads = 4;
  constexpr std::uint64_t kRounds = 500;
  constexpr std::uint64_t kBytes = 4096;
  const PoolStatistics before = pool_statistics(device());
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([on = device()] {
      for (std::uint64_t round = 0; round < kRounds; ++round) const Buffer temporary(on, kBytes);
    });
  }
  threads.clear();
  const PoolStatistics after = pool_statistics(device());
  EXPECT_EQ(after.allocations, before.allocations + kThreads * kRounds);
  EXPECT_EQ(after.bytes_in_use, before.bytes_in_use);
  EXPECT_LE(after.peak_bytes, std::max(before.peak_bytes, before.bytes_in_use + kThreads * kBytes));
}

// Made before anything of ketwarp or CUDA, so destroyed after them. A crash then fails the test program.
std::vector<Buffer> kept_until_exit;

TEST_P(BufferTest, MayOutliveMain) { EXPECT_NE(kept_until_exit.emplace_back(device(), 256).data(), nullptr); }

TEST(FormatBytes, UsesBinaryUnitsAndFewDigits) {
  EXPECT_EQ(format_bytes(0), "0 B");
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(1536), "1.5 KiB");
  EXPECT_EQ(format_bytes(0x1p20 - 1), "1 MiB");
  EXPECT_EQ(format_bytes(78.64 * 0x1p30), "78.6 GiB");
  EXPECT_EQ(format_bytes(0x1p37), "128 GiB");
  EXPECT_EQ(format_bytes(0x1p104), "2.03e+31 B");
}

}  // namespace
}  // namespace ketwarp::test
