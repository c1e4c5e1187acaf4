#include "linalg/runtime/cuda/runtime.hpp"

#include <cuda.h>

#include <atomic>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/runtime/cuda/library.hpp"
#include "linalg/runtime/gpu.hpp"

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

const CudaLibrary& driver() {
  static const auto* const library = new CudaLibrary("cuda", 1);
  return *library;
}

// The runtime numbers its errors as the driver does.
void check_driver(CUresult status, const char* what) { check_cuda(static_cast<cudaError_t>(status), what); }

// The one that the runtime uses too. Held for as long as the process lasts.
CUcontext primary_context(int index) {
  static auto* const contexts = new std::vector<std::atomic<CUcontext>>(gpu_count());
  std::atomic<CUcontext>& known = (*contexts)[index];
  CUcontext context = known;
  if (context != nullptr) return context;
  CUdevice device = 0;
  check_driver(KETWARP_SYMBOL(driver(), cuDeviceGet)(&device, index), "finding the GPU");
  check_driver(KETWARP_SYMBOL(driver(), cuDevicePrimaryCtxRetain)(&context, device),
               "starting CUDA on the GPU");
  known = context;
  return context;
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

// By the driver's stack of contexts, since going back with cudaSetDevice(0) would start a context there.
DeviceScope::DeviceScope(int index) {
  require_gpu(index);
  check_driver(KETWARP_SYMBOL(driver(), cuCtxPushCurrent)(primary_context(index)), "selecting the GPU");
}

// NOLINTNEXTLINE(bugprone-exception-escape): a driver that can push can pop.
DeviceScope::~DeviceScope() {
  CUcontext ours = nullptr;
  KETWARP_SYMBOL(driver(), cuCtxPopCurrent)(&ours);
}

Stream::Stream(int device) : device_(device) {
  const DeviceScope scope(device);
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

Stream::Stream(Stream&& other) noexcept
    : device_(other.device_), stream_(std::exchange(other.stream_, nullptr)) {}

Stream& Stream::operator=(Stream&& other) noexcept {
  if (this != &other) {
    release();
    device_ = other.device_;
    stream_ = std::exchange(other.stream_, nullptr);
  }
  return *this;
}

Stream::~Stream() { release(); }

void Stream::synchronize() const {
  const DeviceScope scope(device_);
  check_cuda(cudaStreamSynchronize(stream_), "waiting for the GPU");
}

void Stream::drain() const noexcept {
  tidy_up_on(device_, [this] { return cudaStreamSynchronize(stream_); });
}

void Stream::release() noexcept {
  if (stream_ == nullptr) return;
  drain();
  tidy_up_on(device_, [this] { return cudaStreamDestroy(stream_); });
}

PinnedBuffer::PinnedBuffer(std::size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  check_cuda(cudaGetDevice(&device_), "asking for the current GPU");
  check_cuda(cudaHostAlloc(&data_, bytes, cudaHostAllocMapped | cudaHostAllocPortable),
             "allocating pinned host memory");
}

PinnedBuffer::PinnedBuffer(PinnedBuffer&& other) noexcept
    : device_(other.device_),
      data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)) {}

PinnedBuffer& PinnedBuffer::operator=(PinnedBuffer&& other) noexcept {
  if (this != &other) {
    release();
    device_ = other.device_;
    data_ = std::exchange(other.data_, nullptr);
    size_ = std::exchange(other.size_, 0);
  }
  return *this;
}

PinnedBuffer::~PinnedBuffer() { release(); }

void PinnedBuffer::release() noexcept {
  if (data_ != nullptr) tidy_up_on(device_, [this] { return cudaFreeHost(data_); });
}

}  // namespace ketwarp::detail
