#include "linalg/arrays/shape.hpp"

#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

struct AddressRange {
  std::intptr_t begin;
  std::intptr_t end;
};

AddressRange addresses_of(const Array& array) {
  const auto element = static_cast<std::intptr_t>(size_of(array.dtype()));
  const auto first = reinterpret_cast<std::intptr_t>(array.data());
  AddressRange range = {first, first + element};
  for (int axis = 0; axis < array.rank(); ++axis) {
    const std::intptr_t reach = (array.shape()[axis] - 1) * array.strides()[axis] * element;
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

[[noreturn]] void refuse_operation(const char* operation, const std::string& reason) {
  throw Error(ErrorKind::invalid_input, fmt::format("{}: {}", operation, reason));
}

}  // namespace

std::string shape_text(const Extents& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return fmt::format("({})", text);
}

std::size_t byte_count(const Array& array) {
  return static_cast<std::size_t>(array.size()) * size_of(array.dtype());
}

int checked_axis(const Array& array, int axis) {
  if (axis < -array.rank() || axis >= array.rank()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("an array of shape {} has no axis {}", shape_text(array.shape()), axis));
  }
  return axis < 0 ? axis + array.rank() : axis;
}

bool is_single_precision(DType dtype) { return dtype == DType::complex64 || dtype == DType::float32; }

DType complex_type(DType dtype) { return is_single_precision(dtype) ? DType::complex64 : DType::complex128; }

DType common_type(DType a, DType b) {
  const DType real = is_single_precision(a) && is_single_precision(b) ? DType::float32 : DType::float64;
  return is_complex(a) || is_complex(b) ? complex_type(real) : real;
}

bool is_same_view(const Array& a, const Array& b) {
  return a.data() == b.data() && a.device() == b.device() && a.dtype() == b.dtype() &&
         a.shape() == b.shape() && a.strides() == b.strides();
}

bool may_overlap(const Array& a, const Array& b) {
  if (a.device() != b.device() || a.size() == 0 || b.size() == 0) return false;
  const AddressRange first = addresses_of(a);
  const AddressRange second = addresses_of(b);
  return first.begin < second.end && second.begin < first.end;
}

Array restrided(const Array& array, Extents shape, Extents strides) {
  return Array::wrap(array.data(), std::move(shape), array.dtype(), array.device(), std::move(strides));
}

void for_each_piece(const Array& array, const std::function<void(const Array&)>& visit) {
  constexpr std::size_t kLargestPiece = std::size_t{64} << 20;
  if (byte_count(array) <= kLargestPiece) {
    visit(array);
  } else if (const std::int64_t extent = array.extent(0); extent == 1) {
    for_each_piece(array.at(0, 0), visit);
  } else {
    for_each_piece(array.slice(0, 0, extent / 2), visit);
    for_each_piece(array.slice(0, extent / 2, extent), visit);
  }
}

void require_initialised(const char* operation, const Array& array) {
  if (array.rank() == 0 && array.size() == 0)
    refuse_operation(operation, "the array is default-constructed or moved from");
}

void require_matrices(const char* operation, const Array& array) {
  if (array.rank() >= 2) return;
  refuse_operation(operation, fmt::format("shape {} is not that of a matrix", shape_text(array.shape())));
}

void require_same_device(const char* operation, const Array& a, const Array& b) {
  if (a.device() == b.device()) return;
  refuse_operation(operation, fmt::format("the operands are on {} and {}; move one with to()",
                                          to_string(a.device()), to_string(b.device())));
}

void require_same_shape(const char* operation, const Array& a, const Array& b) {
  require_initialised(operation, a);
  require_initialised(operation, b);
  if (a.shape() == b.shape()) return;
  refuse_operation(operation,
                   fmt::format("the shapes {} and {} differ", shape_text(a.shape()), shape_text(b.shape())));
}

void require_writable(const char* operation, const Array& array) {
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (array.shape()[axis] > 1 && array.strides()[axis] == 0) {
      refuse_operation(operation, fmt::format("cannot write to a view whose axis {} has stride 0", axis));
    }
  }
}

void require_output(const char* operation, const Array& out, const Extents& shape, DType dtype,
                    Device device) {
  require_initialised(operation, out);
  require_writable(operation, out);
  if (out.shape() == shape && out.dtype() == dtype && out.device() == device) return;
  refuse_operation(operation,
                   fmt::format("the result is {} {} on {}, but the output is {} {} on {}", to_string(dtype),
                               shape_text(shape), to_string(device), to_string(out.dtype()),
                               shape_text(out.shape()), to_string(out.device())));
}

}  // namespace ketwarp::detail
