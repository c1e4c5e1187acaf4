// The two methods for the SVD. Eigen 3.4's BDCSVD can be wrong where many singular values are equal or zero,
// as they are for quantum states, and its JacobiSVD has no sweep limit; so both are built from smaller parts.
#include <numeric>

#include <Eigen/Householder>
#include <Eigen/SVD>

#include "linalg/solvers/cpu/bidiagonal.hpp"
#include "linalg/solvers/cpu/cpu_routines.hpp"
#include "linalg/solvers/cpu/dense.hpp"

namespace ketwarp::detail {
namespace {

using Eigen::Index;

// A = U diag(values) V^H, where the values have any order and any phase. U and V may have no rows.
template <class Scalar>
struct RawSvd {
  Dense<Scalar> u;
  std::vector<Scalar> values;
  Dense<Scalar> v;
};

linalg::BatchedSvd new_factors(const Array& a, std::optional<Basis> basis) {
  const std::int64_t rows = a.extent(1);
  const std::int64_t columns = a.extent(2);
  if (!basis) return {.s = new_values(a, columns)};
  return {.u = new_batch(a, rows, basis == Basis::full ? rows : columns),
          .s = new_values(a, columns),
          .vh = new_batch(a, columns, columns)};
}

template <class Scalar>
void store_sorted(const RawSvd<Scalar>& raw, const linalg::BatchedSvd& factors, std::int64_t index) {
  std::vector<Index> order(raw.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return std::abs(raw.values[i]); });
  std::vector<double> values(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) values[i] = std::abs(raw.values[order[i]]);
  store(values.data(), factors.s, index);
  if (factors.u.size() == 0) return;

  Dense<Scalar> u = raw.u;
  Dense<Scalar> vh(raw.v.cols(), raw.v.rows());
  for (Index i = 0; i < vh.rows(); ++i) {
    const bool has_phase = values[i] >= std::numeric_limits<double>::min();
    u.col(i) = raw.u.col(order[i]) * (has_phase ? raw.values[order[i]] / values[i] : Scalar(1));
    vh.row(i) = raw.v.col(order[i]).adjoint();
  }
  store(u.data(), factors.u, index);
  store(vh.data(), factors.vh, index);
}

// H = I - tau w w^H, with w = (1, tail), takes a vector to (length, 0, ...) for a real length of either sign.
template <class Scalar>
struct Reflection {
  explicit Reflection(const DenseVector<Scalar>& vector) : tail(vector.size() - 1) {
    vector.makeHouseholder(tail, tau, length);
  }

