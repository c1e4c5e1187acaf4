#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "tests/simulator/engine/engines.hpp"

namespace ketwarp::test {

// "p0", "p1" and so on.
inline std::string numbered(int index) { return std::string(1, 'p').append(std::to_string(index)); }

class RandomInputs {
 public:
  static constexpr int kParameters = 12;

  explicit RandomInputs(std::uint64_t seed) : engine_(seed) {}

  // From `first` to `last`, both included.
  int between(int first, int last) { return std::uniform_int_distribution(first, last)(engine_); }
  double angle() { return std::uniform_real_distribution(-7.0, 7.0)(engine_); }
  std::vector<double> angles(std::size_t count = kParameters);
  // Angles at which a tangent, a cosine or a sine is 0 or as near to it as a double can come.
  std::vector<double> special_angles(std::size_t count = kParameters);

  Vector state(int qubits);
  // The coefficients' magnitudes add up to at most 1.
  PauliSum observable(int qubits, int terms);

  // With kParameters parameters declared and no gates.
  static Circuit blank_circuit(int qubits);
  // On random qubits, with constant or variable angles, and sometimes with modifiers.
  void add_gate(Circuit& circuit, const GateDescription& gate);
  void add_unitary(Circuit& circuit, int targets);
  void add_pauli_rotation(Circuit& circuit, int width);
  // Of all the above.
  Circuit circuit(int qubits, int gates);
  // Runs of constant gates that each keep to two qubits, with a few other gates between them.
  Circuit runs_on_pairs(int qubits, int runs);
  // Gates of all kinds that reach the qubits one by one, in any order, with a few more on the early ones.
  Circuit spreading(int qubits, int gates_between);
  // Of one or two fermions.
  void add_excitation(Circuit& circuit, int rank);

 private:
  struct Placement {
    std::vector<int> qubits;
    Modifiers modifiers;
  };

  Placement place(const Circuit& circuit, int targets);
  Expression expression(Circuit& circuit);

  std::mt19937_64 engine_;
};

}  // namespace ketwarp::test
