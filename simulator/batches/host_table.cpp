#include "simulator/batches/host_table.hpp"

#include <fmt/format.h>
#include <ketwarp/error.hpp>

#include "linalg/runtime/gpu.hpp"

namespace ketwarp::detail {

HostTable::HostTable(const Array& array, void* stream) : array_(array) {
  if (!is_given(array)) return;
  if (array.device().is_gpu()) gpu_wait(array.device().index(), stream);
  host_ = Array::empty(array.shape(), is_complex(array.dtype()) ? DType::complex128 : DType::float64);
}

void HostTable::check(const Array& array, std::string_view name, const std::vector<std::int64_t>& shape,
                      Kind kind) {
  if (!is_given(array) && shape.back() == 0) return;
  const bool wants_complex = kind == Kind::complex;
  if (array.shape() != shape || is_complex(array.dtype()) != wants_complex) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the {} must be {} and of shape ({}), not {} of shape ({})", name,
                            wants_complex ? "complex" : "real", fmt::join(shape, ", "),
                            to_string(array.dtype()), fmt::join(array.shape(), ", ")));
  }
}

std::span<double> HostTable::numbers() const {
  if (!is_given(host_)) return {};
  return {static_cast<double*>(host_.data()), host_.size() * size_of(host_.dtype()) / sizeof(double)};
}

std::span<const double> HostTable::read() const {
  if (is_given(host_)) host_.assign(array_);
  return numbers();
}

void HostTable::write() const {
  if (is_given(host_)) array_.assign(host_);
}

}  // namespace ketwarp::detail
