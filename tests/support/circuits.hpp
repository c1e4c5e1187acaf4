#pragma once

#include <ketwarp/circuit.hpp>

namespace ketwarp::test {

// Leaves |0...0> as it is, but no qubit idle.
inline Circuit using_all(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("z", {qubit});
  return circuit;
}

}  // namespace ketwarp::test
