#include "linalg/runtime/cuda/context.hpp"

#include <map>
#include <string>

#include <ketwarp/error.hpp>

#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {
namespace {

// A larger workspace goes back to the pool after its operation.
constexpr std::size_t kLargestKeptWorkspace = std::size_t{64} << 20;

}  // namespace

const CudaLibrary& cublas_library() {
  static const auto* const library = new CudaLibrary("cublas", CUBLAS_VER_MAJOR);
  return *library;
}

void check_cublas(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorKind::out_of_memory : ErrorKind::device_fault,
              std::string(what) + ": cuBLAS reports " +
                  KETWARP_SYMBOL(cublas_library(), cublasGetStatusName)(status));
}

struct GpuContext::Resources {
  explicit Resources(int index) : device(Device::gpu(index)), stream(index) {}

  std::recursive_mutex mutex;
  int holders = 0;
  Device device;
  Stream stream;
  cublasHandle_t cublas = nullptr;
  Buffer workspace;
  PinnedBuffer pinned;
  std::shared_ptr<void> solver;
  std::shared_ptr<void> fft_plans;
};

// Never destroyed: at exit, the libraries may have shut down before us.
GpuContext::Resources& GpuContext::resources_of(int index) {
  struct Registry {
    std::mutex mutex;
    std::map<int, Resources> resources;
  };
  static auto* const registry = new Registry;
  const std::scoped_lock lock(registry->mutex);
  return registry->resources.try_emplace(index, index).first->second;
}

GpuContext::GpuContext(int index) : scope_(index), resources_(resources_of(index)), lock_(resources_.mutex) {
  ++resources_.holders;
}

GpuContext::~GpuContext() {
  if (--resources_.holders > 0 || resources_.workspace.size() <= kLargestKeptWorkspace) return;
  tolerate_cuda(cudaStreamSynchronize(stream()));
  resources_.workspace = {};
}

cudaStream_t GpuContext::stream() const { return resources_.stream.get(); }

void GpuContext::synchronize() const { resources_.stream.synchronize(); }

cublasHandle_t GpuContext::cublas() const {
  if (resources_.cublas != nullptr) return resources_.cublas;
  const auto set_stream = KETWARP_SYMBOL(cublas_library(), cublasSetStream);
  const auto destroy = KETWARP_SYMBOL(cublas_library(), cublasDestroy);
  cublasHandle_t handle = nullptr;
  check_cublas(KETWARP_SYMBOL(cublas_library(), cublasCreate)(&handle), "starting cuBLAS");
  std::unique_ptr<cublasContext, decltype(destroy)> owner(handle, destroy);
  check_cublas(set_stream(handle, stream()), "giving cuBLAS its stream");
  resources_.cublas = owner.release();
  return handle;
}

void* GpuContext::workspace(std::size_t bytes) const {
  if (bytes > resources_.workspace.size()) {
    synchronize();
    resources_.workspace = {};  // First, so that the two never have to fit together.
    resources_.workspace = Buffer(resources_.device, bytes);
  }
  return resources_.workspace.data();
}

void* GpuContext::pinned() const {
  if (resources_.pinned.data() == nullptr) resources_.pinned = PinnedBuffer(kPinnedBytes);
  return resources_.pinned.data();
}

std::shared_ptr<void>& GpuContext::solver_slot() const { return resources_.solver; }

std::shared_ptr<void>& GpuContext::fft_plans_slot() const { return resources_.fft_plans; }

void GpuContext::release_caches() const {
  if (resources_.holders > 1) return;
  synchronize();
  resources_.fft_plans.reset();
  resources_.workspace = {};
}

}  // namespace ketwarp::detail
