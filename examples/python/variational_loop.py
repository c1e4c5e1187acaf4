"""Finds the ground state of an Ising chain with SciPy's optimiser, and checks it against the exact energy."""

import sys

import numpy as np
from scipy.optimize import minimize

import ketwarp as kw

QUBITS = 4
LAYERS = 4

couplings = [(f"Z{qubit} Z{qubit + 1}", -1.0) for qubit in range(QUBITS - 1)]
fields = [(f"X{qubit}", -1.0) for qubit in range(QUBITS)]
hamiltonian = kw.PauliSum.from_terms(couplings + fields)

circuit = kw.Circuit(QUBITS)
for layer in range(LAYERS):
    for qubit in range(QUBITS):
        circuit.gate("ry", [qubit], [circuit.parameter(f"theta_{layer}_{qubit}")])
    for qubit in range(QUBITS - 1):
        circuit.gate("cx", [qubit, qubit + 1])

objective = kw.Objective(circuit, hamiltonian)
start = np.random.default_rng(1).uniform(-1, 1, len(circuit.parameters))
found = minimize(objective.value_and_gradient, start, jac=True, method="BFGS")

# The open chain at its critical field has a closed form.
exact = 1 - 1 / np.sin(np.pi / (4 * QUBITS + 2))
print(f"energy {found.fun:.8f} after {found.nfev} evaluations on the {objective.backend}; exact {exact:.8f}")
sys.exit(0 if abs(found.fun - exact) < 1e-6 else 1)
