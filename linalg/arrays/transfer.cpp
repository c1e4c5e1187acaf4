// Copying elements between views, types and devices.
#include <fmt/core.h>

#include <ketwarp/array.hpp>
#include <ketwarp/error.hpp>

#include "linalg/arrays/elementwise.hpp"
#include "linalg/arrays/shape.hpp"
#include "linalg/runtime/gpu.hpp"

namespace ketwarp {
namespace {

using detail::byte_count;

Array copy_as(const Array& source, DType dtype, Device device) {
  Array result = Array::empty(source.shape(), dtype, device);
  result.assign(source);
  return result;
}

// A view with gaps is gathered on the GPU, a bounded piece at a time, so that only its own elements move.
void download(const Array& source, std::byte* host) {
  if (source.is_contiguous()) {
    detail::gpu_copy(source.device().index(), host, source.data(), byte_count(source));
    return;
  }
  detail::for_each_piece(source, [&](const Array& piece) {
    download(piece.is_contiguous() ? piece : piece.copy(), host);
    host += byte_count(piece);
  });
}

void upload(const Array& destination, const std::byte* host) {
  if (destination.is_contiguous()) {
    detail::gpu_copy(destination.device().index(), destination.data(), host, byte_count(destination));
    return;
  }
  detail::for_each_piece(destination, [&](const Array& piece) {
    const Array packed = Array::empty(piece.shape(), piece.dtype(), piece.device());
    upload(packed, host);
    piece.assign(packed);
    host += byte_count(piece);
  });
}

void require_host_bytes(const Array& array, std::size_t host_bytes) {
  if (host_bytes == byte_count(array)) return;
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("a {} array of shape {} has {} bytes, but the host memory has {}", to_string(array.dtype()),
                  detail::shape_text(array.shape()), byte_count(array), host_bytes));
}

}  // namespace

void Array::assign(const Array& source) const {
  detail::require_same_shape("assign", *this, source);
  detail::require_writable("assign", *this);
  if (size() == 0 || detail::is_same_view(*this, source)) return;
  if (device_ == source.device_) {
    detail::map_elements(detail::Map::copy, *this, source);
    return;
  }
  // A transfer needs one side to be host memory without gaps, of the other side's type.
  const Array& host = device_.is_gpu() ? source : *this;
  if (host.device_.is_gpu() || !host.is_contiguous() || dtype_ != source.dtype_) {
    assign(copy_as(source, source.device_.is_gpu() ? source.dtype_ : dtype_, Device::cpu()));
  } else if (device_.is_gpu()) {
    upload(*this, source.data_.get());
  } else {
    download(source, data_.get());
  }
}

Array Array::copy(Order order) const {
  if (order == Order::column_major && rank() >= 2) return transposed().copy().transposed();
  return copy_as(*this, dtype_, device_);
}

Array Array::to(Device device) const { return device == device_ ? *this : copy_as(*this, dtype_, device); }

Array Array::as(DType dtype) const { return dtype == dtype_ ? *this : copy_as(*this, dtype, device_); }

void Array::copy_to_host(std::span<std::byte> destination) const {
  require_host_bytes(*this, destination.size());
  if (size() > 0) wrap(destination.data(), shape_, dtype_).assign(*this);
}

void Array::copy_from_host(std::span<const std::byte> source) const {
  require_host_bytes(*this, source.size());
  if (size() > 0) assign(wrap(const_cast<std::byte*>(source.data()), shape_, dtype_));
}

}  // namespace ketwarp
