#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <ketwarp/device.hpp>

namespace ketwarp {

enum class DType : std::uint8_t { complex128, complex64, float64, float32 };

/// Bytes in one element.
[[nodiscard]] std::size_t size_of(DType dtype);
[[nodiscard]] std::string_view to_string(DType dtype);

/// A handle to a strided array on one device. Copies and views share the elements, which live until the
/// last handle goes; `const` applies to the handle, as with a pointer.
class Array {
 public:
  /// No axes, no elements and no memory.
  Array() = default;

  /// Row-major and uninitialised. Throws ErrorKind::out_of_memory if it does not fit.
  [[nodiscard]] static Array empty(std::vector<std::int64_t> shape, DType dtype, Device device = {});

  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }
  /// In elements, not bytes.
  [[nodiscard]] const std::vector<std::int64_t>& strides() const { return strides_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] Device device() const { return device_; }
  /// The number of elements.
  [[nodiscard]] std::int64_t size() const;
  /// Whether the elements lie in row-major order without gaps.
  [[nodiscard]] bool is_contiguous() const;
  /// The first element, in the memory of device().
  [[nodiscard]] void* data() const { return data_.get(); }

  /// A view of the indices `begin` to `end - 1` of one axis.
  [[nodiscard]] Array slice(int axis, std::int64_t begin, std::int64_t end) const;
  /// A view of a contiguous array, with as many elements in another shape.
  [[nodiscard]] Array reshape(std::vector<std::int64_t> shape) const;

  /// Moves the elements of this view, and no others, in row-major order. The host memory must have exactly
  /// their size; `std::as_bytes` and `std::as_writable_bytes` make such spans. Returns with the copy done.
  void copy_to_host(std::span<std::byte> destination) const;
  void copy_from_host(std::span<const std::byte> source) const;

 private:
  std::shared_ptr<std::byte> data_;  // Points at this view's first element and owns the whole allocation.
  std::vector<std::int64_t> shape_;
  std::vector<std::int64_t> strides_;
  DType dtype_ = DType::complex128;
  Device device_;
};

}  // namespace ketwarp
