// Making arrays and views of them.
#include <ketwarp/array.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/arrays/elementwise.hpp"
#include "linalg/arrays/shape.hpp"
#include "linalg/runtime/gpu.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp {
namespace {

using detail::checked_axis;
using detail::Extents;
using detail::shape_text;

// The number of elements. Throws `too_large` unless every stride and byte offset fits 63 bits.
std::int64_t checked_count(const Extents& shape, DType dtype, ErrorKind too_large) {
  auto span_bytes = static_cast<double>(size_of(dtype));
  for (const std::int64_t extent : shape) {
    if (extent < 0) {
      throw Error(ErrorKind::invalid_input, fmt::format("shape {} has a negative extent", shape_text(shape)));
    }
    span_bytes *= static_cast<double>(std::max<std::int64_t>(extent, 1));
  }
  if (span_bytes > 0x1p62) {
    throw Error(too_large,
                fmt::format("a {} array of shape {} spans {}, more than can be addressed", to_string(dtype),
                            shape_text(shape), detail::format_bytes(span_bytes)));
  }
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  return count;
}

Extents row_major_strides(const Extents& shape) {
  Extents strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

void check_strides(const Extents& shape, const Extents& strides, DType dtype) {
  double span = 0;
  for (std::size_t axis = 0; axis < std::min(shape.size(), strides.size()); ++axis) {
    span += std::abs(static_cast<double>(strides[axis])) * std::max(static_cast<double>(shape[axis]), 1.0);
  }
  if (strides.size() != shape.size() || span * static_cast<double>(size_of(dtype)) > 0x1p62) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("{} cannot be the strides of shape {}", shape_text(strides), shape_text(shape)));
  }
}

// A misaligned access would cost the whole process its GPU.
void check_alignment(const void* data, DType dtype, Device device) {
  if (device.is_gpu() && reinterpret_cast<std::uintptr_t>(data) % size_of(dtype) != 0) {
    throw Error(ErrorKind::invalid_input, fmt::format("on a GPU, {} elements must be aligned to {} bytes",
                                                      to_string(dtype), size_of(dtype)));
  }
}

}  // namespace

std::size_t size_of(DType dtype) {
  switch (dtype) {
    case DType::complex128: return 16;
    case DType::complex64:
    case DType::float64: return 8;
    case DType::float32: return 4;
  }
  throw Error(ErrorKind::invalid_input, fmt::format("{} is not an element type", static_cast<int>(dtype)));
}

std::string_view to_string(DType dtype) {
  switch (dtype) {
    case DType::complex128: return "complex128";
    case DType::complex64: return "complex64";
    case DType::float64: return "float64";
    case DType::float32: return "float32";
  }
  return "unknown";
}

Array Array::empty(Extents shape, DType dtype, Device device) {
  const auto count = static_cast<std::size_t>(checked_count(shape, dtype, ErrorKind::out_of_memory));
  const auto buffer = std::make_shared<detail::Buffer>(device, count * size_of(dtype));
  Array array;
  array.data_ = std::shared_ptr<std::byte>(buffer, static_cast<std::byte*>(buffer->data()));
  array.strides_ = row_major_strides(shape);
  array.shape_ = std::move(shape);
  array.dtype_ = dtype;
  array.device_ = device;
  return array;
}

Array Array::zeros(Extents shape, DType dtype, Device device) {
  Array array = empty(std::move(shape), dtype, device);
  detail::fill_elements(array, 0);
  return array;
}

Array Array::identity(std::int64_t order, DType dtype, Device device) {
  Array array = zeros({order, order}, dtype, device);
  detail::fill_elements(array.diagonal(), 1);
  return array;
}

Array Array::wrap(void* data, Extents shape, DType dtype, Device device, Extents strides) {
  if (checked_count(shape, dtype, ErrorKind::invalid_input) > 0 && data == nullptr) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("cannot view a null pointer as shape {}", shape_text(shape)));
  }
  if (!strides.empty()) check_strides(shape, strides, dtype);
  if (device.is_gpu()) detail::require_gpu(device.index());
  check_alignment(data, dtype, device);
  Array array;
  array.data_ = std::shared_ptr<std::byte>(std::shared_ptr<void>(), static_cast<std::byte*>(data));
  array.strides_ = strides.empty() ? row_major_strides(shape) : std::move(strides);
  array.shape_ = std::move(shape);
  array.dtype_ = dtype;
  array.device_ = device;
  return array;
}

std::int64_t Array::extent(int axis) const { return shape_[checked_axis(*this, axis)]; }

