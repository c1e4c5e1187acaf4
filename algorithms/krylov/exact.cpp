#include <algorithm>

#include <fmt/core.h>
#include <ketwarp/error.hpp>
#include <ketwarp/lanczos.hpp>

#include "circuits/text/warnings.hpp"

namespace ketwarp {
namespace {

std::optional<std::string> check_spins(const ExactResult& found) {
  constexpr double kSlack = 0.01;
  for (std::size_t i = 0; found.sector.electrons && i < found.levels.size(); ++i) {
    const Eigenstate& level = found.levels[i];
    if (!level.converged || !level.spin_squared ||
        pure_spin_squared(*level.spin_squared, found.sector.electrons, kSlack))
      continue;
    return fmt::format(
        "level {} is of mixed spin, since states of different spins have its energy; --spin-squared picks "
        "one",
        i);
  }
  return std::nullopt;
}

}  // namespace

ExactResult exact(const Hamiltonian& hamiltonian, const SectorRequest& request, LanczosOptions lanczos,
                  const Options& options) {
  if (lanczos.sector)
    throw Error(ErrorKind::invalid_input,
                "exact() takes its sector from the request, not from LanczosOptions");
  SectorRequest some = request;
  some.qubits = std::max(request.qubits, 1);
  lanczos.sector = choose_sector(hamiltonian, some);
  ExactResult found = {.levels = lowest_eigenstates(hamiltonian.sum, lanczos, options),
                       .sector = *lanczos.sector,
                       .warnings = lanczos.sector->warnings};
  found.converged = std::ranges::all_of(found.levels, &Eigenstate::converged);
  detail::merge_warnings(found.warnings, found.levels.front().state.warnings());
  if (const std::optional warning = check_spins(found)) found.warnings.push_back(*warning);
  if (!found.converged)
    found.warnings.emplace_back(
        "not converged: an energy is good only to its residual; raise --max-products or --tolerance");
  return found;
}

}  // namespace ketwarp
