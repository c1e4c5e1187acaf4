import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ketwarp as kw

X = np.array([[0, 1], [1, 0]])
Y = np.array([[0, -1j], [1j, 0]])
Z = np.diag([1, -1])
S = np.diag([1, 1j])
ONE = np.eye(2)
ON_0, ON_1 = np.diag([1, 0]), np.diag([0, 1])


def matrix_of(circuit, parameters=()):
    state = kw.State(circuit.qubits, backend="cpu")
    columns = [
        state.assign(basis).apply(circuit, parameters).to_numpy() for basis in np.eye(2**circuit.qubits)
    ]
    return np.transpose(columns)


def rotation(pauli, angle):
    return np.cos(angle / 2) * np.eye(len(pauli)) - 1j * np.sin(angle / 2) * pauli


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda c: c.gate("ry", [0], [0.3]), np.kron(ONE, rotation(Y, 0.3))),
        (lambda c: c.gate("rx", np.array([1]), np.array([2], np.float32)), np.kron(rotation(X, 2), ONE)),
        (lambda c: c.gate("y", [0], controls=[1]), np.kron(ON_0, ONE) + np.kron(ON_1, Y)),
        (lambda c: c.gate("y", [0], negative_controls=[1]), np.kron(ON_1, ONE) + np.kron(ON_0, Y)),
        (lambda c: c.gate("z", [0], power=0.5, inverse=True), np.kron(ONE, S.conj())),
        (lambda c: c.unitary([1, 0], np.kron(X @ S, Y)), np.kron(Y, X @ S)),
        (lambda c: c.unitary([0], (X @ S).T), np.kron(ONE, (X @ S).T)),
        (lambda c: c.pauli_rotation("XZ", [0, 1], 1), rotation(np.kron(Z, X), 1)),
        (lambda c: c.global_phase(np.pi / 2, controls=[0]), np.kron(ONE, S)),
        (lambda c: c.excitation([0], [1], np.pi), [[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]),
        (lambda c: c.append(kw.Circuit(1).gate("s", [0]), [1]), np.kron(S, ONE)),
        (lambda c: c.gate("s", [0]).append(c), np.kron(ONE, Z)),
        (lambda c: c.gate("s", [0]).gate("x", [0]).inverse(), np.kron(ONE, (X @ S).conj().T)),
    ],
)
def test_operations_have_their_matrices(build, expected):
    assert_allclose(matrix_of(build(kw.Circuit(2))), expected, atol=1e-14)


@pytest.mark.parametrize(
    "function",
    [
        *(np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan, np.exp, np.log, np.sqrt),
        lambda t: abs(-t),
        lambda t: (t + 1) * (2 + t) - 3 * t * 0.25,
        lambda t: (1 - t) / 3 + 2 / t,
        lambda t: t**3 + 2**t + t**t,
        lambda t: np.float64(2) * t - np.int64(1),
    ],
)
def test_expressions_compute_what_numbers_do(function):
    circuit = kw.Circuit(1)
    circuit.global_phase(function(circuit.parameter("t")))
    assert kw.simulate(circuit, [0.4]).amplitudes([0]) == pytest.approx(
        [np.exp(1j * function(0.4))], abs=1e-14
    )


def test_a_circuit_describes_itself():
    circuit = kw.Circuit(3)
    circuit.gate("rx", [0], [circuit.parameter("b") + circuit.parameter("a")])
    assert circuit.add_register("low", 2) == range(2)
    circuit.measure(2, circuit.add_register("high", 1)[0]).measure(0, 1)
    assert (circuit.qubits, circuit.parameters) == (3, ("b", "a"))
    assert circuit.registers == {"low": range(2), "high": range(2, 3)}
    assert circuit.final_measurements() == {1: 0, 2: 2}
    assert "rx" in circuit.draw()
    assert not circuit.is_dynamic
    assert circuit.gate("h", [0]).is_dynamic
    assert next(gate for gate in kw.list_gates() if "cnot" in gate.aliases).qubits == 2


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        lambda c: pickle.loads(pickle.dumps(c)),
        lambda c: kw.Circuit.parse(c.to_text()),
    ],
)
def test_duplicates_are_equal_and_independent(duplicate, layers, rng):
    circuit, point = layers(2, 2), rng.normal(size=8)
    expected = matrix_of(circuit, point)
    twin = duplicate(circuit)
    circuit.gate("x", [0])
    assert twin.parameters == circuit.parameters
    assert_allclose(matrix_of(twin, point), expected, atol=1e-14)


def test_files_and_their_includes(tmp_path):
    (tmp_path / "gates").mkdir()
    (tmp_path / "gates/own.inc").write_text("gate flip a { U(pi, 0, pi) a; }")
    path = tmp_path / "circuit.qasm"
    path.write_text('OPENQASM 2.0; include "own.inc"; qreg q[1]; flip q[0];')
    assert_allclose(abs(matrix_of(kw.Circuit.read(path, include_paths=[tmp_path / "gates"]))), X, atol=1e-14)
    with pytest.raises((kw.InputError, NotImplementedError), match=r"own\.inc"):
        kw.Circuit.read(path, include_paths=[tmp_path / "gates"], allow_includes=False)
    with pytest.raises(FileNotFoundError, match=r"absent\.qasm"):
        kw.Circuit.read(tmp_path / "absent.qasm")


def test_values_replace_parameters_in_text(layers):
    assert "ry(0.5)" in layers(1, 1).to_text("openqasm2", {"rz_0_0": 1, "ry_0_0": 0.5})


def test_errors_in_text_have_a_place():
    with pytest.raises(kw.InputError, match="<circuit>:2:1: ") as caught:
        kw.Circuit.parse("qubit[1] q;\nnonsense q[0];")
    sent = pickle.loads(pickle.dumps(caught.value))
    assert (sent.line, sent.column) == (2, 1)