  DenseVector<Scalar> tail;
  Scalar tau = 0;
  double length = 0;
};

// The first columns of the product of the adjoints. Each reflection acts on as many last rows as it is long.
template <class Scalar>
Dense<Scalar> accumulate(const std::vector<Reflection<Scalar>>& reflections, Index rows, Index columns) {
  Dense<Scalar> product = Dense<Scalar>::Identity(rows, columns);
  DenseVector<Scalar> scratch(columns);
  for (auto h = reflections.rbegin(); h != reflections.rend(); ++h) {
    const Index first = rows - 1 - h->tail.size();
    product.block(first, first, rows - first, columns - first)
        .applyHouseholderOnTheLeft(h->tail, Eigen::numext::conj(h->tau), scratch.data());
  }
  return product;
}

template <class Scalar>
RealColumns real_columns(Dense<Scalar>& matrix) {
  constexpr std::size_t kParts = Eigen::NumTraits<Scalar>::IsComplex ? 2 : 1;
  return {reinterpret_cast<double*>(matrix.data()), kParts * static_cast<std::size_t>(matrix.rows())};
}

// With `left_vectors` 0, it finds the values only. Returns whether it converged.
template <class Scalar>
bool by_bidiagonalization(Dense<Scalar>& a, Index left_vectors, RawSvd<Scalar>& raw) {
  const Index rows = a.rows();
  const Index columns = a.cols();
  std::vector<Reflection<Scalar>> left;
  std::vector<Reflection<Scalar>> right;
  Bidiagonal b;
  DenseVector<Scalar> scratch(rows);
  for (Index k = 0; k < columns; ++k) {
    const Index rest = columns - k - 1;
    const Reflection<Scalar>& h = left.emplace_back(a.col(k).tail(rows - k));
    b.diagonal.push_back(h.length);
    if (rest == 0) break;
    a.block(k, k + 1, rows - k, rest).applyHouseholderOnTheLeft(h.tail, h.tau, scratch.data());
    const Reflection<Scalar>& g = right.emplace_back(a.row(k).tail(rest).adjoint());
    b.above.push_back(g.length);
    a.block(k + 1, k + 1, rows - k - 1, rest)
        .applyHouseholderOnTheRight(g.tail, Eigen::numext::conj(g.tau), scratch.data());
  }
  if (left_vectors > 0) {
    raw.u = accumulate(left, rows, left_vectors);
    raw.v = accumulate(right, columns, columns);
  }
  const bool converged = diagonalize(b, real_columns(raw.u), real_columns(raw.v));
  raw.values.assign(b.diagonal.begin(), b.diagonal.end());
  return converged;
}

template <class Scalar>
using Pair = Eigen::Matrix<Scalar, 2, 2>;

// Replaces two rows or columns, as a matrix of two columns, by its product with `mix`.
template <class Scalar>
void mix_lines(Scalar* first, Scalar* second, Index count, Index stride, const Pair<Scalar>& mix) {
  for (Index i = 0; i < count * stride; i += stride) {
    const Scalar x = first[i];
    const Scalar y = second[i];
    first[i] = x * mix(0, 0) + y * mix(1, 0);
    second[i] = x * mix(0, 1) + y * mix(1, 1);
  }
}

// Clears the entries (p, q) and (q, p) with the SVD of their 2 x 2 block.
template <class Scalar>
void clear_pair(Dense<Scalar>& a, Index p, Index q, RawSvd<Scalar>& raw) {
  Pair<Scalar> block;
  block << a(p, p), a(p, q), a(q, p), a(q, q);
  const Eigen::JacobiSVD<Pair<Scalar>, Eigen::NoQRPreconditioner> small(
      block, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Pair<Scalar> u = small.matrixU();
  Pair<Scalar> v = small.matrixV();
  // Undoes the sorting: a swap could carry entries past the sweep, again and again.
  if (std::norm(u(0, 0)) + std::norm(v(0, 0)) < 1) {
    u.col(0).swap(u.col(1));
    v.col(0).swap(v.col(1));
  }
  const Index order = a.rows();
  mix_lines<Scalar>(&a(p, 0), &a(q, 0), order, order, u.conjugate());
  mix_lines(&a(0, p), &a(0, q), order, 1, v);
  a(p, q) = a(q, p) = 0;
  if (raw.u.size() == 0) return;
  mix_lines(&raw.u(0, p), &raw.u(0, q), order, 1, u);
  mix_lines(&raw.v(0, p), &raw.v(0, q), order, 1, v);
}

template <class Scalar>
double off_diagonal_norm(const Dense<Scalar>& a) {
  double sum = 0;
  for (Index column = 0; column < a.cols(); ++column) {
    sum += a.col(column).head(column).squaredNorm() + a.col(column).tail(a.rows() - column - 1).squaredNorm();
  }
  return std::sqrt(sum);
}

// Kogbetliantz's two-sided method, which keeps U and V unitary whatever the rank. Returns all but the
// factors.
template <class Scalar>
linalg::JacobiSvd by_sweeps(Dense<Scalar>& a, const linalg::JacobiOptions& options, RawSvd<Scalar>& raw) {
  const Index order = a.rows();
  if (options.vectors) raw.u = raw.v = Dense<Scalar>::Identity(order, order);
  const double goal = options.tolerance * a.norm();
  const double negligible = goal / static_cast<double>(order);
  linalg::JacobiSvd report = {.residual = off_diagonal_norm(a)};
  for (; report.residual > goal && report.sweeps < options.max_sweeps; ++report.sweeps) {
    for (Index p = 0; p < order; ++p) {
      for (Index q = p + 1; q < order; ++q) {
        if (std::max(std::abs(a(p, q)), std::abs(a(q, p))) > negligible) clear_pair(a, p, q, raw);
      }
    }
    report.residual = off_diagonal_norm(a);
  }
  report.converged = report.residual <= goal;
  for (Index i = 0; i < order; ++i) raw.values.push_back(a(i, i));
  return report;
}

}  // namespace

linalg::BatchedSvd CpuRoutines::svd(const Array& a, std::optional<Basis> basis) const {
  linalg::BatchedSvd factors = new_factors(a, basis);
  for_each_matrix(a, [&]<class Scalar>(Dense<Scalar> matrix, std::int64_t index) {
    RawSvd<Scalar> raw;
    const bool converged = by_bidiagonalization(matrix, basis ? factors.u.extent(2) : 0, raw);
    factors.status.push_back(converged ? MatrixStatus::ok : MatrixStatus::not_converged);
    store_sorted(raw, factors, index);
  });
  return factors;
}

linalg::JacobiSvd CpuRoutines::svd_jacobi(const Array& a, const linalg::JacobiOptions& options) const {
  const linalg::BatchedSvd factors =
      new_factors(a, options.vectors ? std::optional(Basis::thin) : std::nullopt);
  linalg::JacobiSvd result;
  for_each_matrix(a, [&]<class Scalar>(Dense<Scalar> matrix, std::int64_t index) {
    RawSvd<Scalar> raw;
    result = by_sweeps(matrix, options, raw);
    store_sorted(raw, factors, index);
  });
  result.factors = {factors.u, factors.s, factors.vh};
  return result;
}

}  // namespace ketwarp::detail
