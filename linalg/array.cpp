#include <ketwarp/array.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ketwarp/error.hpp>

#include "linalg/gpu.hpp"
#include "linalg/memory.hpp"

namespace ketwarp {
namespace {

using Extents = std::vector<std::int64_t>;

std::string format_shape(const Extents& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

// The number of elements. Throws `too_large` unless every stride and byte offset fits 63 bits.
std::int64_t checked_count(const Extents& shape, DType dtype, ErrorKind too_large) {
  auto span_bytes = static_cast<double>(size_of(dtype));
  for (const std::int64_t extent : shape) {
    if (extent < 0) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("shape {} has a negative extent", format_shape(shape)));
    }
    span_bytes *= static_cast<double>(std::max<std::int64_t>(extent, 1));
  }
  if (span_bytes > 0x1p62) {
    throw Error(too_large,
                fmt::format("a {} array of shape {} spans {}, more than can be addressed", to_string(dtype),
                            format_shape(shape), detail::format_bytes(span_bytes)));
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

// A view as equal runs of adjacent bytes, and the axes that step between the runs, innermost first.
struct Runs {
  struct Axis {
    std::size_t extent;
    std::size_t pitch;
  };
  std::size_t bytes = 0;
  std::vector<Axis> axes;
};

Runs find_runs(const Array& array) {
  const std::size_t element = size_of(array.dtype());
  Runs runs = {.bytes = element};
  for (std::size_t axis = array.shape().size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(array.shape()[axis]);
    const std::size_t pitch = static_cast<std::size_t>(array.strides()[axis]) * element;
    if (extent == 1) continue;
    if (runs.axes.empty() && pitch == runs.bytes) {
      runs.bytes *= extent;
    } else {
      runs.axes.push_back({extent, pitch});
    }
  }
  return runs;
}

void copy_rows(Device device, const detail::RowCopy& copy) {
  if (device.is_gpu()) {
    detail::gpu_copy(device.index(), copy);
    return;
  }
  for (std::size_t row = 0; row < copy.rows; ++row) {
    std::memmove(copy.destination + row * copy.destination_pitch, copy.source + row * copy.source_pitch,
                 copy.row_bytes);
  }
}

// Calls `copy(first, rows, row_bytes, host_offset)` for each two-dimensional piece of the view: the most
// that one CUDA transfer can move.
template <typename Copy>
void for_each_plane(const Array& array, std::size_t host_bytes, const Copy& copy) {
  const std::size_t bytes = static_cast<std::size_t>(array.size()) * size_of(array.dtype());
  if (host_bytes != bytes) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a {} array of shape {} has {} bytes, but the host memory has {}",
                            to_string(array.dtype()), format_shape(array.shape()), bytes, host_bytes));
  }
  if (bytes == 0) return;
  const Runs runs = find_runs(array);
  const Runs::Axis rows = runs.axes.empty() ? Runs::Axis{1, runs.bytes} : runs.axes.front();
  const std::size_t plane_bytes = rows.extent * runs.bytes;
  for (std::size_t plane = 0; plane < bytes / plane_bytes; ++plane) {
    auto* first = static_cast<std::byte*>(array.data());
    for (std::size_t axis = 1, rest = plane; axis < runs.axes.size(); ++axis) {
      first += rest % runs.axes[axis].extent * runs.axes[axis].pitch;
      rest /= runs.axes[axis].extent;
    }
    copy(first, rows, runs.bytes, plane * plane_bytes);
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

std::int64_t Array::size() const {
  std::int64_t count = data_ ? 1 : 0;
  for (const std::int64_t extent : shape_) count *= extent;
  return count;
}

bool Array::is_contiguous() const { return size() == 0 || find_runs(*this).axes.empty(); }

Array Array::slice(int axis, std::int64_t begin, std::int64_t end, std::int64_t /*step*/) const {
  if (axis < 0 || std::cmp_greater_equal(axis, shape_.size())) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("an array of shape {} has no axis {}", format_shape(shape_), axis));
  }
  const auto at = static_cast<std::size_t>(axis);
  if (begin < 0 || end < begin || end > shape_[at]) {
    throw Error(ErrorKind::invalid_input, fmt::format("[{}, {}) is not a range of axis {} of shape {}", begin,
                                                      end, axis, format_shape(shape_)));
  }
  Array view = *this;
  view.shape_[at] = end - begin;
  if (view.size() > 0) {
    const std::size_t offset = static_cast<std::size_t>(begin * strides_[at]) * size_of(dtype_);
    view.data_ = std::shared_ptr<std::byte>(data_, data_.get() + offset);
  }
  return view;
}

Array Array::reshape(Extents shape) const {
  const bool same_size = checked_count(shape, dtype_, ErrorKind::invalid_input) == size();
  if (!same_size || !is_contiguous()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("cannot view shape {} as {}: {}", format_shape(shape_), format_shape(shape),
                            same_size ? "the array is not contiguous" : "the numbers of elements differ"));
  }
  Array view = *this;
  view.strides_ = row_major_strides(shape);
  view.shape_ = std::move(shape);
  return view;
}

void Array::copy_to_host(std::span<std::byte> destination) const {
  for_each_plane(*this, destination.size(),
                 [&](const std::byte* first, Runs::Axis rows, std::size_t row_bytes, std::size_t offset) {
                   copy_rows(device_,
                             {&destination[offset], row_bytes, first, rows.pitch, row_bytes, rows.extent});
                 });
}

void Array::copy_from_host(std::span<const std::byte> source) const {
  for_each_plane(*this, source.size(),
                 [&](std::byte* first, Runs::Axis rows, std::size_t row_bytes, std::size_t offset) {
                   copy_rows(device_,
                             {first, rows.pitch, &source[offset], row_bytes, row_bytes, rows.extent});
                 });
}

}  // namespace ketwarp
