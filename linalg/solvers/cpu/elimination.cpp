// LU and Cholesky.
#include <Eigen/Cholesky>

#include "linalg/solvers/cpu/cpu_routines.hpp"
#include "linalg/solvers/cpu/dense.hpp"

namespace ketwarp::detail {
namespace {

using Eigen::Index;

template <class Scalar>
Index eliminate_column(Dense<Scalar>& a, Index column) {
  const auto size = [&](Index row) {
    return std::abs(std::real(a(row, column))) + std::abs(std::imag(a(row, column)));
  };
  Index pivot = column;
  for (Index row = column + 1; row < a.rows(); ++row) {
    if (size(row) > size(pivot)) pivot = row;
  }
  if (size(pivot) == 0) return pivot;
  a.row(column).swap(a.row(pivot));
  for (Index row = column + 1; row < a.rows(); ++row) a(row, column) /= a(column, column);
  return pivot;
}

// Applies the eliminated columns [begin, middle) to the columns [middle, end).
template <class Scalar>
void update_columns(Dense<Scalar>& a, Index begin, Index middle, Index end) {
  const Index done = middle - begin;
  const Index below = a.rows() - middle;
  auto upper = a.block(begin, middle, done, end - middle);
  a.block(begin, begin, done, done).template triangularView<Eigen::UnitLower>().solveInPlace(upper);
  a.block(middle, middle, below, end - middle).noalias() -= a.block(middle, begin, below, done) * upper;
}

// Eigen's own LU takes only square matrices. Halving the columns puts nearly all the work into products.
template <class Scalar>
void eliminate(Dense<Scalar>& a, Index begin, Index end, std::int64_t* swaps) {
  if (end - begin == 1) {
    swaps[begin] = eliminate_column(a, begin);
    return;
  }
  const Index middle = (begin + end) / 2;
  eliminate(a, begin, middle, swaps);
  update_columns(a, begin, middle, end);
  eliminate(a, middle, end, swaps);
}

}  // namespace

Pivots CpuRoutines::factor_lu(const Array& a) const {
  const Index steps = std::min(a.extent(1), a.extent(2));
  Pivots pivots = {.swaps = std::vector<std::int64_t>(static_cast<std::size_t>(a.extent(0) * steps))};
  for_each_matrix(a, [&]<class Scalar>(Dense<Scalar> matrix, std::int64_t index) {
    eliminate(matrix, 0, steps, &pivots.swaps[index * steps]);
    if (matrix.cols() > steps) update_columns(matrix, 0, steps, matrix.cols());
    const bool singular = (matrix.diagonal().array() == Scalar(0)).any();
    pivots.status.push_back(singular ? MatrixStatus::singular : MatrixStatus::ok);
    store(matrix.data(), a, index);
  });
  return pivots;
}

void CpuRoutines::solve_lu(const Array& lu, const Pivots& pivots, bool adjoint, const Array& b) const {
  for_each_matrix(lu, [&]<class Scalar>(Dense<Scalar> factors, std::int64_t index) {
    const Index order = factors.rows();
    const std::int64_t* const swaps = &pivots.swaps[index * order];
    Dense<Scalar> x = load<Scalar>(b, index);
    if (adjoint) {
      factors.adjointInPlace();
      factors.template triangularView<Eigen::Lower>().solveInPlace(x);
      factors.template triangularView<Eigen::UnitUpper>().solveInPlace(x);
      for (Index row = order; row-- > 0;) x.row(row).swap(x.row(swaps[row]));
    } else {
      for (Index row = 0; row < order; ++row) x.row(row).swap(x.row(swaps[row]));
      factors.template triangularView<Eigen::UnitLower>().solveInPlace(x);
      factors.template triangularView<Eigen::Upper>().solveInPlace(x);
    }
    store(x.data(), b, index);
  });
}

bool CpuRoutines::factor_cholesky(const Array& a) const {
  bool definite = false;
  for_each_matrix(a, [&]<class Scalar>(Dense<Scalar> matrix, std::int64_t index) {
    definite = Eigen::LLT<Eigen::Ref<Dense<Scalar>>>(matrix).info() == Eigen::Success;
    store(matrix.data(), a, index);
  });
  return definite;
}

}  // namespace ketwarp::detail
