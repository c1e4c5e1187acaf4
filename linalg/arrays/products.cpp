// Brings the operands of products into a form that BLAS takes, copying only those that have none.
#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "linalg/arrays/elementwise.hpp"
#include "linalg/arrays/routines.hpp"
#include "linalg/arrays/shape.hpp"

namespace ketwarp::linalg {
namespace {

using detail::BlasMatrices;
using detail::Extents;
using detail::Map;
using detail::restrided;

[[noreturn]] void refuse_shapes(const char* operation, const Array& a, const Array& b, const char* reason) {
  throw Error(ErrorKind::invalid_input,
              fmt::format("{}: cannot multiply shapes {} and {}: {}", operation,
                          detail::shape_text(a.shape()), detail::shape_text(b.shape()), reason));
}

Extents batch_shape(const Array& a) { return {a.shape().begin(), a.shape().end() - std::min(a.rank(), 2)}; }

std::int64_t batch_size(const Array& matrices) {
  return matrices.size() / (matrices.extent(-1) * matrices.extent(-2));
}

// The one forward step that leads through all the batch axes, if there is one.
std::optional<std::int64_t> batch_stride(const Array& matrices) {
  std::int64_t stride = 0;
  std::int64_t count = 1;
  for (int axis = matrices.rank() - 2; axis-- > 0; count *= matrices.shape()[axis]) {
    if (matrices.shape()[axis] == 1) continue;
    if (count == 1) stride = matrices.strides()[axis];
    if (stride < 0 || matrices.strides()[axis] != stride * count) return std::nullopt;
  }
  return stride;
}

std::optional<BlasMatrices> blas_form(const Array& matrices) {
  const std::optional<std::int64_t> step = batch_stride(matrices);
  if (!step) return std::nullopt;
  const std::int64_t rows = matrices.extent(-2);
  const std::int64_t columns = matrices.extent(-1);
  const std::int64_t down = matrices.strides()[matrices.rank() - 2];
  const std::int64_t across = matrices.strides().back();
  // The stride of an axis with one element means nothing.
  if ((columns == 1 || across == 1) && (rows == 1 || down >= columns)) {
    return BlasMatrices{matrices.data(), rows, columns, Order::row_major, rows == 1 ? columns : down, *step};
  }
  if ((rows == 1 || down == 1) && (columns == 1 || across >= rows)) {
    return BlasMatrices{
        matrices.data(), rows, columns, Order::column_major, columns == 1 ? rows : across, *step};
  }
  return std::nullopt;
}

Array blas_operand(const Array& matrices, DType dtype) {
  return matrices.dtype() != dtype || blas_form(matrices) ? matrices.as(dtype) : matrices.copy();
}

void run(Device device, const detail::BlasProduct& product) {
  if (device.is_gpu()) {
    detail::gpu_multiply(device.index(), product);
  } else {
    detail::cpu_multiply(product);
  }
}

// All three have at least two axes and one element.
void multiply_matrices(const Array& a, const Array& b, const Array& out) {
  const std::optional<BlasMatrices> target = blas_form(out);
  if (!target || detail::may_overlap(out, a) || detail::may_overlap(out, b)) {
    out.assign(matmul(a, b));
  } else if (target->order == Order::column_major) {
    multiply_matrices(b.transposed(), a.transposed(), out.transposed());
  } else {
    const Array left = blas_operand(a, out.dtype());
    const Array right = blas_operand(b, out.dtype());
    run(out.device(), {out.dtype(), batch_size(out), *blas_form(left), *blas_form(right), *target});
  }
}

// A view with a new axis of one element, placed before the last `following` axes.
Array with_unit_axis(const Array& array, int following) {
  Extents shape = array.shape();
  Extents strides = array.strides();
  shape.insert(shape.end() - following, 1);
  strides.insert(strides.end() - following, 1);
  return restrided(array, shape, strides);
}

Extents product_shape(const Array& a, const Array& b) {
  detail::require_same_device("matmul", a, b);
  if (a.rank() == 0 || b.rank() == 0) refuse_shapes("matmul", a, b, "each needs at least one axis");
  if (a.extent(-1) != b.extent(b.rank() == 1 ? -1 : -2))
    refuse_shapes("matmul", a, b, "the inner extents differ");
  if (a.rank() > 2 && b.rank() > 2 && batch_shape(a) != batch_shape(b)) {
    refuse_shapes("matmul", a, b, "the batches differ");
  }
  Extents shape = batch_shape(a.rank() > 2 ? a : b);
  if (a.rank() > 1) shape.push_back(a.extent(-2));
  if (b.rank() > 1) shape.push_back(b.extent(-1));
  return shape;
}

// A few long rows make too few tiles of output to occupy a device. This many slices of the columns are then
// multiplied as a batch, and summed.
std::int64_t gram_slices(const Array& a) {
  constexpr std::int64_t kMostRows = 256;
  constexpr std::int64_t kNarrowestSlice = 4096;
  constexpr std::int64_t kMostSlices = 1024;
  constexpr std::int64_t kMostPartialElements = 1 << 22;
  if (a.rank() != 2 || a.extent(0) > kMostRows) return 1;
  return std::min(
      {a.extent(1) / kNarrowestSlice, kMostSlices, kMostPartialElements / (a.extent(0) * a.extent(0))});
}

void gram_by_slices(const Array& a, std::int64_t slices, const Array& out) {
  const std::int64_t rows = a.extent(0);
  const std::int64_t width = a.extent(1) / slices;
  const Array parts =
      gram(restrided(a, {slices, rows, width}, {width * a.strides()[1], a.strides()[0], a.strides()[1]}));
  const Array ones = Array::empty({slices}, a.dtype(), a.device());
  detail::fill_elements(ones, 1);
  matmul(ones, parts.reshape({slices, rows * rows}), out.reshape({rows * rows}));
  if (slices * width < a.extent(1)) add_scaled(out, 1, gram(a.slice(1, slices * width, a.extent(1))));
}

void gram_at_once(const Array& a, const Array& out) {
  const BlasMatrices left = *blas_form(a);
  BlasMatrices right = left;
  std::swap(right.rows, right.columns);
  right.order = left.order == Order::row_major ? Order::column_major : Order::row_major;
  run(a.device(), {a.dtype(), batch_size(a), left, right, *blas_form(out), true});
  if (a.device().is_gpu() && is_complex(a.dtype()) && left.order == Order::column_major) {
    detail::map_elements(Map::conjugate, out, out);
  }
}

// Every element of `a` times every element of `b`, with their axes interleaved: a's first, b's first, and so
// on.
Array all_pairs(Map map, const Array& a, const Array& b) {
  Extents shape;
  Extents a_strides;
  Extents b_strides;
  for (int axis = 0; axis < a.rank(); ++axis) {
    shape.insert(shape.end(), {a.extent(axis), b.extent(axis)});
    a_strides.insert(a_strides.end(), {a.strides()[axis], 0});
    b_strides.insert(b_strides.end(), {0, b.strides()[axis]});
  }
  Array result = Array::empty(shape, detail::common_type(a.dtype(), b.dtype()), a.device());
  detail::map_elements(map, result, restrided(a, shape, a_strides), restrided(b, shape, b_strides));
  return result;
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  Array result = Array::empty(product_shape(a, b), detail::common_type(a.dtype(), b.dtype()), a.device());
  matmul(a, b, result);
  return result;
}

void matmul(const Array& a, const Array& b, const Array& out) {
  detail::require_output("matmul", out, product_shape(a, b), detail::common_type(a.dtype(), b.dtype()),
                         a.device());
  if (out.size() == 0 || a.extent(-1) == 0) {
    detail::fill_elements(out, 0);
    return;
  }
  const Array with_columns = b.rank() == 1 ? with_unit_axis(out, 0) : out;
  multiply_matrices(a.rank() == 1 ? with_unit_axis(a, 1) : a, b.rank() == 1 ? with_unit_axis(b, 0) : b,
                    a.rank() == 1 ? with_unit_axis(with_columns, 1) : with_columns);
}

Array gram(const Array& a) {
  detail::require_matrices("gram", a);
  Extents shape = a.shape();
  shape.back() = a.extent(-2);
  if (a.size() == 0) return Array::zeros(shape, a.dtype(), a.device());
  Array result = Array::empty(shape, a.dtype(), a.device());
  const Array operand = blas_operand(a, a.dtype());
  if (const std::int64_t slices = gram_slices(operand); slices > 1) {
    gram_by_slices(operand, slices, result);
  } else {
    gram_at_once(operand, result);
  }
  detail::mirror_lower_triangle(result);
  return result;
}

Array outer_product(const Array& a, const Array& b) {
  detail::require_same_device("outer_product", a, b);
  if (a.rank() != 1 || b.rank() != 1) refuse_shapes("outer_product", a, b, "both must be vectors");
  return all_pairs(Map::multiply_conjugate, a, b);
}

Array kronecker_product(const Array& a, const Array& b) {
  detail::require_same_device("kronecker_product", a, b);
  if (a.rank() != b.rank() || a.rank() < 1 || a.rank() > 2) {
    refuse_shapes("kronecker_product", a, b, "both must be vectors, or both matrices");
  }
  const Array pairs = all_pairs(Map::multiply, a, b);
  Extents shape = a.shape();
  for (int axis = 0; axis < a.rank(); ++axis) shape[axis] *= b.extent(axis);
  return pairs.reshape(shape);
}

}  // namespace ketwarp::linalg
