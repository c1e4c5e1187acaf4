// LU, QR and Cholesky.
#include <algorithm>

#include "linalg/solvers/cuda/gpu_routines.hpp"
#include "linalg/solvers/cuda/solver_call.hpp"

#define KETWARP_BLAS(function) KETWARP_SYMBOL(cublas_library(), function)

namespace ketwarp::detail {
namespace {

// A grid has at most 65,535 blocks in its second and third dimensions.
constexpr std::int64_t kMostPerCall = 32768;

// cuBLAS takes many small matrices at once; cuSOLVER is quicker for one, or for large ones.
bool suits_cublas(const Array& a) {
  constexpr std::int64_t kLargestOrder = 256;
  return a.extent(0) > 1 && a.extent(1) == a.extent(2) && a.extent(1) <= kLargestOrder;
}

// The batched routines read their lists of matrices from device memory.
Buffer list_of_matrices(const Array& batch) {
  std::vector<void*> addresses(static_cast<std::size_t>(batch.extent(0)));
  for (std::int64_t i = 0; i < batch.extent(0); ++i) addresses[i] = address_of(batch, i);
  return upload(batch.device(), addresses);
}

AnyPointer from_matrix(const Buffer& list, std::int64_t first) {
  return {static_cast<void*>(static_cast<void**>(list.data()) + first)};
}

// The libraries count rows from 1. The clamp keeps a failed factorisation from leading outside its matrix.
template <class Index>
std::vector<std::int64_t> download_swaps(const Buffer& pivots, std::int64_t rows) {
  std::vector<std::int64_t> swaps;
  for (const Index row : download<Index>(pivots)) swaps.push_back(std::clamp<std::int64_t>(row, 1, rows) - 1);
  return swaps;
}

template <class Index>
Buffer upload_swaps(Device device, const Pivots& pivots) {
  std::vector<Index> rows;
  rows.reserve(pivots.swaps.size());
  for (const std::int64_t row : pivots.swaps) rows.push_back(static_cast<Index>(row + 1));
  return upload(device, rows);
}

Pivots factor_together(const Array& a) {
  const int order = to_int(a.extent(1));
  const Buffer list = list_of_matrices(a);
  const Buffer pivots(a.device(), static_cast<std::size_t>(a.extent(0) * order) * sizeof(int));
  const SolverCall call(a, "getrfBatched");
  for (std::int64_t first = 0; first < a.extent(0); first += kMostPerCall) {
    const int count = to_int(std::min(kMostPerCall, a.extent(0) - first));
    const auto getrf = [&](auto routine) {
      return routine(call.context().cublas(), order, from_matrix(list, first), order,
                     static_cast<int*>(pivots.data()) + first * order, call.info(first), count);
    };
    check_cublas(call_typed(a, KETWARP_BLAS(cublasSgetrfBatched), KETWARP_BLAS(cublasDgetrfBatched),
                            KETWARP_BLAS(cublasCgetrfBatched), KETWARP_BLAS(cublasZgetrfBatched), getrf),
                 "getrfBatched");
  }
  std::vector<MatrixStatus> status = call.finish(MatrixStatus::singular);
  return {download_swaps<int>(pivots, order), std::move(status)};
}

void solve_together(const Array& lu, const Pivots& pivots, cublasOperation_t operation, const Array& b) {
  const int order = to_int(lu.extent(1));
  const Buffer matrices = list_of_matrices(lu);
  const Buffer sides = list_of_matrices(b);
  const Buffer rows = upload_swaps<int>(lu.device(), pivots);
  const SolverCall call(lu, "getrsBatched");
  for (std::int64_t first = 0; first < lu.extent(0); first += kMostPerCall) {
    const int count = to_int(std::min(kMostPerCall, lu.extent(0) - first));
    int info = 0;  // This routine alone has it on the host.
    const auto getrs = [&](auto routine) {
      return routine(call.context().cublas(), operation, order, to_int(b.extent(2)),
                     from_matrix(matrices, first), order,
                     static_cast<const int*>(rows.data()) + first * order, from_matrix(sides, first), order,
                     &info, count);
    };
    check_cublas(call_typed(lu, KETWARP_BLAS(cublasSgetrsBatched), KETWARP_BLAS(cublasDgetrsBatched),
                            KETWARP_BLAS(cublasCgetrsBatched), KETWARP_BLAS(cublasZgetrsBatched), getrs),
                 "getrsBatched");
    if (info != 0) check_cublas(CUBLAS_STATUS_INVALID_VALUE, "getrsBatched");
  }
  call.context().synchronize();
}

// Turns the reflections in the first columns of `q` into Q.
void form_q(const Array& q, const Array& tau) {
  const int rows = to_int(q.extent(1));
  const int columns = to_int(q.extent(2));
  const int steps = to_int(tau.extent(1));
  SolverCall call(q, "orgqr");
  for (std::int64_t i = 0; i < q.extent(0); ++i) {
    const AnyPointer matrix = {address_of(q, i)};
    const AnyPointer factors = {address_of(tau, i)};
    int size = 0;
    call.check(call_typed(q, KETWARP_SOLVER(cusolverDnSorgqr_bufferSize),
                          KETWARP_SOLVER(cusolverDnDorgqr_bufferSize),
                          KETWARP_SOLVER(cusolverDnCungqr_bufferSize),
                          KETWARP_SOLVER(cusolverDnZungqr_bufferSize), [&](auto routine) {
                            return routine(call.handle(), rows, columns, steps, matrix, rows, factors, &size);
                          }));
    const AnyPointer work = {call.elements(size)};
    call.check(call_typed(q, KETWARP_SOLVER(cusolverDnSorgqr), KETWARP_SOLVER(cusolverDnDorgqr),
                          KETWARP_SOLVER(cusolverDnCungqr), KETWARP_SOLVER(cusolverDnZungqr),
                          [&](auto routine) {
                            return routine(call.handle(), rows, columns, steps, matrix, rows, factors, work,
                                           size, call.info(i));
                          }));
  }
  call.finish();
}

}  // namespace

Pivots GpuRoutines::factor_lu(const Array& a) const {
  if (suits_cublas(a)) return factor_together(a);
  const std::int64_t rows = a.extent(1);
  const std::int64_t columns = a.extent(2);
  const std::int64_t steps = std::min(rows, columns);
  const cudaDataType type = cuda_type(a);
  const Buffer pivots(a.device(), static_cast<std::size_t>(a.extent(0) * steps) * sizeof(std::int64_t));
  SolverCall call(a, "getrf");
  WorkspaceBytes bytes;
  call.check(KETWARP_SOLVER(cusolverDnXgetrf_bufferSize)(call.handle(), call.params(), rows, columns, type,
                                                         a.data(), rows, type, &bytes.device, &bytes.host));
  for (std::int64_t i = 0; i < a.extent(0); ++i) {
    const Workspace work = call.workspace(bytes);
    call.check(
        KETWARP_SOLVER(cusolverDnXgetrf)(call.handle(), call.params(), rows, columns, type, address_of(a, i),
                                         rows, static_cast<std::int64_t*>(pivots.data()) + i * steps, type,
                                         work.device, bytes.device, work.host, bytes.host, call.info(i)));
  }
  std::vector<MatrixStatus> status = call.finish(MatrixStatus::singular);
  return {download_swaps<std::int64_t>(pivots, rows), std::move(status)};
}

void GpuRoutines::solve_lu(const Array& lu, const Pivots& pivots, bool adjoint, const Array& b) const {
  const cublasOperation_t turned = is_complex(lu.dtype()) ? CUBLAS_OP_C : CUBLAS_OP_T;
  const cublasOperation_t operation = adjoint ? turned : CUBLAS_OP_N;
  if (suits_cublas(lu)) {
    solve_together(lu, pivots, operation, b);
    return;
  }
  const std::int64_t order = lu.extent(1);
  const cudaDataType type = cuda_type(lu);
  const Buffer rows = upload_swaps<std::int64_t>(lu.device(), pivots);
  const SolverCall call(lu, "getrs");
  for (std::int64_t i = 0; i < lu.extent(0); ++i) {
    call.check(KETWARP_SOLVER(cusolverDnXgetrs)(call.handle(), call.params(), operation, order, b.extent(2),
                                                type, address_of(lu, i), order,
                                                static_cast<const std::int64_t*>(rows.data()) + i * order,
                                                type, address_of(b, i), order, call.info(i)));
  }
  call.finish();
}

void GpuRoutines::factor_qr(const Array& a, const Array& q) const {
  const std::int64_t rows = a.extent(1);
  const std::int64_t columns = a.extent(2);
  const std::int64_t steps = std::min(rows, columns);
  const cudaDataType type = cuda_type(a);
  const Array tau = Array::empty({a.extent(0), steps}, a.dtype(), a.device());
  SolverCall call(a, "geqrf");
  WorkspaceBytes bytes;
  call.check(KETWARP_SOLVER(cusolverDnXgeqrf_bufferSize)(call.handle(), call.params(), rows, columns, type,
                                                         a.data(), rows, type, tau.data(), type,
                                                         &bytes.device, &bytes.host));
  for (std::int64_t i = 0; i < a.extent(0); ++i) {
    const Workspace work = call.workspace(bytes);
    call.check(KETWARP_SOLVER(cusolverDnXgeqrf)(
        call.handle(), call.params(), rows, columns, type, address_of(a, i), rows, type, address_of(tau, i),
        type, work.device, bytes.device, work.host, bytes.host, call.info(i)));
  }
  call.finish();
  if (q.size() == 0) return;
  q.slice(2, 0, steps).assign(a.slice(2, 0, steps));
  form_q(q, tau);
}

bool GpuRoutines::factor_cholesky(const Array& a) const {
  const std::int64_t order = a.extent(1);
  const cudaDataType type = cuda_type(a);
  SolverCall call(a, "potrf");
  WorkspaceBytes bytes;
  call.check(KETWARP_SOLVER(cusolverDnXpotrf_bufferSize)(call.handle(), call.params(), CUBLAS_FILL_MODE_LOWER,
                                                         order, type, a.data(), order, type, &bytes.device,
                                                         &bytes.host));
  const Workspace work = call.workspace(bytes);
  call.check(KETWARP_SOLVER(cusolverDnXpotrf)(call.handle(), call.params(), CUBLAS_FILL_MODE_LOWER, order,
                                              type, a.data(), order, type, work.device, bytes.device,
                                              work.host, bytes.host, call.info(0)));
  return call.finish(MatrixStatus::singular).front() == MatrixStatus::ok;
}

}  // namespace ketwarp::detail
