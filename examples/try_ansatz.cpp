// Tries an ansatz on H2: many random starts in one batch, for each of three optimisers. Then the best
// parameters are measured with finite shots.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include <ketwarp/ketwarp.hpp>

int main() try {
  using namespace ketwarp;
  const PauliSum hamiltonian = read_pauli_sum("examples/h2.fcidump");
  const Circuit ansatz = hardware_efficient(hamiltonian.qubits(), /*layers=*/2);  // or read_circuit(...)
  const double exact = lowest_eigenstates(hamiltonian).front().energy;

  const auto starts = random_starts(8, ansatz.parameter_names().size(), /*seed=*/1);
  Batch batch(ansatz, {hamiltonian}, starts.size());
  MinimizeResult best;
  for (const Optimizer optimizer : {Optimizer::lbfgs, Optimizer::adam, Optimizer::natural_gradient}) {
    const MinimizeResult found = minimize(batch, starts, {.optimizer = optimizer, .max_iterations = 100});
    std::printf("%-17s %.1e above exact, after %5llu evaluations\n",
                std::string(to_string(optimizer)).c_str(), found.energy - exact,
                static_cast<unsigned long long>(found.evaluations));
    if (best.parameters.empty() || found.energy < best.energy) best = found;
  }

  Objective measured(ansatz, hamiltonian, {}, {.gradient = false, .shots = 10000, .seed = 1});
  const auto [energy, error] = measured.estimate(best.parameters);
  std::printf("with 10,000 shots a group: %.5f +- %.5f; without: %.5f\n", energy, error, best.energy);
  return best.energy - exact < 1.6e-3 && std::abs(energy - best.energy) < 5 * error ? 0 : 1;
} catch (const ketwarp::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
