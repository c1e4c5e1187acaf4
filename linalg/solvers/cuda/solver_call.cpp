#include "linalg/solvers/cuda/solver_call.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

// Some routines refuse a null workspace even when they asked for none.
constexpr std::size_t kLeastWorkspace = 256;

struct Handles {
  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    if (params != nullptr) KETWARP_SOLVER(cusolverDnDestroyParams)(params);
    if (solver != nullptr) KETWARP_SOLVER(cusolverDnDestroy)(solver);
  }

  cusolverDnHandle_t solver = nullptr;
  cusolverDnParams_t params = nullptr;
};

const Handles& handles_of(const GpuContext& context) {
  std::shared_ptr<void>& slot = context.solver_slot();
  if (!slot) {
    const char* const what = "starting cuSOLVER";
    auto handles = std::make_shared<Handles>();
    check_cusolver(KETWARP_SOLVER(cusolverDnCreate)(&handles->solver), what);
    check_cusolver(KETWARP_SOLVER(cusolverDnSetStream)(handles->solver, context.stream()), what);
    check_cusolver(KETWARP_SOLVER(cusolverDnCreateParams)(&handles->params), what);
    slot = std::move(handles);
  }
  return *static_cast<const Handles*>(slot.get());
}

void transfer(Device device, void* destination, const void* source, std::size_t bytes) {
  const DeviceScope scope(device.index());
  const char* const what = "moving the bookkeeping of a decomposition";
  check_cuda(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, cudaStreamPerThread), what);
  check_cuda(cudaStreamSynchronize(cudaStreamPerThread), what);
}

}  // namespace

const CudaLibrary& cusolver_library() {
  static const auto* const library = [] {
    static_cast<void>(cublas_library());  // cuSOLVER needs it, and may not find it by itself.
    return new CudaLibrary("cusolver", CUSOLVER_VER_MAJOR);
  }();
  return *library;
}

void check_cusolver(cusolverStatus_t status, const char* what) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  static_cast<void>(cudaGetLastError());
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) {
    throw Error(ErrorKind::out_of_memory, fmt::format("{}: cuSOLVER ran out of memory", what));
  }
  // The arguments were checked, so what is left to refuse is a size beyond the routine's limits.
  const bool refused = status == CUSOLVER_STATUS_INVALID_VALUE || status == CUSOLVER_STATUS_NOT_SUPPORTED;
  throw Error(refused ? ErrorKind::unsupported : ErrorKind::device_fault,
              fmt::format("{}: cuSOLVER {} (status {})", what,
                          refused ? "refuses a matrix of this size" : "failed", static_cast<int>(status)));
}

cudaDataType cuda_type(const Array& a) {
  if (a.dtype() == DType::float32) return CUDA_R_32F;
  if (a.dtype() == DType::float64) return CUDA_R_64F;
  return a.dtype() == DType::complex64 ? CUDA_C_32F : CUDA_C_64F;
}

int to_int(std::int64_t count) {
  if (count > std::numeric_limits<int>::max()) {
    throw Error(ErrorKind::unsupported,
                fmt::format("{} is beyond the 32-bit sizes of cuSOLVER's routine", count));
  }
  return static_cast<int>(count);
}

void* address_of(const Array& batch, std::int64_t index) {
  const auto elements = static_cast<std::size_t>(batch.size() / batch.extent(0) * index);
  return static_cast<std::byte*>(batch.data()) + elements * size_of(batch.dtype());
}

void upload_bytes(const Buffer& buffer, const void* source) {
  transfer(buffer.device(), buffer.data(), source, buffer.size());
}

void download_bytes(void* destination, const Buffer& buffer) {
  transfer(buffer.device(), destination, buffer.data(), buffer.size());
}

SolverCall::SolverCall(const Array& batch, const char* routine)
    : context_(batch.device().index()),
      routine_(routine),
      element_bytes_(size_of(batch.dtype())),
      info_(upload(batch.device(), std::vector<int>(static_cast<std::size_t>(batch.extent(0))))) {
  const Handles& handles = handles_of(context_);
  handle_ = handles.solver;
  params_ = handles.params;
}

SolverCall::~SolverCall() { tolerate_cuda(cudaStreamSynchronize(context_.stream())); }

Workspace SolverCall::workspace(WorkspaceBytes bytes) {
  // The previous matrix's work may still be reading the host's part.
  if (bytes.host > 0) context_.synchronize();
  if (bytes.host > host_workspace_.size()) host_workspace_ = Buffer(Device::cpu(), bytes.host);
  return {context_.workspace(std::max(bytes.device, kLeastWorkspace)), host_workspace_.data()};
}

void* SolverCall::elements(int count) {
  if (count < 0) check(CUSOLVER_STATUS_INVALID_VALUE);  // The size overflowed.
  return workspace({.device = static_cast<std::size_t>(count) * element_bytes_}).device;
}

std::vector<MatrixStatus> SolverCall::finish(MatrixStatus failure) const {
  context_.synchronize();
  std::vector<MatrixStatus> status;
  for (const int info : download<int>(info_)) {
    if (info < 0)
      throw Error(ErrorKind::internal, fmt::format("{} refused its argument {}", routine_, -info));
    status.push_back(info == 0 ? MatrixStatus::ok : failure);
  }
  return status;
}

void SolverCall::finish() const {
  for (const MatrixStatus status : finish(MatrixStatus::not_converged)) {
    if (status != MatrixStatus::ok) throw Error(ErrorKind::device_fault, fmt::format("{} failed", routine_));
  }
}

}  // namespace ketwarp::detail
