#include "bindings/python/core/module.hpp"

#include <exception>
#include <string_view>

#include <ketwarp/error.hpp>
#include <ketwarp/input_error.hpp>

namespace ketwarp::python {
namespace {

nb::object exception_class(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_input: return nb::borrow(PyExc_ValueError);
    case ErrorKind::unsupported: return nb::borrow(PyExc_NotImplementedError);
    case ErrorKind::out_of_memory: return nb::borrow(PyExc_MemoryError);
    case ErrorKind::no_device:
    case ErrorKind::device_fault: return nb::module_::import_("ketwarp._errors").attr("DeviceError");
    case ErrorKind::numerical: return nb::module_::import_("numpy.linalg").attr("LinAlgError");
    default: return nb::borrow(PyExc_RuntimeError);
  }
}

// A message may quote a file that is not UTF-8.
nb::object decoded(std::string_view message) {
  return nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "replace");
}

nb::object exception_for(const Error& error) {
  const nb::object message = decoded(error.what());
  const auto* const placed = dynamic_cast<const InputError*>(&error);
  if (placed == nullptr || error.kind() != ErrorKind::invalid_input)
    return exception_class(error.kind())(message);
  return nb::module_::import_("ketwarp._errors")
      .attr("InputError")(message, placed->line(), placed->column());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object exception = exception_for(error);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

}  // namespace

void emit_warnings(std::span<const std::string> messages) {
  for (const std::string& message : messages)
    nb::module_::import_("ketwarp._errors").attr("warn")(decoded(message));
}

}  // namespace ketwarp::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature.
  namespace python = ketwarp::python;
  // Daemon threads and other libraries' tensors may hold objects to the end.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::translate);
  module.attr("__version__") = KETWARP_VERSION;
  python::bind_arrays(module);
  python::bind_circuits(module);
  python::bind_observables(module);
  python::bind_simulation(module);
  python::bind_workflows(module);
  python::bind_models(module);
  python::bind_xla(module);
}
