// Drives an Objective from an optimiser of its own, here Adam, to the ground state of a transverse-field
// Ising ring. The objective plans and allocates once; each step then sends angles and gets a value and a
// gradient.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/ketwarp.hpp>

namespace {

constexpr int kQubits = 8;

// -sum Z Z - sum X
ketwarp::PauliSum ising_ring() {
  ketwarp::PauliSum hamiltonian;
  for (int q = 0; q < kQubits; ++q) {
    const unsigned here = 1U << q;
    const unsigned next = 1U << (q + 1) % kQubits;
    hamiltonian.add({.z = here | next, .coefficient = -1}).add({.x = here, .coefficient = -1});
  }
  return hamiltonian;
}

// Half as many layers as qubits are enough to reach the exact ground state.
ketwarp::Circuit ansatz() {
  ketwarp::Circuit circuit(kQubits);
  for (int q = 0; q < kQubits; ++q) circuit.gate("h", {q});
  for (int layer = 0; layer < kQubits / 2; ++layer) {
    const ketwarp::Expression gamma = circuit.parameter("gamma" + std::to_string(layer));
    const ketwarp::Expression beta = circuit.parameter("beta" + std::to_string(layer));
    for (int q = 0; q < kQubits; ++q) circuit.gate("rzz", {q, (q + 1) % kQubits}, {gamma});
    for (int q = 0; q < kQubits; ++q) circuit.gate("rx", {q}, {beta});
  }
  return circuit;
}

class Adam {
 public:
  explicit Adam(std::size_t size) : mean_(size), square_(size) {}

  void step(std::span<double> parameters, std::span<const double> gradient) {
    ++steps_;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      mean_[i] += (1 - kMeanDecay) * (gradient[i] - mean_[i]);
      square_[i] += (1 - kSquareDecay) * (gradient[i] * gradient[i] - square_[i]);
      const double mean = mean_[i] / (1 - std::pow(kMeanDecay, steps_));
      const double square = square_[i] / (1 - std::pow(kSquareDecay, steps_));
      parameters[i] -= kRate * mean / (std::sqrt(square) + 1e-8);
    }
  }

 private:
  static constexpr double kRate = 0.03;
  static constexpr double kMeanDecay = 0.9;
  static constexpr double kSquareDecay = 0.999;
  std::vector<double> mean_;
  std::vector<double> square_;
  int steps_ = 0;
};

}  // namespace

int main() try {
  ketwarp::Objective objective(ansatz(), ising_ring());
  std::vector<double> parameters(objective.parameter_count(), 0.2);
  std::vector<double> gradient(parameters.size());
  Adam adam(parameters.size());

  double energy = 0;
  for (int step = 0; step < 1000; ++step) {
    energy = objective.value_and_gradient(parameters, gradient);
    const bool flat = std::ranges::all_of(gradient, [](double slope) { return std::abs(slope) < 1e-4; });
    if (flat || step % 100 == 0) std::printf("step %3d  energy %.9f\n", step, energy);
    if (flat) break;
    adam.step(parameters, gradient);
  }

  const double exact = -2 / std::sin(std::numbers::pi / (2 * kQubits));
  std::printf("exact     energy %.9f\n", exact);
  return std::abs(energy - exact) < 1e-4 ? 0 : 1;
} catch (const ketwarp::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
