#include <ketwarp/chemistry.hpp>
#include "algorithms/krylov/krylov_basis.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {

double energy_spread(const State& state, const PauliSum& hamiltonian) {
  using namespace detail;
  check_observable(hamiltonian, state.qubits());
  const NormalisedHamiltonian normalised(hamiltonian);
  if (normalised.size == 0) return 0;
  const auto [space, vector, layout] =
      StateAccess::holder(state).vector_under(hamiltonian, /*is_complex=*/false, /*for_writing=*/false);
  const ThreadLimit limit(space->options().threads);
  KrylovBasis pair(space, space->load_operator(normalised.unit, layout), 2, 2, "the energy's variance");
  pair.assign(0, vector);
  const double mean = pair.multiply(0);
  pair.subtract(1, {&mean, 1});
  return normalised.size * pair.normalise(1);
}

}  // namespace ketwarp
