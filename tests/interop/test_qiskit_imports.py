"""What `ketwarp convert` writes loads in Qiskit, and gives the same results there."""

import json
import re

import numpy as np
import pytest
import qiskit_circuits as circuits
from program import (
    ROOT,
    assert_same_distribution,
    assert_same_up_to_phase,
    attempt,
    bindings,
    counts,
    ketwarp,
    state,
)
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.quantum_info import Statevector, random_unitary

QUBITS = 6
VALUES = {"zeta": 0.7, "alpha": -1.9}
ANGLES = ["zeta", "alpha / 2 + 0.3", "-zeta * alpha", 2.5, -0.4]


def table_gates():
    """The name, qubits and angles of each gate in the manual's table."""
    rows = re.findall(
        r"^\| `(\w+)(?:\((.*?)\))?` \|.*?\| (\d) \|", (ROOT / "docs/gates.md").read_text(), re.M
    )
    assert len(rows) > 60
    return [(name, int(qubits), len(angles.split(",")) if angles else 0) for name, angles, qubits in rows]


def assert_qiskit_agrees(operations):
    spread = [{"gate": "u", "qubits": [k], "params": [1 + k / 7, k, 0]} for k in range(QUBITS)]
    text = json.dumps(
        {"format": 1, "qubits": QUBITS, "parameters": list(VALUES), "operations": spread + operations}
    )
    expected = state(text, QUBITS, VALUES)
    loaded = qasm3.loads(ketwarp("convert", text, "--to=qasm3")).assign_parameters(VALUES, strict=False)
    np.testing.assert_allclose(Statevector(loaded).data, expected, rtol=0, atol=1e-10)
    version_2 = ketwarp("convert", text, "--to=qasm2", *bindings(VALUES))
    for loaded in [qasm2.loads(version_2, strict=True), QuantumCircuit.from_qasm_str(version_2)]:
        assert_same_up_to_phase(Statevector(loaded).data, expected)


def placed(operation, qubits, angles, rng, controls=None, inverse=False):
    order = rng.permutation(QUBITS).tolist()
    operation = operation | {"qubits": order[:qubits], "inverse": inverse}
    if angles:
        operation["params"] = [ANGLES[k] for k in rng.permutation(len(ANGLES))[:angles]]
    if controls:
        operation[controls] = order[-1:]
    return operation


@pytest.mark.parametrize(
    ("controls", "inverse"), [(None, False), (None, True), ("controls", False), ("negative_controls", True)]
)
def test_every_gate(controls, inverse):
    rng = np.random.default_rng(1)
    gates = [({"gate": name}, qubits, angles) for name, qubits, angles in table_gates()]
    gates.append(({"gate": "pauli_rotation", "paulis": "XIZY"}, 4, 1))
    gates.append(({"gate": "excitation", "ladder": "-Z-++"}, 5, 1))
    assert_qiskit_agrees([placed(*gate, rng, controls, inverse) for gate in gates])


def test_dense_matrices():
    rng = np.random.default_rng(2)
    operations = []
    for qubits in [1, 2, 3, 4]:
        matrix = [[[z.real, z.imag] for z in row] for row in random_unitary(2**qubits, seed=rng).data]
        controls = "controls" if qubits < 3 else None
        operations.append(placed({"gate": "unitary", "matrix": matrix}, qubits, 0, rng, controls))
    assert_qiskit_agrees(operations)


@pytest.mark.parametrize("version", [2, 3])
def test_conditions(version):
    circuit = circuits.dynamic(np.random.default_rng(5), version=2)
    text = ketwarp("convert", qasm3.dumps(circuit), f"--to=qasm{version}")
    loaded = qasm2.loads(text) if version == 2 else qasm3.loads(text)
    assert_same_distribution(counts(qasm3.dumps(circuit)), circuits.aer_counts(loaded))


def test_loops():
    text = """OPENQASM 3; include "stdgates.inc"; qubit[2] q; bit[2] c; h q; c = measure q;
        while (c[0] == 1) { h q[0]; rx(0.4) q[1]; c[0] = measure q[0]; }
        for int i in [1:3] { if (c == 2) { break; } else { ry(1.0) q[1]; } c = measure q; }"""
    loaded = qasm3.loads(ketwarp("convert", text, "--to=qasm3"))
    assert_same_distribution(counts(text), circuits.aer_counts(loaded))


def test_parameters_are_asked_for_and_renaming_is_reported():
    text = 'OPENQASM 3; include "stdgates.inc"; input float t; qubit q; rx(t) q;'
    refused = attempt("convert", text, "--to=qasm2")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--param or --params for: t" in refused.stderr
    renamed = attempt("convert", text, "--to=qasm3")
    assert "parameter 't' is written as 't_1'" in renamed.stderr
    assert [parameter.name for parameter in qasm3.loads(renamed.stdout).parameters] == ["t_1"]
