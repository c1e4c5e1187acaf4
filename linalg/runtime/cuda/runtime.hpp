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

// Throws ErrorKind::no_device in a process that was forked after CUDA had started.
void require_living_cuda();

// Makes a GPU current on this thread, and leaves the thread as it was afterwards. Every call of the CUDA
// runtime needs one: on a thread with no context, it would start one on GPU 0.
class DeviceScope {
 public:
  explicit DeviceScope(int index);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();
};

// For destructors: makes a call of the runtime with that GPU current, unless CUDA is gone.
template <class Call>
void tidy_up_on(int index, const Call& call) noexcept {
  try {
    const DeviceScope scope(index);
    tolerate_cuda(call());
  } catch (...) {
    return;  // What was to be freed or waited for went with it.
  }
}

// A stream that does not wait for the default stream. The destructor waits for its work.
class Stream {
 public:
  explicit Stream(int device);
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  [[nodiscard]] cudaStream_t get() const { return stream_; }
  void synchronize() const;
  // For destructors: memory must not be freed under work that an exception left queued.
  void drain() const noexcept;

 private:
  void release() noexcept;

  int device_;
  cudaStream_t stream_ = nullptr;
};

// Page-locked host memory, which kernels on any GPU can address by the same pointer. Make it inside a
// DeviceScope.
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

  int device_ = 0;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ketwarp::detail
