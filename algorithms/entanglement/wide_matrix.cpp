#include "algorithms/entanglement/wide_matrix.hpp"

#include <algorithm>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/operations.hpp>

namespace ketwarp::detail {
namespace {

// Several times as wide as it is high, or what is carried from block to block would be most of the work.
std::int64_t block_columns(const Array& matrix, std::int64_t block_elements) {
  const std::int64_t rows = matrix.extent(0);
  return std::min(matrix.extent(1), std::max(block_elements / rows, 8 * rows));
}

}  // namespace

// A QR factorisation keeps singular values, so the triangle R stands for all the columns seen so far.
Array wide_singular_values(const Array& matrix, std::int64_t block_elements) {
  const std::int64_t rows = matrix.extent(0);
  const std::int64_t width = block_columns(matrix, block_elements);
  if (width == matrix.extent(1)) return linalg::singular_values(matrix.as(DType::complex128));
  const Array stack = Array::zeros({rows, rows + width}, DType::complex128, matrix.device());
  const Array triangle = stack.slice(1, 0, rows);
  for (std::int64_t first = 0; first < matrix.extent(1); first += width) {
    stack.slice(1, rows, rows + width).assign(matrix.slice(1, first, first + width));
    triangle.assign(linalg::qr(stack.transposed()).r.transposed());
  }
  return linalg::singular_values(triangle);
}

Array wide_gram(const Array& matrix, std::int64_t block_elements) {
  const std::int64_t width = block_columns(matrix, block_elements);
  if (width == matrix.extent(1) && width <= 8 * matrix.extent(0)) return linalg::gram(matrix);
  const auto gram_of_block = [&](std::int64_t first) {
    return linalg::gram(matrix.slice(1, first, first + width).as(DType::complex128));
  };
  const Array sum = gram_of_block(0);
  for (std::int64_t first = width; first < matrix.extent(1); first += width)
    linalg::add_scaled(sum, 1, gram_of_block(first));
  return sum.as(matrix.dtype());
}

}  // namespace ketwarp::detail
