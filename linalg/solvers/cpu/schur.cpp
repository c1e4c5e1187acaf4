#include "linalg/solvers/cpu/schur.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include <Eigen/Eigenvalues>

#include "linalg/solvers/cpu/balance.hpp"
#include "linalg/solvers/cpu/cpu_routines.hpp"
#include "linalg/solvers/cpu/dense.hpp"

namespace ketwarp::detail {
namespace {

using Complex = std::complex<double>;
using Eigen::Index;
using Matrix = Dense<Complex>;

Matrix product(const Matrix& a, const Matrix& b) { return a * b; }

// Björck and Hammarling's recurrence.
Matrix triangular_sqrt(const Matrix& t, double noise) {
  Matrix root = Matrix::Zero(t.rows(), t.cols());
  for (Index column = 0; column < t.cols(); ++column) {
    root(column, column) = std::sqrt(t(column, column));
    DenseVector<Complex> rest = t.col(column).head(column);
    for (Index row = column; row-- > 0;) {
      const Complex sum = root(row, row) + root(column, column);
      if (sum != 0.0) {
        root(row, column) = rest(row) / sum;
        rest.head(row) -= root(row, column) * root.col(row).head(row);
      } else if (std::abs(rest(row)) > noise) {
        throw Error(ErrorKind::numerical,
                    "sqrtm: the matrix has no principal square root, since its zero eigenvalue is defective");
      }
    }
  }
  return root;
}

// Takes square roots until T is near I, where log T = 2 atanh((T + I)^-1 (T - I)) converges quickly.
Matrix triangular_log(const Matrix& t) {
  constexpr double kNear = 0.25;  // Then the argument of atanh is below 1/7,
  constexpr int kLastPower = 19;  // and the later terms are below rounding.
  constexpr int kMostRoots = 1000;
  if ((t.diagonal().array() == Complex(0)).any()) require_ok(MatrixStatus::singular, "logm");
  const Matrix identity = Matrix::Identity(t.rows(), t.cols());
  Matrix root = t;
  int roots = 0;
  for (; (root - identity).norm() > kNear; ++roots) {
    if (roots == kMostRoots) require_ok(MatrixStatus::not_converged, "logm");
    root = triangular_sqrt(root, 0);
  }
  Matrix power = root - identity;
  root += identity;
  root.triangularView<Eigen::Upper>().solveInPlace(power);
  const Matrix square = product(power, power);
  Matrix sum = power;
  for (int exponent = 3; exponent <= kLastPower; exponent += 2) {
    power = product(power, square);
    sum += power * (1.0 / exponent);
  }
  sum *= std::ldexp(2.0, roots);
  // The subtraction of I cancels digits on the diagonal only, and that is known exactly.
  for (Index i = 0; i < t.rows(); ++i) sum(i, i) = std::log(t(i, i));
  return sum;
}

// Moves the zero eigenvalues together, to the end. Between scattered ones the recurrence for the root has a
// free choice, and only one choice gives the principal root.
void gather_zeros(Matrix& t, Matrix& u) {
  for (Index next = 1; next < t.rows(); ++next) {
    for (Index k = next; k > 0 && t(k, k) != 0.0 && t(k - 1, k - 1) == 0.0; --k) {
      const Complex eigenvalue = t(k, k);
      Eigen::JacobiRotation<Complex> rotation;
      rotation.makeGivens(t(k - 1, k), eigenvalue);
      t.applyOnTheLeft(k - 1, k, rotation.adjoint());
      t.applyOnTheRight(k - 1, k, rotation);
      u.applyOnTheRight(k - 1, k, rotation);
      t(k - 1, k - 1) = eigenvalue;
      t(k, k - 1) = t(k, k) = 0;
    }
  }
}

// The matrix is u t u^H, with an upper triangular t.
struct SchurForm {
  Matrix t;
  Matrix u;
};

// Nothing if the iteration does not converge.
std::optional<SchurForm> schur_form(const Matrix& a, bool with_basis) {
  const std::vector<Index> order = isolating_order(a);
  const Eigen::ComplexSchur<Matrix> schur(Matrix(a(order, order)), with_basis);
  if (schur.info() != Eigen::Success) return std::nullopt;
  SchurForm form = {.t = schur.matrixT()};
  if (!with_basis) return form;
  form.u.resize(a.rows(), a.cols());
  form.u(order, Eigen::all) = schur.matrixU();
  return form;
}

// By back substitution. Equal eigenvalues are moved apart by a rounding error; along a Jordan chain the
// vector then grows by its reciprocal at each step, and is scaled down as it goes.
Matrix triangular_eigenvectors(const Matrix& t) {
  constexpr double kLeastGap = 1e-150;
  Matrix vectors = Matrix::Identity(t.rows(), t.cols());
  for (Index column = 0; column < t.cols(); ++column) {
    const Complex value = t(column, column);
    const double least_gap = std::max(epsilon_of(DType::complex128) * std::abs(value), kLeastGap);
    auto vector = vectors.col(column).head(column + 1);
    vector.head(column) = t.col(column).head(column);
    for (Index row = column; row-- > 0;) {
      const Complex gap = value - t(row, row);
      vector(row) /= std::abs(gap) < least_gap ? least_gap : gap;
      if (const double size = std::abs(vector(row)); size > 1) vector *= 1 / size;
      vector.head(row) += vector(row) * t.col(row).head(row);
    }
  }
  return vectors;
}

template <class Function>
void apply_to_schur_form(const Array& a, double noise, std::string_view operation, const Function& function) {
  reporting_exhaustion([&] {
    std::optional<SchurForm> form = schur_form(load<Complex>(a, 0), true);
    if (!form) return require_ok(MatrixStatus::not_converged, operation);
    Matrix& t = form->t;
    Matrix& u = form->u;
    for (Index i = 0; i < t.rows(); ++i) t(i, i) = settled(t(i, i), noise);
    gather_zeros(t, u);
    const Matrix result = product(product(u, function(t)), u.adjoint());
    store(result.data(), a, 0);
  });
}

}  // namespace

Complex settled(Complex eigenvalue, double noise) {
  if (std::abs(eigenvalue) <= noise) return 0;
  return eigenvalue.real() < 0 && std::abs(eigenvalue.imag()) <= noise ? eigenvalue.real() : eigenvalue;
}

void schur_sqrt(const Array& a, double noise) {
  apply_to_schur_form(a, noise, "sqrtm", [&](const Matrix& t) { return triangular_sqrt(t, noise); });
}

void schur_log(const Array& a, double noise) { apply_to_schur_form(a, noise, "logm", triangular_log); }

MatrixStatus CpuRoutines::eig(const Array& a, const Array& values, const Array& vectors) const {
  return reporting_exhaustion([&] {
    Matrix balanced = load<Complex>(a, 0);
    const Eigen::VectorXd factors = balance(balanced);
    const std::optional<SchurForm> form = schur_form(balanced, vectors.size() > 0);
    if (!form) return MatrixStatus::not_converged;
    store(DenseVector<Complex>(form->t.diagonal()).data(), values, 0);
    if (vectors.size() == 0) return MatrixStatus::ok;
    Matrix found = factors.asDiagonal() * product(form->u, triangular_eigenvectors(form->t));
    found.colwise().normalize();
    store(found.data(), vectors, 0);
    return MatrixStatus::ok;
  });
}

}  // namespace ketwarp::detail
