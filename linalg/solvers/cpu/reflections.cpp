// QR and the Hermitian eigenproblem, which share Eigen's Householder products.
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "linalg/solvers/cpu/cpu_routines.hpp"
#include "linalg/solvers/cpu/dense.hpp"

namespace ketwarp::detail {

void CpuRoutines::factor_qr(const Array& a, const Array& q) const {
  for_each_matrix(a, [&]<class Scalar>(const Dense<Scalar>& matrix, std::int64_t index) {
    const Eigen::HouseholderQR<Dense<Scalar>> qr(matrix);
    store(qr.matrixQR().data(), a, index);
    if (q.size() == 0) return;
    Dense<Scalar> basis = Dense<Scalar>::Identity(q.extent(1), q.extent(2));
    qr.householderQ().applyThisOnTheLeft(basis);
    store(basis.data(), q, index);
  });
}

std::vector<MatrixStatus> CpuRoutines::eigh(const Array& a, const Array& values, bool vectors) const {
  std::vector<MatrixStatus> status;
  for_each_matrix(a, [&]<class Scalar>(const Dense<Scalar>& matrix, std::int64_t index) {
    const Eigen::SelfAdjointEigenSolver<Dense<Scalar>> solver(
        matrix, vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    status.push_back(solver.info() == Eigen::Success ? MatrixStatus::ok : MatrixStatus::not_converged);
    store(solver.eigenvalues().data(), values, index);
    if (vectors) store(solver.eigenvectors().data(), a, index);
  });
  return status;
}

}  // namespace ketwarp::detail
