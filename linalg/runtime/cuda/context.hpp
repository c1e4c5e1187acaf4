// What the operations on one GPU share: a stream, library handles and scratch memory.
#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <memory>
#include <mutex>

#include "linalg/runtime/cuda/library.hpp"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {

[[nodiscard]] const CudaLibrary& cublas_library();

// Throws an Error of the matching kind unless `status` is success. `what` names the attempt.
void check_cublas(cublasStatus_t status, const char* what);

// Makes a GPU current, and holds its cached resources for this thread alone. The holder may call other
// operations, which nest on the same stream. Transfers and allocation use other streams, so synchronize()
// before reading a result or letting an operand go.
class GpuContext {
 public:
  static constexpr std::size_t kPinnedBytes = std::size_t{64} << 10;

  explicit GpuContext(int index);
  GpuContext(const GpuContext&) = delete;
  GpuContext& operator=(const GpuContext&) = delete;
  ~GpuContext();

  [[nodiscard]] cudaStream_t stream() const;
  void synchronize() const;

  // Bound to stream(), with scalars read from the host. Loads cuBLAS on first use.
  [[nodiscard]] cublasHandle_t cublas() const;

  // At least `bytes` of device memory, valid until the next call or the end of the outermost context.
  // Of the array operations, only the transforms use it.
  [[nodiscard]] void* workspace(std::size_t bytes) const;
  // kPinnedBytes of host memory that kernels can write. Sums and norms overwrite it.
  [[nodiscard]] void* pinned() const;

  // Empty until their users fill them. The solver's lasts as long as the process; trim_pool() drops the
  // plans.
  [[nodiscard]] std::shared_ptr<void>& solver_slot() const;
  [[nodiscard]] std::shared_ptr<void>& fft_plans_slot() const;

  // Frees the workspace and the plans, unless an operation of this thread is using them.
  void release_caches() const;

 private:
  struct Resources;
  static Resources& resources_of(int index);

  DeviceScope scope_;
  Resources& resources_;
  std::scoped_lock<std::recursive_mutex> lock_;
};

}  // namespace ketwarp::detail
