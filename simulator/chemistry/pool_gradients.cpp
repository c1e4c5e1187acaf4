// Excitations at angle 0 change nothing, so the adjoint method's way back through all of them takes each
// one's overlap with the same psi and H psi.
#include <fmt/format.h>
#include <ketwarp/chemistry.hpp>

#include "simulator/running/batch_runner.hpp"
#include "simulator/running/observable.hpp"
#include "simulator/running/placement.hpp"
#include "simulator/running/resident_state.hpp"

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
  const LoweredCircuit lowered = lower(circuit);
  const Site& site = resident.site();
  require_memory(site.options, {.qubits = resident.qubits(), .vectors = 2});
  PlanRequest request = request_for(site, lowered, resident.qubits(), 1);
  request.entry = resident.layout();
  request.exit = request.entry;  // where the way back starts
  request.backward = true;
  Runner runner(site, plan_segment(lowered.segment, request), lowered);

  const Array vectors = allocate_states(runner, 1, 2);
  vectors.at(0, 0).at(0, 0).assign(resident.stored(request.entry, false));
  const Amplitudes pair = members_of(vectors, 0, 1);
  const auto observable =
      site.backend->load(place_observable(hamiltonian, request.entry), request.entry.qubits, 1);
  std::vector<double> gradients(pool.size());
  runner.set_parameters(gradients);
  runner.bind(1);
  observable->measure(pair, true);
  runner.run_backward(pair);
  site.backend->synchronize();
  runner.read_gradient(gradients);
  return gradients;
}

}  // namespace ketwarp
