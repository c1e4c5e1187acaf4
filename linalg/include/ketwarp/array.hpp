#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/device.hpp>

namespace ketwarp {

enum class DType : std::uint8_t { complex128, complex64, float64, float32 };

/// How the last two axes lie in memory. Any axes before them are outermost, in row-major order.
enum class Order : std::uint8_t { row_major, column_major };

/// Bytes in one element.
[[nodiscard]] std::size_t size_of(DType dtype);
[[nodiscard]] std::string_view to_string(DType dtype);
[[nodiscard]] constexpr bool is_complex(DType dtype) {
  return dtype == DType::complex128 || dtype == DType::complex64;
}

/// A handle to a strided array on one device. Copies and views share the elements, which live until the
/// last handle goes; `const` applies to the handle, as with a pointer. Axes count from 0, or from -1
/// for the last. Every call returns with its work done.
class Array {
 public:
  /// No axes, no elements and no memory.
  Array() = default;

  /// Row-major and uninitialised. Throws ErrorKind::out_of_memory if it does not fit.
  [[nodiscard]] static Array empty(std::vector<std::int64_t> shape, DType dtype, Device device = {});
  [[nodiscard]] static Array zeros(std::vector<std::int64_t> shape, DType dtype, Device device = {});
  [[nodiscard]] static Array identity(std::int64_t order, DType dtype, Device device = {});
  /// A view of memory on `device` that the caller owns and keeps alive. No strides means row-major. On a
  /// GPU, `data` must be aligned to a whole element, and the caller's own work on it must have finished.
  [[nodiscard]] static Array wrap(void* data, std::vector<std::int64_t> shape, DType dtype,
                                  Device device = {}, std::vector<std::int64_t> strides = {});

  /// The number of axes.
  [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
  [[nodiscard]] std::int64_t extent(int axis) const;
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }
  /// In elements, not bytes. They may be negative.
  [[nodiscard]] const std::vector<std::int64_t>& strides() const { return strides_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] Device device() const { return device_; }
  /// The number of elements.
  [[nodiscard]] std::int64_t size() const;
  /// Whether the elements lie in row-major order without gaps.
  [[nodiscard]] bool is_contiguous() const;
  /// The first element, in the memory of device().
  [[nodiscard]] void* data() const { return data_.get(); }

  /// A view of the indices `begin` to `end - 1` of one axis, `step` apart. A negative step starts
  /// at `end - 1` and goes down.
  [[nodiscard]] Array slice(int axis, std::int64_t begin, std::int64_t end, std::int64_t step = 1) const;
  /// A view of one index of an axis, without that axis.
  [[nodiscard]] Array at(int axis, std::int64_t index) const;
  /// A view with the last two axes swapped.
  [[nodiscard]] Array transposed() const;
  /// A view whose axis `i` is this array's axis `axes[i]`.
  [[nodiscard]] Array permuted(const std::vector<int>& axes) const;
  /// A view of each matrix's diagonal, as one axis in place of the last two.
  [[nodiscard]] Array diagonal() const;
  /// A view of interleaved reals as complex numbers, which halves the last axis. That axis must have no
  /// gaps, and its extent and the other strides must be even.
  [[nodiscard]] Array interleaved_as_complex() const;
  /// A view of a contiguous array, with as many elements in another shape.
  [[nodiscard]] Array reshape(std::vector<std::int64_t> shape) const;

  /// Always a new array, without gaps.
  [[nodiscard]] Array copy(Order order = Order::row_major) const;
  /// This very view if it is on `device` already; otherwise a row-major copy there.
  [[nodiscard]] Array to(Device device) const;
  /// This very view if it has that type already; otherwise a row-major copy, converted as by assign().
  [[nodiscard]] Array as(DType dtype) const;
  /// Overwrites the elements with those of `source`, which has the same shape, any type and any device, and
  /// may overlap this view. From complex to real, the imaginary parts are dropped.
  void assign(const Array& source) const;

  /// Moves the elements of this view, and no others, in row-major order. The host memory must have exactly
  /// their size; `std::as_bytes` and `std::as_writable_bytes` make such spans. Returns with the copy done.
  void copy_to_host(std::span<std::byte> destination) const;
  void copy_from_host(std::span<const std::byte> source) const;

 private:
  // The same view, starting `elements` further on.
  [[nodiscard]] Array advanced(std::int64_t elements) const;

  std::shared_ptr<std::byte> data_;  // Points at this view's first element and owns the whole allocation.
  std::vector<std::int64_t> shape_;
  std::vector<std::int64_t> strides_;
  DType dtype_ = DType::complex128;
  Device device_;
};

/// The type, shape and device, then the elements. Of a large array, only the edges are read and shown.
[[nodiscard]] std::string to_string(const Array& array);
std::ostream& operator<<(std::ostream& stream, const Array& array);

}  // namespace ketwarp
