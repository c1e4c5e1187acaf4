#pragma once

#include <span>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "tests/algorithms/physics/physics_fixture.hpp"

namespace ketwarp::test {

// On the CPU and a GPU, in both precisions.
class OnTiledBackends : public Physics {};

// Has a parameter of each awkward kind: shared, scaled, inside a function, controlled, a global and a
// controlled phase, in an excitation, and unused.
inline Circuit awkward_circuit(int qubits) {
  Circuit circuit(qubits);
  const Expression shared = circuit.parameter("shared");
  const Expression scaled = circuit.parameter("scaled");
  const Expression controlled = circuit.parameter("controlled");
  static_cast<void>(circuit.parameter("unused"));
  const Expression phase = circuit.parameter("phase");
  const Expression moved = circuit.parameter("moved");
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("u", {qubit}, {shared + qubit, 0.3 * qubit, -scaled / 3});
  circuit.gate("crx", {0, qubits - 1}, {controlled}).gate("cp", {1, 2}, {phase}).global_phase(phase * shared);
  circuit.gate("rzz", {0, 2}, {2.5 * scaled}).gate("cu", {3, 1}, {sin(controlled), 0.4, shared, phase});
  circuit.excitation({0, 1}, {2, qubits - 1}, moved).excitation({3}, {0}, moved * scaled);
  circuit.gate("ry", {2}, {shared}, {.negative_controls = {1}, .inverse = true});
  for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("rx", {qubit}, {0.7});
  return circuit;
}

// Of a function of the parameters, by a central difference of fourth order: good to about 1e-11.
template <class Function>
auto finite_difference(const Function& function, std::span<const double> point, std::size_t by) {
  constexpr double kStep = 2e-4;
  const auto at = [&](double steps) {
    std::vector<double> moved(point.begin(), point.end());
    moved[by] += steps * kStep;
    return function(moved);
  };
  return decltype(at(0))(((8 * (at(1) - at(-1))) - (at(2) - at(-2))) / (12 * kStep));
}

}  // namespace ketwarp::test
