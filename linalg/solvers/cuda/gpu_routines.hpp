#pragma once

#include "linalg/solvers/routines.hpp"

namespace ketwarp::detail {

class GpuRoutines final : public Routines {
 public:
  [[nodiscard]] std::vector<Magnitude> measure(const Array& a) const override;
  void scale(const Array& a, const std::vector<double>& factors) const override;
  void keep(const Array& a, Triangle triangle) const override;

  [[nodiscard]] Pivots factor_lu(const Array& a) const override;
  void solve_lu(const Array& lu, const Pivots& pivots, bool adjoint, const Array& b) const override;
  void factor_qr(const Array& a, const Array& q) const override;
  [[nodiscard]] bool factor_cholesky(const Array& a) const override;

  [[nodiscard]] std::vector<MatrixStatus> eigh(const Array& a, const Array& values,
                                               bool vectors) const override;
  [[nodiscard]] MatrixStatus eig(const Array& a, const Array& values, const Array& vectors) const override;

  [[nodiscard]] linalg::BatchedSvd svd(const Array& a, std::optional<Basis> basis) const override;
  [[nodiscard]] linalg::JacobiSvd svd_jacobi(const Array& a,
                                             const linalg::JacobiOptions& options) const override;
};

}  // namespace ketwarp::detail
