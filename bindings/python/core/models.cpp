#include "bindings/python/core/models.hpp"

#include <functional>
#include <numeric>

#include <ketwarp/error.hpp>

#include "bindings/python/core/warning_once.hpp"
#include "linalg/runtime/gpu.hpp"

namespace ketwarp::python {
namespace {

using Tensor = nb::ndarray<nb::ro, nb::c_contig>;

Array array_of(const Reals& reals, bool is_complex = false) {
  if (reals.shape.empty()) throw Error(ErrorKind::invalid_input, "a model's arrays need at least one axis");
  const std::int64_t rows =
      std::accumulate(reals.shape.begin(), reals.shape.end() - 1, std::int64_t{1}, std::multiplies());
  const Array table = Array::wrap(reals.data, {rows, reals.shape.back()},
                                  reals.is_single ? DType::float32 : DType::float64, reals.device);
  return is_complex ? table.interleaved_as_complex() : table;
}

ModelArguments arguments_of(std::span<const Reals> group) {
  return {array_of(group[0]), array_of(group[1]), group.size() > 2 ? array_of(group[2], true) : Array()};
}

std::vector<Reals> reals_of(const std::vector<Tensor>& tensors) {
  std::vector<Reals> all;
  all.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    const bool is_single = tensor.dtype() == nb::dtype<float>();
    const bool on_gpu = tensor.device_type() == nb::device::cuda::value;
    if ((!is_single && tensor.dtype() != nb::dtype<double>()) ||
        (!on_gpu && tensor.device_type() != nb::device::cpu::value))
      throw nb::type_error("a model's arrays are float32 or float64, on the CPU or a CUDA device");
    all.push_back({const_cast<void*>(tensor.data()),
                   {tensor.shape_ptr(), tensor.ndim()},
                   is_single,
                   on_gpu ? Device::gpu(tensor.device_id()) : Device::cpu()});
  }
  return all;
}

bool can_use_gpu() {
  try {
    return detail::gpu_count() > 0;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void FlatModel::run(bool backward, std::span<const Reals> arguments, std::span<const Reals> results,
                    void* stream) const {
  const std::size_t size = takes_amplitudes ? 3 : 2;
  const std::size_t cotangents = backward ? 1 : 0;
  if (arguments.size() < size || arguments.size() % size != cotangents ||
      results.size() != (backward ? size : 1))
    throw Error(ErrorKind::internal, "a model was called with the wrong number of arrays");
  const ModelArguments at = arguments_of(arguments.first(size));
  std::vector<ModelArguments> along;
  for (std::size_t first = size + cotangents; first < arguments.size(); first += size)
    along.push_back(arguments_of(arguments.subspan(first, size)));
  if (!backward) return shared->object.forward(at, array_of(results.front(), gives_state), along, stream);
  shared->object.backward(at, array_of(arguments[size], gives_state), arguments_of(results), along, stream);
}

void bind_models(nb::module_& module) {
  module.def("can_use_gpu", can_use_gpu);
  nb::class_<ModelSignature>(module, "ModelSignature")
      .def(nb::init<std::vector<std::string>, bool, std::vector<PauliSum>, std::vector<int>, bool>());
  nb::class_<FlatModel>(module, "Model")
      .def("__init__",
           [](FlatModel* self, const Circuit& circuit, const ModelSignature& signature, std::size_t rows,
              const Options& options, const EvaluationOptions& purpose) {
             auto shared = std::make_shared<Shared<Model>>(
                 released([&, copy = circuit] { return Model(copy, signature, rows, options, purpose); }));
             run(*shared, [](const Model& /*model*/) {});
             new (self) FlatModel{std::move(shared), signature.takes_amplitudes, signature.gives_state};
           })
      .def("weight_names", [](const FlatModel& self) { return self.shared->object.weight_names(); })
      .def("output_count", [](const FlatModel& self) { return self.shared->object.output_count(); })
      .def("run", [](const FlatModel& self, bool backward, const std::vector<Tensor>& arguments,
                     const std::vector<Tensor>& results, std::uintptr_t stream) {
        const std::vector<Reals> given = reals_of(arguments);
        const std::vector<Reals> wanted = reals_of(results);
        run(*self.shared, [&](const Model& /*model*/) {
          // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the frameworks name a stream.
          self.run(backward, given, wanted, reinterpret_cast<void*>(stream));
        });
      });
}

}  // namespace ketwarp::python
