// Excitations at angle 0 change nothing, so the adjoint method's way back through all of them takes each
// one's overlap with the same psi and H psi.
#include <fmt/format.h>
#include <ketwarp/chemistry.hpp>

#include "simulator/spaces/full/planned_runner.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {

std::vector<double> excitation_gradients(const State& state, const PauliSum& hamiltonian,
                                         std::span<const Excitation> pool) {
  using namespace detail;
  ResidentState& resident = StateAccess::resident(state);
  check_observable(hamiltonian, resident.qubits());
  Circuit circuit(resident.qubits());
  for (std::size_t k = 0; k < pool.size(); ++k) {
    circuit.excitation(pool[k].from, pool[k].to, 2 * circuit.parameter(fmt::format("t{}", k)));
  }
  const StateSpace& space = *resident.space();
  require_memory(space.options(), {.qubits = space.qubits(), .vectors = 2});
  const Layout layout = resident.layout();
  // The way back starts from the exit.
  const auto runner =
      plan_circuit(space.placement(), reduce(circuit, {.needs_all_qubits = true}, space.options()).lowered,
                   space.qubits(), {.entry = layout, .exit = layout, .backward = true});

  const Array pair = space.allocate({2});
  pair.at(0, 0).assign(resident.stored(layout, false));
  space.load_operator(hamiltonian, layout)->apply(pair.at(0, 0), pair.at(0, 1));
  std::vector<double> gradients(pool.size());
  runner->set_parameters(gradients, 0);
  runner->bind(1);
  runner->run_backward(amplitudes_of(pair.at(0, 0)));
  space.backend().synchronize();
  runner->read_gradient(gradients);
  return gradients;
}

}  // namespace ketwarp
