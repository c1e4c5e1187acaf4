#include <Eigen/Eigenvalues>

#include <ketwarp/error.hpp>

#include "circuits/model/gates/matrix.hpp"

namespace ketwarp::detail {
namespace {

Spectrum decompose_diagonal(const Matrix& unitary) {
  Spectrum spectrum = {.basis = Matrix::identity(unitary.order), .phases = {}};
  for (std::size_t i = 0; i < unitary.order; ++i) spectrum.phases.push_back(std::arg(unitary(i, i)));
  return spectrum;
}

}  // namespace

// The Schur form of a unitary matrix is diagonal, and unlike an eigensolver's its basis stays orthonormal
// where eigenvalues repeat.
Spectrum decompose(const Matrix& unitary) {
  if (is_diagonal(unitary)) return decompose_diagonal(unitary);
  const auto order = static_cast<Eigen::Index>(unitary.order);
  Eigen::MatrixXcd matrix(order, order);
  for (Eigen::Index i = 0; i < order; ++i) {
    for (Eigen::Index j = 0; j < order; ++j) matrix(i, j) = unitary(i, j);
  }
  const Eigen::ComplexSchur<Eigen::MatrixXcd> schur(matrix);
  if (schur.info() != Eigen::Success) {
    throw Error(ErrorKind::internal, "the eigenvalues of a gate, needed for its power, did not converge");
  }
  Spectrum spectrum = {.basis = unitary, .phases = {}};
  for (Eigen::Index i = 0; i < order; ++i) {
    spectrum.phases.push_back(std::arg(schur.matrixT()(i, i)));
    for (Eigen::Index j = 0; j < order; ++j) spectrum.basis(i, j) = schur.matrixU()(i, j);
  }
  return spectrum;
}

}  // namespace ketwarp::detail
