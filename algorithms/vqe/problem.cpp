#include <algorithm>
#include <utility>

#include <ketwarp/vqe.hpp>

#include "simulator/spaces/observable.hpp"

namespace ketwarp {

VqeProblem::VqeProblem(Hamiltonian minimised, Ansatz kind, const SectorRequest& request, int layers)
    : hamiltonian(std::move(minimised)), ansatz(kind) {
  SectorRequest some = request;
  some.qubits = std::max(request.qubits, 1);
  if (kind != Ansatz::hea) reference = find_reference(hamiltonian, some);
  sector = reference ? reference->sector : choose_sector(hamiltonian, some);
  switch (kind) {
    case Ansatz::uccsd: circuit = uccsd(*reference); break;
    case Ansatz::adapt: circuit = Circuit(sector.qubits); break;
    case Ansatz::lucj: circuit = lucj(*reference, layers); break;
    case Ansatz::hea: circuit = hardware_efficient(sector.qubits, layers); break;
  }
}

VqeProblem::VqeProblem(Hamiltonian minimised, Circuit own, SectorRequest request)
    : hamiltonian(std::move(minimised)), circuit(std::move(own)) {
  detail::check_observable(hamiltonian.sum, circuit.qubits());
  // A circuit's further qubits are no orbitals, so they must not take up electrons that are counted.
  request.qubits = std::max(request.qubits, request.electrons || request.spin ? 1 : circuit.qubits());
  sector = choose_sector(hamiltonian, request);
}

}  // namespace ketwarp
