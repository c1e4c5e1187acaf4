#include <algorithm>

#include "linalg/runtime/cuda/runtime.hpp"
#include "linalg/runtime/gpu.hpp"
#include "linalg/runtime/gpu_sharing.hpp"

namespace ketwarp::detail {

GpuIdentity gpu_identity(int index) {
  require_gpu(index);
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, index), "reading a GPU's properties");
  GpuIdentity identity{};
  std::ranges::copy(properties.uuid.bytes, identity.begin());
  return identity;
}

std::shared_ptr<void> allocate_pinned(int index, std::size_t bytes) {
  const DeviceScope scope(index);
  const auto buffer = std::make_shared<PinnedBuffer>(bytes);
  return {buffer, buffer->data()};
}

void with_current_gpu(int index, const std::function<void()>& work) {
  const DeviceScope scope(index);
  work();
}

}  // namespace ketwarp::detail
