#include "linalg/cuda/runtime.hpp"

#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/gpu.hpp"

namespace ketwarp::detail {
namespace {

ErrorKind kind_of(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation: return ErrorKind::out_of_memory;
    case cudaErrorNoDevice:
    case cudaErrorInvalidDevice:
    case cudaErrorDevicesUnavailable:
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorSystemNotReady:
    case cudaErrorStubLibrary:
    case cudaErrorInitializationError:
    case cudaErrorCudartUnloading:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion: return ErrorKind::no_device;
    default: return ErrorKind::device_fault;
  }
}

}  // namespace

void check_cuda(cudaError_t status, const char* what) {
  if (tolerate_cuda(status)) return;
  const char* remedy =
      status == cudaErrorNoKernelImageForDevice ? "; rebuild ketwarp for this GPU's architecture" : "";
  throw Error(kind_of(status), fmt::format("{}: {} ({}){}", what, cudaGetErrorString(status),
                                           cudaGetErrorName(status), remedy));
}

bool tolerate_cuda(cudaError_t status) noexcept {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

DeviceScope::DeviceScope(int index) : index_(index) {
  require_gpu(index);
  check_cuda(cudaGetDevice(&previous_), "asking for the current GPU");
  // Even if the index is the same: this is what binds a context to a new thread.
  check_cuda(cudaSetDevice(index), "selecting the GPU");
}

DeviceScope::~DeviceScope() {
  if (previous_ != index_) tolerate_cuda(cudaSetDevice(previous_));
}

Stream::Stream(int device) {
  const DeviceScope scope(device);
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

Stream::Stream(Stream&& other) noexcept : stream_(std::exchange(other.stream_, nullptr)) {}

Stream& Stream::operator=(Stream&& other) noexcept {
  if (this != &other) {
    release();
    stream_ = std::exchange(other.stream_, nullptr);
  }
  return *this;
}

Stream::~Stream() { release(); }

void Stream::synchronize() const { check_cuda(cudaStreamSynchronize(stream_), "waiting for the GPU"); }

void Stream::release() noexcept {
  if (stream_ == nullptr) return;
  tolerate_cuda(cudaStreamSynchronize(stream_));
  tolerate_cuda(cudaStreamDestroy(stream_));
}

PinnedBuffer::PinnedBuffer(std::size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  check_cuda(cudaHostAlloc(&data_, bytes, cudaHostAllocMapped | cudaHostAllocPortable),
             "allocating pinned host memory");
}

PinnedBuffer::PinnedBuffer(PinnedBuffer&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

PinnedBuffer& PinnedBuffer::operator=(PinnedBuffer&& other) noexcept {
  if (this != &other) {
    release();
    data_ = std::exchange(other.data_, nullptr);
    size_ = std::exchange(other.size_, 0);
  }
  return *this;
}

PinnedBuffer::~PinnedBuffer() { release(); }

void PinnedBuffer::release() noexcept {
  if (data_ != nullptr) tolerate_cuda(cudaFreeHost(data_));
}

}  // namespace ketwarp::detail
