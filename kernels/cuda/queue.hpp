#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>
#include <vector>

#include <ketwarp/device.hpp>

#include "linalg/runtime/cuda/runtime.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {

// A GPU and the stream on which one back end queues all its work.
class Queue {
 public:
  explicit Queue(int index) : device_(Device::gpu(index)), stream_(index) {}

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] DeviceScope make_current() const {
    require_living_cuda();
    // A launch reports through the thread's last error, where the host may have left one of its own.
    static_cast<void>(cudaGetLastError());
    return DeviceScope(device_.index());
  }
  void synchronize() const { stream_.synchronize(); }
  void drain() const noexcept { stream_.drain(); }

  template <class T>
  [[nodiscard]] Buffer allocate(std::size_t count) const {
    return {device_, count * sizeof(T)};
  }

  template <class T>
  [[nodiscard]] Buffer upload(std::span<const T> values) const {
    Buffer buffer = allocate<T>(values.size());
    copy(buffer.data(), values.data(), values.size_bytes());
    return buffer;
  }

  template <class T>
  void download(const Buffer& buffer, std::span<T> values) const {
    copy(values.data(), buffer.data(), values.size_bytes());
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    const DeviceScope scope = make_current();
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying to or from the GPU");
    synchronize();
  }

 private:
  Device device_;
  Stream stream_;
};

template <class T, class Memory>
T* data_of(const Memory& memory) {
  return static_cast<T*>(memory.data());
}

}  // namespace ketwarp::detail
