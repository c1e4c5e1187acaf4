// What every call of cuSOLVER needs: the cached handle, workspaces, and the `info` of each matrix.
#pragma once

#include <cusolverDn.h>

#include <cstddef>
#include <vector>

#include <ketwarp/array.hpp>

#include "linalg/runtime/cuda/context.hpp"
#include "linalg/runtime/memory.hpp"
#include "linalg/solvers/routines.hpp"

#define KETWARP_SOLVER(function) KETWARP_SYMBOL(::ketwarp::detail::cusolver_library(), function)

namespace ketwarp::detail {

[[nodiscard]] const CudaLibrary& cusolver_library();

// Throws an Error of the matching kind unless `status` is success. `what` names the routine.
void check_cusolver(cusolverStatus_t status, const char* what);

[[nodiscard]] cudaDataType cuda_type(const Array& a);
// For the routines that have no 64-bit form. Throws ErrorKind::unsupported.
[[nodiscard]] int to_int(std::int64_t count);
// One matrix or vector of a packed batch.
[[nodiscard]] void* address_of(const Array& batch, std::int64_t index);

// Both return with the copy done. The caller waits for its own stream first.
void upload_bytes(const Buffer& buffer, const void* source);
void download_bytes(void* destination, const Buffer& buffer);

template <class Value>
[[nodiscard]] Buffer upload(Device device, const std::vector<Value>& values) {
  Buffer buffer(device, values.size() * sizeof(Value));
  upload_bytes(buffer, static_cast<const void*>(values.data()));
  return buffer;
}

template <class Value>
[[nodiscard]] std::vector<Value> download(const Buffer& buffer) {
  std::vector<Value> values(buffer.size() / sizeof(Value));
  download_bytes(values.data(), buffer);
  return values;
}

struct WorkspaceBytes {
  std::size_t device = 0;
  std::size_t host = 0;
};

struct Workspace {
  void* device = nullptr;
  void* host = nullptr;
};

// Holds the GPU for the calls on one batch. Declare it after the memory that those use: it waits for them
// when it goes, even if an error is on its way.
class SolverCall {
 public:
  SolverCall(const Array& batch, const char* routine);
  SolverCall(const SolverCall&) = delete;
  SolverCall& operator=(const SolverCall&) = delete;
  ~SolverCall();

  [[nodiscard]] const GpuContext& context() const { return context_; }
  [[nodiscard]] cusolverDnHandle_t handle() const { return handle_; }
  [[nodiscard]] cusolverDnParams_t params() const { return params_; }
  void check(cusolverStatus_t status) const { check_cusolver(status, routine_); }

  // Valid until the next one is asked for.
  [[nodiscard]] Workspace workspace(WorkspaceBytes bytes);
  // For the 32-bit routines, which count their workspace in elements of the batch's type.
  [[nodiscard]] void* elements(int count);

  [[nodiscard]] int* info(std::int64_t matrix) const { return static_cast<int*>(info_.data()) + matrix; }
  // Waits, and reads every `info`. A positive one means `failure`; a negative one is thrown.
  [[nodiscard]] std::vector<MatrixStatus> finish(MatrixStatus failure) const;
  // For routines that no matrix can make fail.
  void finish() const;

 private:
  GpuContext context_;
  const char* routine_;
  std::size_t element_bytes_;
  Buffer info_;
  Buffer host_workspace_;
  cusolverDnHandle_t handle_ = nullptr;
  cusolverDnParams_t params_ = nullptr;
};

// An untyped address, which becomes whichever pointer the chosen one of four typed routines takes.
struct AnyPointer {
  void* address = nullptr;

  template <class Element>
  operator Element*() const {
    return static_cast<Element*>(address);
  }
};

// Calls the routine for the array's type, given in the order S, D, C, Z.
template <class Call, class S, class D, class C, class Z>
auto call_typed(const Array& a, S s, D d, C c, Z z, const Call& call) {
  if (a.dtype() == DType::float32) return call(s);
  if (a.dtype() == DType::float64) return call(d);
  return a.dtype() == DType::complex64 ? call(c) : call(z);
}

}  // namespace ketwarp::detail
