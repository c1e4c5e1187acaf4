#include "bench/linalg/cuda/bare_calls.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusolverDn.h>

#include <memory>
#include <stdexcept>

#include "bench/timing.hpp"

namespace ketwarp::bench {
namespace {

void check(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("a bare library call returned {}", status));
}

cuDoubleComplex* complex_data(const Array& array) { return static_cast<cuDoubleComplex*>(array.data()); }
double* real_data(const Array& array) { return static_cast<double*>(array.data()); }

Array on_gpu(std::vector<std::int64_t> shape, DType dtype = DType::complex128) {
  return Array::empty(std::move(shape), dtype, Device::gpu());
}

double time_call(const std::function<void()>& prepare, const std::function<int()>& call) {
  return median_seconds(kRuns, prepare, [&] {
    check(call());
    check(cudaDeviceSynchronize());
  });
}

template <class Context, class Status>
auto make_handle(Status (*create)(Context**), Status (*destroy)(Context*)) {
  Context* handle = nullptr;
  check(create(&handle));
  return std::unique_ptr<Context, Status (*)(Context*)>(handle, destroy);
}

// cuSOLVER overwrites its input, which is put back untimed.
Timed time_solver(const Array& matrix, const Array& values,
                  const std::function<int(cuDoubleComplex*, int*)>& call) {
  const Array scratch = matrix.copy(Order::column_major);
  const Array info = on_gpu({1}, DType::float32);
  const double seconds =
      time_call([&] { scratch.assign(matrix); },
                [&] { return call(complex_data(scratch), static_cast<int*>(info.data())); });
  int outcome = 0;
  info.copy_to_host(std::as_writable_bytes(std::span(&outcome, 1)));
  check(outcome);
  return {seconds, values};
}

}  // namespace

Timed bare_product(const Array& a, const Array& b) {
  const auto handle = make_handle(cublasCreate, cublasDestroy);
  const auto n = static_cast<int>(a.extent(0));
  const Array product = on_gpu({n, n});
  const cuDoubleComplex one = {1, 0};
  const cuDoubleComplex zero = {0, 0};
  const auto call = [&] {
    return cublasZgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, complex_data(b), n,
                       complex_data(a), n, &zero, complex_data(product), n);
  };
  return {time_call([] {}, call), product};
}

Timed bare_eigh(const Array& hermitian, bool vectors) {
  const auto handle = make_handle(cusolverDnCreate, cusolverDnDestroy);
  const auto n = static_cast<int>(hermitian.extent(0));
  const cusolverEigMode_t job = vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  const Array values = on_gpu({n}, DType::float64);
  int size = 0;
  check(cusolverDnZheevd_bufferSize(handle.get(), job, CUBLAS_FILL_MODE_LOWER, n, complex_data(hermitian), n,
                                    real_data(values), &size));
  const Array work = on_gpu({size});
  return time_solver(hermitian, values, [&](cuDoubleComplex* matrix, int* info) {
    return cusolverDnZheevd(handle.get(), job, CUBLAS_FILL_MODE_LOWER, n, matrix, n, real_data(values),
                            complex_data(work), size, info);
  });
}

Timed bare_svd(const Array& square, bool vectors) {
  const auto handle = make_handle(cusolverDnCreate, cusolverDnDestroy);
  const auto n = static_cast<int>(square.extent(0));
  const signed char job = vectors ? 'S' : 'N';
  const Array values = on_gpu({n}, DType::float64);
  const Array unconverged = on_gpu({n}, DType::float64);
  const Array u = on_gpu({n, n});
  const Array vh = on_gpu({n, n});
  int size = 0;
  check(cusolverDnZgesvd_bufferSize(handle.get(), n, n, &size));
  const Array work = on_gpu({size});
  return time_solver(square, values, [&](cuDoubleComplex* matrix, int* info) {
    return cusolverDnZgesvd(handle.get(), job, job, n, n, matrix, n, real_data(values), complex_data(u), n,
                            complex_data(vh), n, complex_data(work), size, real_data(unconverged), info);
  });
}

Timed bare_fft(const Array& signal) {
  cufftHandle plan = 0;
  check(cufftPlan1d(&plan, static_cast<int>(signal.size()), CUFFT_Z2Z, 1));
  const Array spectrum = on_gpu({signal.size()});
  const double seconds = time_call(
      [] {}, [&] { return cufftExecZ2Z(plan, complex_data(signal), complex_data(spectrum), CUFFT_FORWARD); });
  check(cufftDestroy(plan));
  return {seconds, spectrum};
}

}  // namespace ketwarp::bench
