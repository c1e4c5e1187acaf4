#include <ketwarp/chemistry.hpp>
#include <ketwarp/operations.hpp>

#include "linalg/cpu/thread_limit.hpp"
#include "simulator/krylov/krylov_basis.hpp"
#include "simulator/running/observable.hpp"
#include "simulator/running/resident_state.hpp"

namespace ketwarp {

double energy_spread(const State& state, const PauliSum& hamiltonian) {
  using namespace detail;
  ResidentState& resident = StateAccess::resident(state);
  check_observable(hamiltonian, resident.qubits());
  const NormalisedHamiltonian normalised(hamiltonian);
  if (normalised.size == 0) return 0;
  const ThreadLimit limit(resident.site().options.threads);
  const Layout layout = resident.layout();
  KrylovBasis pair(resident.site(), normalised.unit, layout,
                   {.qubits = resident.qubits(), .vectors = 2, .purpose = "the energy's variance"}, 2);
  pair[0].assign(resident.stored(layout, false));
  const double mean = pair.multiply(0);
  linalg::add_scaled(pair[1], -mean, pair[0]);
  return normalised.size * pair.norm(pair[1]);
}

}  // namespace ketwarp
