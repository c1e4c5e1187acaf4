// Owning, checked wrappers of the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace ketwarp::detail {

// Throws an Error of the matching kind unless `status` is success. `what` names the attempt, as in
// "launching a pass". The error is cleared, so that later calls, the host's too, do not report it again.
void check_cuda(cudaError_t status, const char* what);

// For destructors, which cannot report: clears the error, and says whether the call succeeded.
bool tolerate_cuda(cudaError_t status) noexcept;

// Makes a GPU current on this thread, and restores the caller's choice afterwards.
class DeviceScope {
 public:
  explicit DeviceScope(int index);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int index_;
  int previous_ = 0;
};

// A stream that does not wait for the default stream. The destructor waits for its work.
class Stream {
 public:
  explicit Stream(int device);
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  [[nodiscard]] cudaStream_t get() const { return stream_; }
  void synchronize() const;

 private:
  void release() noexcept;

  cudaStream_t stream_ = nullptr;
};

// Page-locked host memory, which kernels on any GPU can address by the same pointer. Make it inside a
// DeviceScope, or CUDA starts a context on GPU 0 for it.
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  explicit PinnedBuffer(std::size_t bytes);
  PinnedBuffer(PinnedBuffer&& other) noexcept;
  PinnedBuffer& operator=(PinnedBuffer&& other) noexcept;
  ~PinnedBuffer();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  void release() noexcept;

  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ketwarp::detail
