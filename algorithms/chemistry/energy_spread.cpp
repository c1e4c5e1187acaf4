#include <ketwarp/chemistry.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/krylov/krylov_basis.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {

double energy_spread(const State& state, const PauliSum& hamiltonian) {
  using namespace detail;
  ResidentState& resident = StateAccess::resident(state);
  check_observable(hamiltonian, resident.qubits());
  const NormalisedHamiltonian normalised(hamiltonian);
  if (normalised.size == 0) return 0;
  const ThreadLimit limit(resident.options().threads);
  const Layout layout = resident.layout();
  KrylovBasis pair(resident.space(), resident.space()->load_operator(normalised.unit, layout),
                   {.vectors = 2, .purpose = "the energy's variance"}, 2);
  pair[0].assign(resident.stored(layout, false));
  const double mean = pair.multiply(0);
  linalg::add_scaled(pair[1], -mean, pair[0]);
  return normalised.size * pair.norm(pair[1]);
}

}  // namespace ketwarp
