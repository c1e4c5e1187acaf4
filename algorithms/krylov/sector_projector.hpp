// Keeps Krylov vectors within a sector. Even a Hamiltonian that conserves it leaks by rounding, and iteration
// would amplify the leak.
#pragma once

#include <memory>
#include <vector>

#include <ketwarp/electrons.hpp>

#include "algorithms/krylov/krylov_basis.hpp"
#include "kernels/sector_filter.hpp"

namespace ketwarp::detail {

class SectorProjector {
 public:
  // For a basis in the natural layout.
  SectorProjector(KrylovBasis& basis, const ElectronSector& sector);

  // To the basis states with the sector's electrons, spin and symmetry.
  void keep_counts(int index) const;
  // To the sector's total spin. Overwrites the next vector.
  void keep_total_spin(int index);

 private:
  KrylovBasis& basis_;
  SectorFilter filter_;
  std::unique_ptr<LinearOperator> spin_squared_;
  double wanted_ = 0;
  std::vector<double> unwanted_;  // The other values of S^2, descending.
};

}  // namespace ketwarp::detail
