#pragma once

#include <ketwarp/circuit.hpp>

namespace ketwarp::test {

// Leaves |0...0> as it is, but no qubit idle, and has no sector.
inline Circuit using_all(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("z", {qubit});
  if (qubits > 1) circuit.gate("cx", {0, 1});
  return circuit;
}

}  // namespace ketwarp::test