def test_a_file_that_is_not_text_gets_its_own_error(tmp_path):
    (tmp_path / "bytes.qasm").write_bytes(b"qubit[1] q;\n\xff\xfe\xc3 q[0];")
    with pytest.raises(kw.InputError, match=r"bytes\.qasm"):
        kw.Circuit.read(tmp_path / "bytes.qasm")


def test_doubts_become_warnings_at_the_callers_line():
    with pytest.warns(UserWarning, match="<circuit>:1:") as caught:
        kw.Circuit.parse('include "stdgates.inc"; qubit q; rx(1/2) q;')
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda c: c.gate("nonsense", [0]), ValueError),
        (lambda c: c.gate("x", [2]), ValueError),
        (lambda c: c.gate("x", [0], controls=[0]), ValueError),
        (lambda c: c.gate("x", [0.5]), TypeError),
        (lambda c: c.gate("x", [2**40]), TypeError),
        (lambda c: c.gate("x", [0], control=[1]), TypeError),
        (lambda c: c.gate("rx", [0], ["theta"]), TypeError),
        (lambda c: c.gate("rx", [0], [None]), TypeError),
        (lambda c: c.gate("rx", [0], [1j]), TypeError),
        (lambda c: c.unitary([0], [[1, 1], [0, 1]]), ValueError),
        (lambda c: c.unitary([0], [[1, 0, 0, 1]]), ValueError),
        (lambda c: c.append(None), TypeError),
        (lambda c: c.measure(0, 0), ValueError),
    ],
)
def test_a_mistake_leaves_the_circuit_as_it_was(mistake, error):
    circuit = kw.Circuit(2).gate("h", [0])
    before = circuit.to_text()
    with pytest.raises(error):
        mistake(circuit)
    assert circuit.to_text() == before


def test_every_way_to_write_an_observable_agrees(tmp_path):
    terms = [("X0 Y1 Z63", 0.5), ("", -2.0)]
    (tmp_path / "sum.pauli").write_text("0.5 X0 Y1 Z63 - 2")
    first = kw.PauliSum.read(tmp_path / "sum.pauli")
    for observable in (
        first,
        pickle.loads(pickle.dumps(first)),
        kw.PauliSum.from_terms(terms),
        sum([kw.PauliSum("0.5 X0 Y1 Z63"), 1]) - 3,
        -2 - kw.PauliSum("-0.5 X0 Y1 Z63"),
        kw.PauliSum.from_labels([("Z" + "I" * 61 + "YX", 0.5 + 0j), ("II", -2)]),
        np.float64(0.25) * kw.PauliSum("X0 Y1 Z63") + kw.PauliSum("X0 Y1 Z63") * 0.25 - kw.PauliSum("2"),
    ):
        assert (observable.terms, observable.qubits) == (terms, 64)


@pytest.mark.parametrize("term", [("XA", 1), ("X_X", 1), ("X", 1j), ("X", np.nan)])
def test_bad_labels_and_coefficients_are_refused(term):
    with pytest.raises(ValueError, match=r"label|coefficient"):
        kw.PauliSum.from_labels([term])


@pytest.mark.parametrize("arguments", [("h", 0), ("rx", [0], 0.3)])
def test_a_number_in_place_of_a_list_is_shown_the_right_call(arguments):
    with pytest.raises(TypeError, match="a list of qubits and a list of angles"):
        kw.Circuit(1).gate(*arguments)


def test_adding_never_changes_a_sum_that_is_held_elsewhere() -> None:
    names = [f"X{k % 50} Z{50 + k % 7}" for k in range(1000)]
    total, held = kw.PauliSum("0"), []
    for name in names:
        held.append(total)
        total += kw.PauliSum(name)
    fork = held[2] + held[2] + kw.PauliSum("Y0")
    assert total.terms == [("", 0)] + [(name, names.count(name)) for name in names[:350]]
    assert held[2].terms == [("", 0), (names[0], 1), (names[1], 1)]
    assert fork.terms == [("", 0), (names[0], 2), (names[1], 2), ("Y0", 1)]
    for _ in range(100):
        fork += fork
    assert fork.terms[-1] == ("Y0", 2.0**100)


def test_labels_may_start_at_either_end() -> None:
    assert kw.PauliSum.from_labels([("XZI", 2)], first_qubit="left").terms == [("X0 Z1", 2)]
    with pytest.raises(ValueError, match="first_qubit must be one of"):
        kw.PauliSum("Z0", first_qubit="middle")
    with pytest.raises(ValueError, match="spin_order must be one of"):
        kw.PauliSum("Z0", spin_order="mixed")


def test_an_input_array_takes_an_array() -> None:
    circuit = kw.Circuit.parse(
        "input array[float, 2, 2] w; input duration d; qubit q; ry(w[0, 1] + 2 * w[1, 0]) q; delay[d] q;"
    )
    objective = kw.Objective(circuit, "Z0")
    for given in (
        {"w": [[1, 0.1], [0.2, 3]]},
        {"w[0]": np.array([1, 0.1]), "w[1][0]": 0.2, "w[1][1]": 3, "d": 160},
        [1, 0.1, 0.2, 3],
    ):
        value, gradient = objective.value_and_gradient(given)
        assert_allclose([value, *gradient], [np.cos(0.5), 0, -np.sin(0.5), -2 * np.sin(0.5), 0], atol=1e-14)
    with pytest.raises(ValueError, match="given twice"):
        objective({"w": np.eye(2), "w[0][0]": 1})
    with pytest.raises(ValueError, match=r"unknown parameters w\[0\], w\[1\]"):
        objective({"w": [1, 2]})
