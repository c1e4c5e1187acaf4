#include "algorithms/krylov/level_search.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "simulator/spaces/observable.hpp"

namespace ketwarp {
namespace {

using namespace detail;

ElectronSector sector_of(const PauliSum& hamiltonian, const LanczosOptions& lanczos) {
  const auto refuse = [](const std::string& message) { throw Error(ErrorKind::invalid_input, message); };
  if (lanczos.sector && (lanczos.electrons || lanczos.qubits != 0))
    refuse("a search takes either a sector, or qubits and electrons");
  if (const int qubits = lanczos.sector ? lanczos.sector->qubits : lanczos.qubits;
      qubits != 0 || lanczos.sector)
    check_observable(hamiltonian, qubits);
  ElectronSector sector =
      lanczos.sector
          ? *lanczos.sector
          : choose_sector({.sum = hamiltonian}, {.electrons = lanczos.electrons, .qubits = lanczos.qubits});
  if (lanczos.count < 1 || lanczos.count > dimension(sector))
    refuse(fmt::format("cannot find {} eigenstates in a space of dimension {}", lanczos.count,
                       dimension(sector)));
  return sector;
}

}  // namespace

LevelAccuracy::LevelAccuracy(const LanczosOptions& settings, const Options& options)
    : tolerance(checked_tolerance(settings.tolerance, options)),
      target(tolerance / (2 * std::sqrt(settings.count))),
      rounding(dtype_of(options) == DType::complex64 ? 1e-7 : 2e-16) {}

double LevelAccuracy::share_done(double least_residual) const {
  return std::clamp(std::log(least_residual) / std::log(target), 0.0, 1.0);
}

std::vector<Eigenstate> lowest_eigenstates(const PauliSum& hamiltonian, const LanczosOptions& lanczos,
                                           const Options& options) {
  const ElectronSector sector = sector_of(hamiltonian, lanczos);
  checked_tolerance(lanczos.tolerance, options);
  const NormalisedHamiltonian normalised(hamiltonian);
  const LevelProblem problem = {normalised, sector, lanczos};
  std::optional in_sectors = levels_in_sectors(problem, options);
  std::vector<Eigenstate> found =
      in_sectors ? std::move(*in_sectors) : levels_in_full_space(problem, options);
  for (Eigenstate& level : found) {
    level.energy = normalised.constant + (normalised.size * level.energy);
    level.residual *= normalised.size;
    if (sector.conserves_total_spin)
      level.spin_squared = level.state.expectation(spin_squared(sector.qubits, *sector.spin_order));
  }
  std::ranges::stable_sort(found, {}, &Eigenstate::energy);
  return found;
}

}  // namespace ketwarp
