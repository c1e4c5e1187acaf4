#pragma once

#include <ketwarp/circuit.hpp>
#include <ketwarp/expression.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

/// Set fields by name: later releases add more.
struct TrotterOptions {
  int order = 2;  ///< 1, 2 or 4. The error falls as 1 / steps^order.
  int steps = 1;
  int qubits = 0;  ///< If more than the Hamiltonian acts on.
};

/// Approximates exp(-i time H) by Pauli rotations, the first term acting first. Order 2 is the symmetric
/// formula and order 4 is Suzuki's. The constant term becomes a global phase. Parameters that `time` uses
/// become the circuit's.
[[nodiscard]] Circuit trotter_circuit(const PauliSum& hamiltonian, const Expression& time,
                                      const TrotterOptions& options = {});

}  // namespace ketwarp
