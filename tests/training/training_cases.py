"""A circuit with inputs, shared weights and curved angles, and its outputs by an independent way."""

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp, Statevector

import ketwarp as kw

X, W = ParameterVector("x", 2), ParameterVector("w", 3)
DATA = np.array([[0.3, -1.1], [0.7, 0.2], [2.0, 0.5]])
WEIGHTS = np.array([0.4, -0.9, 1.3])
AMPLITUDES = np.random.default_rng(0).normal(size=(2, 8, 2)) @ [1, 1j]
OUTPUTS = [{"observables": ["Z0 X2 + 0.5 Y1", "Z2"]}, {"probabilities": [2, 0]}, {"state": True}]
NOISE = kw.NoiseModel.parse(
    '{"format": 1, "channels": [{"after": ["rx", "ry"], "kind": "amplitude_damping", "p": 0.2}]}'
)


def circuit(x=X):
    made = QuantumCircuit(3, global_phase=W[0] * x[1])
    made.rx(x[0], 0)
    made.ry(W[0] * x[1], 1)
    made.h(2)
    made.cry(W[1].sin() + x[0], 0, 2)
    made.rzz(2 * W[2], 1, 2)
    made.rx(W[0], 2)
    return made


def expected(outputs, data=DATA, start=None):
    rows = []
    for row in data:
        bound = circuit().assign_parameters({X: row, W: WEIGHTS})
        state = (
            Statevector(bound) if start is None else Statevector(start / np.linalg.norm(start)).evolve(bound)
        )
        sums = [SparsePauliOp(["XIZ", "IYI"], [1, 0.5]), SparsePauliOp("ZII")]
        if "observables" in outputs:
            rows.append([state.expectation_value(each).real for each in sums])
        else:
            rows.append(state.data if "state" in outputs else state.probabilities(outputs["probabilities"]))
    return np.array(rows)
