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

// No qubit stays in a basis state, and each one's light cone holds all.
inline Circuit joining_all(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 1; qubit < qubits; ++qubit)
    circuit.gate("rxx", {qubit - 1, qubit}, {1}).gate("ry", {qubit}, {1});
  for (int qubit = qubits - 1; qubit > 0; --qubit)
    circuit.gate("ry", {qubit}, {1}).gate("rxx", {qubit - 1, qubit}, {1});
  return circuit;
}

}  // namespace ketwarp::test
