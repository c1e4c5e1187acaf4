// The ground state of LiH from its integrals: UCCSD, then ADAPT-VQE, each against the exact energy.
#include <cstdio>
#include <vector>

#include <ketwarp/ketwarp.hpp>

int main() try {
  using namespace ketwarp;
  const Hamiltonian molecule = read_hamiltonian("examples/lih.fcidump");
  const Reference reference = find_reference(molecule);
  const double exact = lowest_eigenstates(molecule.sum, {.sector = reference.sector}).front().energy;

  const Circuit ansatz = uccsd(reference);
  Objective energy(ansatz, molecule.sum, {}, {.evaluations = 50});
  const MinimizeResult fixed = minimize(energy, std::vector(energy.parameter_count(), 0.0));
  const State state = simulate(ansatz, fixed.parameters);
  std::printf("UCCSD  %.8f, %.1e above exact, with %.3f electrons and S^2 = %.3f\n", fixed.energy,
              fixed.energy - exact, state.expectation(electron_number(molecule.qubits)),
              state.expectation(spin_squared(molecule.qubits)));

  const AdaptResult grown = adapt_vqe(molecule.sum, reference);
  std::printf("ADAPT  %.8f, %.1e above exact, with %zu excitations\n", grown.energy, grown.energy - exact,
              grown.excitations.size());

  constexpr double kChemicalAccuracy = 1.6e-3;
  return fixed.energy - exact < kChemicalAccuracy && grown.energy - exact < kChemicalAccuracy ? 0 : 1;
} catch (const ketwarp::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
