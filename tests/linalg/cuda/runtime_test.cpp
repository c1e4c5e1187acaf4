#include "linalg/runtime/cuda/runtime.hpp"

#include <vector>

#include "linalg/runtime/memory.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using detail::Buffer;
using detail::check_cuda;

TEST(CheckCuda, MapsStatusesToKinds) {
  const auto checking = [](cudaError_t status) { return [status] { check_cuda(status, "trying"); }; };
  EXPECT_NO_THROW(checking(cudaSuccess)());
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "trying: ", checking(cudaErrorMemoryAllocation)));
  EXPECT_TRUE(fails_with(ErrorKind::no_device, "rebuild", checking(cudaErrorNoKernelImageForDevice)));
  EXPECT_TRUE(fails_with(ErrorKind::device_fault, "IllegalAddress", checking(cudaErrorIllegalAddress)));
}

TEST(CudaRuntime, AFailedAllocationLeavesNoErrorBehind) {
  KETWARP_NEEDS_GPU();
  EXPECT_THROW(Buffer(Device::gpu(0), std::size_t{1} << 46), Error);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
}

TEST(CudaRuntime, AStreamFinishesItsWorkBeforeItGoes) {
  KETWARP_NEEDS_GPU();
  constexpr std::size_t kBytes = 8 << 20;
  const detail::DeviceScope scope(0);
  const Buffer buffer(Device::gpu(0), kBytes);
  const detail::PinnedBuffer pinned(kBytes);
  {
    const detail::Stream stream(0);
    check_cuda(cudaMemsetAsync(buffer.data(), 7, kBytes, stream.get()), "filling");
    check_cuda(cudaMemcpyAsync(pinned.data(), buffer.data(), kBytes, cudaMemcpyDefault, stream.get()),
               "copying");
  }
  EXPECT_EQ(static_cast<const char*>(pinned.data())[kBytes - 1], 7);
}

TEST(CudaRuntime, FreedMemoryGoesBackToTheDriver) {
  KETWARP_NEEDS_GPU();
  constexpr std::size_t kMebibyte = 1 << 20;
  const detail::DeviceScope scope(0);
  const auto driver_free = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "asking");
    return free;
  };
  trim_pool(Device::gpu(0));
  const std::size_t before = driver_free();
  std::vector<Buffer> buffers(33);
  for (Buffer& buffer : buffers) buffer = Buffer(Device::gpu(0), 32 * kMebibyte);
  buffers.back() = Buffer(Device::gpu(0), 2048 * kMebibyte);
  EXPECT_LT(driver_free() + 2900 * kMebibyte, before);
  buffers.clear();
  EXPECT_GT(driver_free() + 400 * kMebibyte, before);

  // A block of middling size is kept for the next result, until the pool is trimmed.
  const std::size_t without_spare = driver_free();
  const void* spare = Buffer(Device::gpu(0), 200 * kMebibyte).data();
  EXPECT_LT(driver_free() + 150 * kMebibyte, without_spare);
  EXPECT_EQ(Buffer(Device::gpu(0), 200 * kMebibyte).data(), spare);
  trim_pool(Device::gpu(0));
  EXPECT_GT(driver_free() + 100 * kMebibyte, before);
}

}  // namespace
}  // namespace ketwarp::test
