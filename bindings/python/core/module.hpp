// The compiled half of the package. It takes arguments as they are: ketwarp/*.py converts and documents them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <ketwarp/choice.hpp>

namespace ketwarp::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_circuits(nb::module_& module);
void bind_models(nb::module_& module);
void bind_observables(nb::module_& module);
void bind_simulation(nb::module_& module);
void bind_workflows(nb::module_& module);
void bind_xla(nb::module_& module);

// Through Python's `warnings`, which may raise. It needs the GIL.
void emit_warnings(std::span<const std::string> messages);

// A row-major NumPy array of any shape.
template <class Element>
using Packed = nb::ndarray<Element, nb::c_contig, nb::device::cpu>;

template <class Element>
std::span<Element> span_of(const Packed<Element>& array) {
  return {array.data(), array.size()};
}

// Hands the elements to NumPy without a copy.
template <class Element>
nb::ndarray<nb::numpy, Element> to_numpy(std::vector<Element> elements) {
  auto held = std::make_unique<std::vector<Element>>(std::move(elements));
  const nb::capsule owner(held.get(), [](void* p) noexcept { delete static_cast<std::vector<Element>*>(p); });
  std::vector<Element>& owned = *held.release();
  return {owned.data(), {owned.size()}, owner};
}

template <class Value, std::size_t kCount>
void bind_choices(nb::module_& module, const char* name, const Choices<Value, kCount>& choices) {
  nb::enum_<Value> bound(module, name);
  for (const Choice<Value>& each : choices) bound.value(std::string(each.name).c_str(), each.value);
}

}  // namespace ketwarp::python
