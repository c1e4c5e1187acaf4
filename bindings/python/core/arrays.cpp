// Devices, arrays, their exchange with other libraries, and linear algebra.
#include <complex>
#include <cstdint>
#include <string>

#include <ketwarp/array.hpp>
#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/matrix_functions.hpp>
#include <ketwarp/operations.hpp>
#include <ketwarp/transforms.hpp>

#include "bindings/python/core/default_stream.hpp"
#include "bindings/python/core/module.hpp"
#include "bindings/python/core/threads.hpp"

namespace ketwarp::python {
namespace {

using Foreign = nb::ndarray<nb::ro>;

// Another library's elements, which this keeps alive.
struct BorrowedArray : Array {
  Foreign source;
};

nb::dlpack::dtype exported_type(DType dtype) {
  const auto code = is_complex(dtype) ? nb::dlpack::dtype_code::Complex : nb::dlpack::dtype_code::Float;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

DType imported_type(nb::dlpack::dtype foreign) {
  for (const DType dtype : {DType::complex128, DType::complex64, DType::float64, DType::float32}) {
    if (exported_type(dtype) == foreign) return dtype;
  }
  throw nb::type_error("an array's elements must be complex128, complex64, float64 or float32");
}

Device imported_device(const Foreign& source) {
  if (source.device_type() == nb::device::cpu::value) return Device::cpu();
  if (source.device_type() == nb::device::cuda::value) return Device::gpu(source.device_id());
  throw nb::buffer_error("an array must be in the memory of the CPU or of a CUDA device");
}

BorrowedArray borrow_array(const Foreign& source) {
  return {Array::wrap(const_cast<void*>(source.data()),
                      {source.shape_ptr(), source.shape_ptr() + source.ndim()}, imported_type(source.dtype()),
                      imported_device(source), {source.stride_ptr(), source.stride_ptr() + source.ndim()}),
          source};
}

// A library that drops a tensor may still have work on it queued, and ketwarp may reuse the memory at once.
void end_export(void* exporter) noexcept {
  const nb::object array = nb::steal(static_cast<PyObject*>(exporter));
  try {
    wait_for_default_stream(nb::cast<const Array&>(array).device());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next use of the device reports it.
  }
}

template <class Framework>
nb::ndarray<Framework> export_array(nb::pointer_and_handle<Array> self) {
  const Array& array = *self.p;
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  const nb::capsule owner(self.h.ptr(), end_export);
  self.h.inc_ref();
  return {array.data(),
          shape.size(),
          shape.data(),
          owner,
          array.strides().data(),
          exported_type(array.dtype()),
          array.device().is_gpu() ? nb::device::cuda::value : nb::device::cpu::value,
          array.device().index()};
}

// Structs of results become tuples.
template <class Result>
Result plain(Result result) {
  return result;
}
auto plain(const linalg::Lu& r) { return std::tuple(r.p, r.l, r.u); }
auto plain(const linalg::Qr& r) { return std::tuple(r.q, r.r); }
auto plain(const linalg::Eigensystem& r) { return std::tuple(r.values, r.vectors); }
auto plain(const linalg::Svd& r) { return std::tuple(r.u, r.s, r.vh); }
auto plain(const linalg::BatchedSolution& r) { return std::tuple(r.x, r.status); }
auto plain(const linalg::BatchedEigensystem& r) { return std::tuple(r.values, r.vectors, r.status); }
auto plain(const linalg::BatchedSvd& r) { return std::tuple(r.u, r.s, r.vh, r.status); }

// The library refuses operands on different devices, so the first tells where all are.
template <class Result, class... Rest>
void define(nb::module_& module, const char* name, Result (*function)(const Array&, Rest...)) {
  module.def(name, [function](const Array& a, Rest... rest) {
    return released([&] {
      wait_for_default_stream(a.device());
      return plain(function(a, rest...));
    });
  });
}

void bind_linalg(nb::module_& module) {
  using namespace linalg;
  nb::enum_<Basis>(module, "Basis").value("thin", Basis::thin).value("full", Basis::full);
  nb::enum_<DctType>(module, "DctType").value("two", DctType::two).value("three", DctType::three);
  nb::enum_<MatrixStatus>(module, "MatrixStatus")
      .value("ok", MatrixStatus::ok)
      .value("not_finite", MatrixStatus::not_finite)
      .value("singular", MatrixStatus::singular)
      .value("not_converged", MatrixStatus::not_converged);

  define(module, "add", add);
  define(module, "subtract", subtract);
  define(module, "hadamard_product", hadamard_product);
  define(module, "divide", divide);
  define(module, "scale", scale);
  define(module, "conjugate", conjugate);
  define(module, "adjoint", adjoint);
  define(module, "matmul", nb::overload_cast<const Array&, const Array&>(matmul));
  define(module, "gram", gram);
  define(module, "inner_product", inner_product);
  define(module, "outer_product", outer_product);
  define(module, "kronecker_product", kronecker_product);
  define(module, "trace", trace);
  define(module, "norm", linalg::norm);
  define(module, "is_hermitian", is_hermitian);
  define(module, "is_diagonal", is_diagonal);
  define(module, "is_unitary", is_unitary);
  define(module, "is_positive_semidefinite", is_positive_semidefinite);

  define(module, "solve", solve);
  define(module, "inverse", inverse);
  define(module, "lu", lu);
  define(module, "qr", qr);
  define(module, "cholesky", cholesky);
  define(module, "eigh", eigh);
  define(module, "eigvalsh", eigvalsh);
  define(module, "eig", eig);
  define(module, "eigvals", eigvals);
  define(module, "svd", svd);
  define(module, "singular_values", singular_values);
  define(module, "solve_batched", solve_batched);
  define(module, "inverse_batched", inverse_batched);
  define(module, "eigh_batched", eigh_batched);
  define(module, "svd_batched", svd_batched);

  define(module, "expm", expm);
  define(module, "logm", logm);
  define(module, "sqrtm", sqrtm);
  define(module, "spectral_norm", spectral_norm);
  define(module, "condition_number", condition_number);

  define(module, "fft", nb::overload_cast<const Array&, int>(fft));
  define(module, "inverse_fft", nb::overload_cast<const Array&, int>(inverse_fft));
  define(module, "dct", dct);
  define(module, "inverse_dct", inverse_dct);
}

// Always a new array, so that it needs no other to stay alive.
Array copy_to(const Array& array, std::optional<int> gpu) {
  const Device device = gpu ? Device::gpu(*gpu) : Device::cpu();
  return device == array.device() ? array.copy() : array.to(device);
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def("shape", &Array::shape)
      .def("dtype", [](const Array& array) { return to_string(array.dtype()); })
      .def("gpu",
           [](const Array& array) {
             return array.device().is_gpu() ? std::optional(array.device().index()) : std::nullopt;
           })
      .def("numpy", export_array<nb::numpy>)
      .def("dlpack", export_array<nb::array_api>);
  [[maybe_unused]] const nb::class_<BorrowedArray, Array> borrowed(module, "BorrowedArray");
  module.def("borrow_array", borrow_array);
  define(module, "copy_to", copy_to);
  module.def("list_devices", [] {
    std::vector<std::tuple<std::string, std::string, std::uint64_t, std::uint64_t>> devices;
    for (const DeviceInfo& info : released(list_devices).usable)
      devices.emplace_back(to_string(info.device), info.name, info.total_bytes, info.free_bytes);
    return devices;
  });
  bind_linalg(module);
}

}  // namespace ketwarp::python