std::int64_t Array::size() const {
  std::int64_t count = data_ ? 1 : 0;
  for (const std::int64_t extent : shape_) count *= extent;
  return count;
}

bool Array::is_contiguous() const {
  if (size() == 0) return true;
  std::int64_t expected = 1;
  for (int axis = rank(); axis-- > 0; expected *= shape_[axis]) {
    if (shape_[axis] != 1 && strides_[axis] != expected) return false;
  }
  return true;
}

Array Array::advanced(std::int64_t elements) const {
  Array view = *this;
  if (size() > 0) {
    const std::int64_t offset = elements * static_cast<std::int64_t>(size_of(dtype_));
    view.data_ = std::shared_ptr<std::byte>(data_, data_.get() + offset);
  }
  return view;
}

Array Array::slice(int axis, std::int64_t begin, std::int64_t end, std::int64_t step) const {
  axis = checked_axis(*this, axis);
  if (begin < 0 || end < begin || end > shape_[axis]) {
    throw Error(ErrorKind::invalid_input, fmt::format("[{}, {}) is not a range of axis {} of shape {}", begin,
                                                      end, axis, shape_text(shape_)));
  }
  if (step == 0) throw Error(ErrorKind::invalid_input, "the step of a slice cannot be 0");
  const std::int64_t count = begin == end ? 0 : std::abs((end - begin - 1) / step) + 1;
  Array view = count == 0 ? *this : advanced((step > 0 ? begin : end - 1) * strides_[axis]);
  view.shape_[axis] = count;
  if (count > 1) view.strides_[axis] *= step;
  return view;
}

Array Array::at(int axis, std::int64_t index) const {
  axis = checked_axis(*this, axis);
  if (index < 0 || index >= shape_[axis]) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("{} is not an index of axis {} of shape {}", index, axis, shape_text(shape_)));
  }
  Array view = advanced(index * strides_[axis]);
  view.shape_.erase(view.shape_.begin() + axis);
  view.strides_.erase(view.strides_.begin() + axis);
  return view;
}

Array Array::transposed() const {
  detail::require_matrices("transposed", *this);
  Array view = *this;
  std::swap(view.shape_[rank() - 2], view.shape_.back());
  std::swap(view.strides_[rank() - 2], view.strides_.back());
  return view;
}

Array Array::permuted(const std::vector<int>& axes) const {
  Extents order;
  for (const int axis : axes) order.push_back(checked_axis(*this, axis));
  Extents all(shape_.size());
  std::iota(all.begin(), all.end(), 0);
  if (!std::is_permutation(order.begin(), order.end(), all.begin(), all.end())) {
    throw Error(ErrorKind::invalid_input, fmt::format("{} does not name each axis of shape {} once",
                                                      shape_text(order), shape_text(shape_)));
  }
  Array view = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    view.shape_[axis] = shape_[order[axis]];
    view.strides_[axis] = strides_[order[axis]];
  }
  return view;
}

Array Array::diagonal() const {
  detail::require_matrices("diagonal", *this);
  Array view = *this;
  view.shape_.pop_back();
  view.strides_.pop_back();
  view.shape_.back() = std::min(view.shape_.back(), shape_.back());
  view.strides_.back() += strides_.back();
  return view;
}

Array Array::interleaved_as_complex() const {
  bool is_paired = !is_complex(dtype_) && extent(-1) % 2 == 0 && strides_.back() == 1;
  for (int axis = 0; axis + 1 < rank(); ++axis) is_paired &= shape_[axis] <= 1 || strides_[axis] % 2 == 0;
  if (!is_paired) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a {} array of shape {} and strides {} does not hold adjacent pairs of reals",
                            to_string(dtype_), shape_text(shape_), shape_text(strides_)));
  }
  Array view = *this;
  view.dtype_ = detail::complex_type(dtype_);
  check_alignment(data(), view.dtype_, device_);
  view.shape_.back() /= 2;
  for (int axis = 0; axis + 1 < rank(); ++axis) view.strides_[axis] /= 2;
  return view;
}

Array Array::reshape(Extents shape) const {
  const bool same_size = checked_count(shape, dtype_, ErrorKind::invalid_input) == size();
  if (!same_size || !is_contiguous()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("cannot view shape {} as {}: {}", shape_text(shape_), shape_text(shape),
                            same_size ? "the array is not contiguous" : "the numbers of elements differ"));
  }
  Array view = *this;
  view.strides_ = row_major_strides(shape);
  view.shape_ = std::move(shape);
  return view;
}

}  // namespace ketwarp
