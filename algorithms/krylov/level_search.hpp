// What the searches for a Hamiltonian's lowest levels share. Their energies and residuals are those of its
// unit.
#pragma once

#include <optional>
#include <vector>

#include <ketwarp/lanczos.hpp>

#include "algorithms/krylov/krylov_basis.hpp"

namespace ketwarp::detail {

struct LevelProblem {
  const NormalisedHamiltonian& hamiltonian;
  const ElectronSector& sector;
  const LanczosOptions& settings;
};

struct LevelAccuracy {
  double tolerance = 0;
  double target =
      0;  // Below the tolerance, since the errors of earlier states add to a later one's residual.
  double rounding = 0;  // below which a residual says nothing more

  LevelAccuracy(const LanczosOptions& settings, const Options& options);
  // A residual falls about exponentially.
  [[nodiscard]] double share_done(double least_residual) const;
};

[[nodiscard]] Demand lanczos_demand(const LevelProblem& problem);
[[nodiscard]] std::vector<Eigenstate> levels_in_full_space(const LevelProblem& problem,
                                                           const Options& options);
// Nothing, if the full space is needed or is cheaper.
[[nodiscard]] std::optional<std::vector<Eigenstate>> levels_in_sectors(const LevelProblem& problem,
                                                                       const Options& options);

}  // namespace ketwarp::detail
