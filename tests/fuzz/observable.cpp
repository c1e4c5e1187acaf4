#include <cmath>

#include <ketwarp/hamiltonian.hpp>

#include "circuits/text/limits.hpp"
#include "tests/fuzz/target.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  const Hamiltonian hamiltonian = parse_hamiltonian(bytes);
  require(hamiltonian.sum.qubits() <= hamiltonian.qubits && hamiltonian.qubits <= detail::kMaxQubits,
          "the terms fit the qubits");
  require(hamiltonian.electrons.value_or(0) <= hamiltonian.qubits, "the electrons fit the qubits");
  for (const PauliTerm& term : hamiltonian.sum.terms())
    require(std::isfinite(term.coefficient), "coefficients are finite");
}
