// Matrix products on the CPU. Threads take tiles of the output, and gather blocks of the operands for Eigen
// in double precision: so one product each for real and complex numbers serves every type and layout.
#include <algorithm>
#include <complex>

#include <Eigen/Core>

#include "linalg/arrays/cpu/share_out.hpp"
#include "linalg/arrays/routines.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::int64_t kTile = 128;
constexpr std::int64_t kDepth = 256;
constexpr double kFewestProductsForThreads = 1 << 17;

struct Corner {
  std::int64_t member;
  std::int64_t row;
  std::int64_t column;
};

std::int64_t offset_of(const BlasMatrices& matrices, Corner at) {
  return at.member * matrices.batch_stride + (matrices.order == Order::row_major
                                                  ? at.row * matrices.leading + at.column
                                                  : at.column * matrices.leading + at.row);
}

// Fills `block`, which has its size already, reading in the order of memory.
template <class Matrix>
void gather(const BlasMatrices& from, DType dtype, Corner corner, bool conjugated, Matrix& block) {
  const bool by_rows = from.order == Order::row_major;
  const std::int64_t first = offset_of(from, corner);
  const std::int64_t lines = by_rows ? block.rows() : block.cols();
  const std::int64_t length = by_rows ? block.cols() : block.rows();
  for (std::int64_t line = 0; line < lines; ++line) {
    for (std::int64_t i = 0; i < length; ++i) {
      const element::Number value = element::load(from.data, dtype, first + line * from.leading + i);
      auto& entry = by_rows ? block(line, i) : block(i, line);
      if constexpr (Eigen::NumTraits<typename Matrix::Scalar>::IsComplex) {
        entry = {value.re, conjugated ? -value.im : value.im};
      } else {
        entry = value.re;
      }
    }
  }
}

template <class Matrix>
class TileMultiplier {
 public:
  explicit TileMultiplier(const BlasProduct& product) : product_(product) {}

  void compute(Corner tile) {
    const std::int64_t rows = std::min(kTile, product_.out.rows - tile.row);
    const std::int64_t columns = std::min(kTile, product_.out.columns - tile.column);
    sum_.setZero(rows, columns);
    for (std::int64_t inner = 0; inner < product_.a.columns; inner += kDepth) {
      const std::int64_t depth = std::min(kDepth, product_.a.columns - inner);
      left_.resize(rows, depth);
      right_.resize(depth, columns);
      gather(product_.a, product_.dtype, {tile.member, tile.row, inner}, false, left_);
      gather(product_.b, product_.dtype, {tile.member, inner, tile.column}, product_.is_gram, right_);
      sum_.noalias() += left_ * right_;
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t first = offset_of(product_.out, {tile.member, tile.row + row, tile.column});
      for (std::int64_t column = 0; column < columns; ++column) {
        const std::complex<double> value = sum_(row, column);
        element::store(product_.out.data, product_.dtype, first + column, {value.real(), value.imag()});
      }
    }
  }

 private:
  const BlasProduct& product_;
  Matrix left_;
  Matrix right_;
  Matrix sum_;
};

template <class Matrix>
void multiply(const BlasProduct& product) {
  const std::int64_t down = (product.out.rows + kTile - 1) / kTile;
  const std::int64_t across = (product.out.columns + kTile - 1) / kTile;
  const std::int64_t tiles = product.batch * down * across;
  const double products = static_cast<double>(product.batch * product.out.rows * product.out.columns) *
                          static_cast<double>(product.a.columns);
  share_out(tiles > 1 && products >= kFewestProductsForThreads, [&](std::int64_t first, std::int64_t step) {
    TileMultiplier<Matrix> multiplier(product);
    for (std::int64_t i = first; i < tiles; i += step) {
      const Corner tile = {i / across / down, i / across % down * kTile, i % across * kTile};
      if (!product.is_gram || tile.column <= tile.row) multiplier.compute(tile);
    }
  });
}

}  // namespace

void cpu_multiply(const BlasProduct& product) {
  if (is_complex(product.dtype)) {
    multiply<Eigen::MatrixXcd>(product);
  } else {
    multiply<Eigen::MatrixXd>(product);
  }
}

}  // namespace ketwarp::detail
