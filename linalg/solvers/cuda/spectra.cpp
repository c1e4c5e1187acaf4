// Eigenvalues and singular values.
#include <algorithm>
#include <cmath>
#include <memory>

#include <ketwarp/operations.hpp>

#include "linalg/solvers/batch.hpp"
#include "linalg/solvers/cuda/gpu_routines.hpp"
#include "linalg/solvers/cuda/solver_call.hpp"

namespace ketwarp::detail {
namespace {

// The batched routines count their workspace, which is large even for small matrices, in 32 bits.
constexpr std::int64_t kMostSpectraPerCall = 1024;
constexpr std::int64_t kLargestBatchedEigh = 256;
constexpr std::int64_t kLargestBatchedSvd = 32;  // The limit of gesvdjBatched.

cusolverEigMode_t job_for(bool vectors) {
  return vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

std::vector<MatrixStatus> eigh_together(const Array& a, const Array& values, cusolverEigMode_t job) {
  const std::int64_t order = a.extent(1);
  const cudaDataType type = cuda_type(a);
  SolverCall call(a, "syevBatched");
  for (std::int64_t first = 0; first < a.extent(0); first += kMostSpectraPerCall) {
    const std::int64_t count = std::min(kMostSpectraPerCall, a.extent(0) - first);
    WorkspaceBytes bytes;
    call.check(KETWARP_SOLVER(cusolverDnXsyevBatched_bufferSize)(
        call.handle(), call.params(), job, CUBLAS_FILL_MODE_LOWER, order, type, address_of(a, first), order,
        cuda_type(values), address_of(values, first), type, &bytes.device, &bytes.host, count));
    const Workspace work = call.workspace(bytes);
    call.check(KETWARP_SOLVER(cusolverDnXsyevBatched)(
        call.handle(), call.params(), job, CUBLAS_FILL_MODE_LOWER, order, type, address_of(a, first), order,
        cuda_type(values), address_of(values, first), type, work.device, bytes.device, work.host, bytes.host,
        call.info(first), count));
  }
  return call.finish(MatrixStatus::not_converged);
}

std::vector<MatrixStatus> eigh_in_turn(const Array& a, const Array& values, cusolverEigMode_t job) {
  const std::int64_t order = a.extent(1);
  const cudaDataType type = cuda_type(a);
  SolverCall call(a, "syevd");
  WorkspaceBytes bytes;
  call.check(KETWARP_SOLVER(cusolverDnXsyevd_bufferSize)(
      call.handle(), call.params(), job, CUBLAS_FILL_MODE_LOWER, order, type, a.data(), order,
      cuda_type(values), values.data(), type, &bytes.device, &bytes.host));
  for (std::int64_t i = 0; i < a.extent(0); ++i) {
    const Workspace work = call.workspace(bytes);
    call.check(KETWARP_SOLVER(cusolverDnXsyevd)(call.handle(), call.params(), job, CUBLAS_FILL_MODE_LOWER,
                                                order, type, address_of(a, i), order, cuda_type(values),
                                                address_of(values, i), type, work.device, bytes.device,
                                                work.host, bytes.host, call.info(i)));
  }
  return call.finish(MatrixStatus::not_converged);
}

// Fills the factors. With the job 'N' it touches only `s`.
std::vector<MatrixStatus> svd_in_turn(const Array& a, signed char job, const Array& u, const Array& s,
                                      const Array& vh) {
  const std::int64_t rows = a.extent(1);
  const std::int64_t columns = a.extent(2);
  const cudaDataType type = cuda_type(a);
  SolverCall call(a, "gesvd");
  WorkspaceBytes bytes;
  call.check(KETWARP_SOLVER(cusolverDnXgesvd_bufferSize)(
      call.handle(), call.params(), job, job, rows, columns, type, a.data(), rows, cuda_type(s), s.data(),
      type, u.data(), rows, type, vh.data(), columns, type, &bytes.device, &bytes.host));
  for (std::int64_t i = 0; i < a.extent(0); ++i) {
    const Workspace work = call.workspace(bytes);
    call.check(KETWARP_SOLVER(cusolverDnXgesvd)(
        call.handle(), call.params(), job, job, rows, columns, type, address_of(a, i), rows, cuda_type(s),
        address_of(s, i), type, address_of(u, i), rows, type, address_of(vh, i), columns, type, work.device,
        bytes.device, work.host, bytes.host, call.info(i)));
  }
  return call.finish(MatrixStatus::not_converged);
}

auto new_jacobi_settings(double tolerance, int max_sweeps) {
  const char* const what = "setting up gesvdj";
  const auto destroy = KETWARP_SOLVER(cusolverDnDestroyGesvdjInfo);
  gesvdjInfo_t settings = nullptr;
  check_cusolver(KETWARP_SOLVER(cusolverDnCreateGesvdjInfo)(&settings), what);
  std::unique_ptr<gesvdjInfo, decltype(destroy)> owner(settings, destroy);
  check_cusolver(KETWARP_SOLVER(cusolverDnXgesvdjSetTolerance)(settings, tolerance), what);
  check_cusolver(KETWARP_SOLVER(cusolverDnXgesvdjSetMaxSweeps)(settings, max_sweeps), what);
  return owner;
}

// Always with a full basis.
linalg::BatchedSvd svd_together(const Array& original) {
  const Array a = packed(original);
  const int rows = to_int(a.extent(1));
  const int columns = to_int(a.extent(2));
  linalg::BatchedSvd factors = {.u = new_batch(a, rows, rows), .s = new_values(a, columns)};
  const Array v = new_batch(a, columns, columns);
  const auto settings = new_jacobi_settings(epsilon_of(a.dtype()), linalg::JacobiOptions().max_sweeps);
  SolverCall call(a, "gesvdjBatched");
  for (std::int64_t first = 0; first < a.extent(0); first += kMostSpectraPerCall) {
    const int count = to_int(std::min(kMostSpectraPerCall, a.extent(0) - first));
    const auto with_operands = [&](auto routine, auto... rest) {
      return routine(call.handle(), CUSOLVER_EIG_MODE_VECTOR, rows, columns, AnyPointer{address_of(a, first)},
                     rows, AnyPointer{address_of(factors.s, first)}, AnyPointer{address_of(factors.u, first)},
                     rows, AnyPointer{address_of(v, first)}, columns, rest..., settings.get(), count);
    };
    int size = 0;
    call.check(call_typed(a, KETWARP_SOLVER(cusolverDnSgesvdjBatched_bufferSize),
                          KETWARP_SOLVER(cusolverDnDgesvdjBatched_bufferSize),
                          KETWARP_SOLVER(cusolverDnCgesvdjBatched_bufferSize),
                          KETWARP_SOLVER(cusolverDnZgesvdjBatched_bufferSize),
                          [&](auto routine) { return with_operands(routine, &size); }));
    const AnyPointer work = {call.elements(size)};
    call.check(
        call_typed(a, KETWARP_SOLVER(cusolverDnSgesvdjBatched), KETWARP_SOLVER(cusolverDnDgesvdjBatched),
                   KETWARP_SOLVER(cusolverDnCgesvdjBatched), KETWARP_SOLVER(cusolverDnZgesvdjBatched),
                   [&](auto routine) { return with_operands(routine, work, size, call.info(first)); }));
  }
  factors.status = call.finish(MatrixStatus::not_converged);
  factors.vh = linalg::conjugate(v).transposed();  // Row-major conj(V) is column-major V^H.
  // Sweeps can stall just short of full precision, where QR steps do not.
  for (std::int64_t i = 0; i < a.extent(0); ++i) {
    if (factors.status[i] == MatrixStatus::ok) continue;
    const auto one = [&](const Array& batch) { return batch.slice(0, i, i + 1); };
    factors.status[i] =
        svd_in_turn(one(original), 'A', one(factors.u), one(factors.s), one(factors.vh)).front();
  }
  return factors;
}

}  // namespace

std::vector<MatrixStatus> GpuRoutines::eigh(const Array& a, const Array& values, bool vectors) const {
  const std::int64_t order = a.extent(1);
  const bool together = a.extent(0) > 1 && order <= kLargestBatchedEigh;
  std::vector<MatrixStatus> status = (together ? eigh_together : eigh_in_turn)(a, values, job_for(vectors));
  // For some matrices of low rank, cuSOLVER reports success with null vectors that are far from orthogonal.
  // Those of different eigenvalues are orthogonal already, so a QR factorisation keeps them eigenvectors.
  const double rounding = 16 * epsilon_of(a.dtype()) * std::sqrt(static_cast<double>(order));
  if (vectors && !linalg::is_unitary(a.transposed(), rounding)) {
    const Array q = new_batch(a, order, order);
    factor_qr(a, q);
    a.assign(q);
  }
  return status;
}

MatrixStatus GpuRoutines::eig(const Array& a, const Array& values, const Array& vectors) const {
  const std::int64_t order = a.extent(1);
  const cudaDataType type = cuda_type(a);
  const cusolverEigMode_t job = job_for(vectors.size() > 0);
  void* const right = vectors.size() > 0 ? vectors.data() : nullptr;
  SolverCall call(a, "geev");
  WorkspaceBytes bytes;
  call.check(KETWARP_SOLVER(cusolverDnXgeev_bufferSize)(
      call.handle(), call.params(), job_for(false), job, order, type, a.data(), order, type, values.data(),
      type, nullptr, order, type, right, order, type, &bytes.device, &bytes.host));
  const Workspace work = call.workspace(bytes);
  call.check(KETWARP_SOLVER(cusolverDnXgeev)(call.handle(), call.params(), job_for(false), job, order, type,
                                             a.data(), order, type, values.data(), type, nullptr, order, type,
                                             right, order, type, work.device, bytes.device, work.host,
                                             bytes.host, call.info(0)));
  return call.finish(MatrixStatus::not_converged).front();
}

linalg::BatchedSvd GpuRoutines::svd(const Array& a, std::optional<Basis> basis) const {
  const std::int64_t rows = a.extent(1);
  const std::int64_t columns = a.extent(2);
  if (!basis) {
    const Array unused = new_batch(a, 1, 1);
    const Array values = new_values(a, columns);
    return {.s = values, .status = svd_in_turn(a, 'N', unused, values, unused)};
  }
  const bool full = basis == Basis::full;
  if (a.extent(0) > 1 && rows <= kLargestBatchedSvd) {
    linalg::BatchedSvd factors = svd_together(a);
    if (!full && rows > columns) factors.u = packed(factors.u.slice(2, 0, columns));
    return factors;
  }
  linalg::BatchedSvd factors = {new_batch(a, rows, full ? rows : columns), new_values(a, columns),
                                new_batch(a, columns, columns)};
  factors.status = svd_in_turn(a, full ? 'A' : 'S', factors.u, factors.s, factors.vh);
  return factors;
}

linalg::JacobiSvd GpuRoutines::svd_jacobi(const Array& a, const linalg::JacobiOptions& options) const {
  const int order = to_int(a.extent(1));
  // gesvdj writes U and V even when asked for values only, and null pointers would ruin the CUDA context.
  const Array u = new_batch(a, order, order);
  const Array v = new_batch(a, order, order);
  const Array s = new_values(a, order);
  const auto settings = new_jacobi_settings(options.tolerance, options.max_sweeps);
  SolverCall call(a, "gesvdj");
  const auto with_operands = [&](auto routine, auto... rest) {
    return routine(call.handle(), job_for(options.vectors), /*econ=*/0, order, order, AnyPointer{a.data()},
                   order, AnyPointer{s.data()}, AnyPointer{u.data()}, order, AnyPointer{v.data()}, order,
                   rest..., settings.get());
  };
  int size = 0;
  call.check(call_typed(
      a, KETWARP_SOLVER(cusolverDnSgesvdj_bufferSize), KETWARP_SOLVER(cusolverDnDgesvdj_bufferSize),
      KETWARP_SOLVER(cusolverDnCgesvdj_bufferSize), KETWARP_SOLVER(cusolverDnZgesvdj_bufferSize),
      [&](auto routine) { return with_operands(routine, &size); }));
  const AnyPointer work = {call.elements(size)};
  call.check(call_typed(a, KETWARP_SOLVER(cusolverDnSgesvdj), KETWARP_SOLVER(cusolverDnDgesvdj),
                        KETWARP_SOLVER(cusolverDnCgesvdj), KETWARP_SOLVER(cusolverDnZgesvdj),
                        [&](auto routine) { return with_operands(routine, work, size, call.info(0)); }));
  linalg::JacobiSvd result = {.factors = {.u = u, .s = s}};
  result.converged = call.finish(MatrixStatus::not_converged).front() == MatrixStatus::ok;
  call.check(KETWARP_SOLVER(cusolverDnXgesvdjGetSweeps)(call.handle(), settings.get(), &result.sweeps));
  call.check(KETWARP_SOLVER(cusolverDnXgesvdjGetResidual)(call.handle(), settings.get(), &result.residual));
  if (options.vectors) result.factors.vh = linalg::conjugate(v).transposed();
  return result;
}

}  // namespace ketwarp::detail
