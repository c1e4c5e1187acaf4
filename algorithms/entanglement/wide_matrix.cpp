#include "algorithms/entanglement/wide_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/operations.hpp>

namespace ketwarp::detail {
namespace {

// cuBLAS takes fewer rows no quicker than so many.
constexpr std::int64_t kFewestRowsOnGpu = 16;
// Up to this order, the host decomposes a matrix in less time than a GPU's launches take.
constexpr std::int64_t kLargestOnHost = 64;

Array diagonal_of(const std::vector<double>& entries, Device device) {
  const std::int64_t order = std::ssize(entries);
  const Array matrix = Array::zeros({order, order}, DType::complex128);
  for (std::int64_t k = 0; k < order; ++k)
    static_cast<std::complex<double>*>(matrix.data())[k * (order + 1)] = entries[k];
  return matrix.to(device);
}

// In double precision, of the matrix or, if there is a `left`, of their product.
Array gram_in_double(const Array& matrix, const Array& left, std::int64_t block_elements) {
  const std::int64_t rows = matrix.extent(0);
  const bool on_gpu = matrix.device().is_gpu();
  // Each row is cut into so many, whose products with themselves add up to its own.
  const std::int64_t cuts = on_gpu && matrix.extent(1) >= kWide * kFewestRowsOnGpu * kFewestRowsOnGpu
                                ? std::max<std::int64_t>(kFewestRowsOnGpu / rows, 1)
                                : 1;
  const Array cut = matrix.reshape({rows * cuts, matrix.extent(1) / cuts});
  const Array factor =
      left.size() == 0 ? left
                       : linalg::kronecker_product(left, diagonal_of(std::vector(cuts, 1.0), left.device()))
                             .to(matrix.device());

  const bool needs_copies = factor.size() != 0 || matrix.dtype() != DType::complex128;
  // Rounding adds up in a long sum of equal terms. linalg cuts a few rows of this length into short sums
  // itself.
  constexpr std::int64_t kLongestRow = std::int64_t{1} << 22;
  constexpr std::int64_t kFewRows = 64;
  const std::int64_t most =
      on_gpu && !needs_copies && rows <= kFewRows ? kLongestRow : block_elements / cut.extent(0);
  const std::int64_t width = std::min(cut.extent(1), std::max(most, kWide * cut.extent(0)));
  const auto gram_of_block = [&](std::int64_t first) {
    const Array block = cut.slice(1, first, first + width).as(DType::complex128);
    return linalg::gram(factor.size() == 0 ? block : linalg::matmul(factor, block));
  };
  Array sum = gram_of_block(0);
  for (std::int64_t first = width; first < cut.extent(1); first += width)
    linalg::add_scaled(sum, 1, gram_of_block(first));
  if (rows <= kLargestOnHost) sum = sum.to(Device::cpu());
  if (cuts == 1) return sum;

  const Array traced = Array::zeros({rows, rows}, DType::complex128);
  for (std::int64_t k = 0; k < cuts; ++k)
    linalg::add_scaled(traced, 1, sum.slice(0, k, rows * cuts, cuts).slice(1, k, rows * cuts, cuts));
  return traced;
}

std::vector<double> roots_of(const Array& eigenvalues) {
  std::vector<double> roots(eigenvalues.size());
  eigenvalues.as(DType::float64).copy_to_host(std::as_writable_bytes(std::span(roots)));
  for (double& root : roots) root = std::sqrt(std::max(root, 0.0));
  return roots;
}

Array descending(std::vector<double> ascending) {
  std::ranges::reverse(ascending);
  return Array::wrap(ascending.data(), {std::ssize(ascending)}, DType::float64).copy();
}

}  // namespace

// A Gram matrix loses the values below 1e-8 of the largest. But its eigenvectors turn those into rows of
// their own, which are as short. The turned matrix's Gram matrix is D C D, with the rows' lengths in D, and
// each entry of C is right to rounding. With C = V E^2 V^H, the singular values are those of D V E.
Array wide_singular_values(const Array& matrix, std::int64_t block_elements) {
  if (matrix.extent(1) <= kWide * matrix.extent(0))
    return linalg::singular_values(matrix.as(DType::complex128));
  const linalg::Eigensystem first = linalg::eigh(gram_in_double(matrix, {}, block_elements));
  std::vector<double> roots = roots_of(first.values);
  constexpr double kHarmlessRatio = 16;
  if (matrix.dtype() == DType::complex64 || kHarmlessRatio * roots.front() >= roots.back())
    return descending(roots);
  const Device device = first.vectors.device();
  const Array turn = linalg::adjoint(first.vectors);
  const Array graded = gram_in_double(matrix, turn, block_elements);
  const std::int64_t order = graded.extent(0);
  const Array diagonal =
      graded.reshape({order * order}).slice(0, 0, order * order, order + 1).to(Device::cpu()).copy();
  for (std::int64_t k = 0; k < order; ++k)
    roots[k] = std::sqrt(static_cast<std::complex<double>*>(diagonal.data())[k].real());
  const Array lengths = diagonal_of(roots, device);
  for (double& root : roots) root = root > 0 ? 1 / root : 0;
  const Array inverse = diagonal_of(roots, device);
  const linalg::Eigensystem second = linalg::eigh(linalg::matmul(linalg::matmul(inverse, graded), inverse));
  return linalg::singular_values(
      linalg::matmul(linalg::matmul(lengths, second.vectors), diagonal_of(roots_of(second.values), device)));
}

Array wide_gram(const Array& matrix, std::int64_t block_elements) {
  if (matrix.extent(1) <= kWide * matrix.extent(0)) return linalg::gram(matrix);
  return gram_in_double(matrix, {}, block_elements).as(matrix.dtype()).to(matrix.device());
}

Array singular_values_from_gram(const Array& matrix) {
  return descending(roots_of(linalg::eigvalsh(wide_gram(matrix))));
}

}  // namespace ketwarp::detail
