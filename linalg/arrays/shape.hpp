// Facts about shapes, types and views, and the checks that operations make of their operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>

namespace ketwarp::detail {

using Extents = std::vector<std::int64_t>;

// "(2, 3)"
[[nodiscard]] std::string shape_text(const Extents& shape);
[[nodiscard]] std::size_t byte_count(const Array& array);
// From 0 to rank - 1, where `axis` may count from the end.
[[nodiscard]] int checked_axis(const Array& array, int axis);

[[nodiscard]] bool is_single_precision(DType dtype);
[[nodiscard]] DType complex_type(DType dtype);
// The narrowest type that holds both.
[[nodiscard]] DType common_type(DType a, DType b);

// Whether the two address the same elements in the same order.
[[nodiscard]] bool is_same_view(const Array& a, const Array& b);
// Whether their ranges of addresses meet, which they also do for views that only interleave.
[[nodiscard]] bool may_overlap(const Array& a, const Array& b);
// A view, which does not keep the elements alive, with another shape and strides. A stride of 0 repeats.
[[nodiscard]] Array restrided(const Array& array, Extents shape, Extents strides);

// Cuts a view into pieces of at most 64 MiB, and visits them in row-major order.
void for_each_piece(const Array& array, const std::function<void(const Array&)>& visit);

// Each throws ErrorKind::invalid_input, naming `operation`.
void require_initialised(const char* operation, const Array& array);
void require_matrices(const char* operation, const Array& array);
void require_same_device(const char* operation, const Array& a, const Array& b);
void require_same_shape(const char* operation, const Array& a, const Array& b);
void require_writable(const char* operation, const Array& array);
void require_output(const char* operation, const Array& out, const Extents& shape, DType dtype,
                    Device device);

}  // namespace ketwarp::detail
