"""Aer's `save_` instructions. Each is worked out from the part of the circuit before it."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import DensityMatrix, SparsePauliOp, Statevector

from .._arguments import Reals
from .._frameworks.plans import Plans, checked_angles
from ._primitive import Settings
from ._reader import Reader

SAVES = (
    *("save_statevector", "save_amplitudes", "save_amplitudes_sq", "save_expval"),
    *("save_probabilities", "save_probabilities_dict", "save_density_matrix"),
)
_MOST_PAULIS = 4096

# The values of observables after a circuit.
Estimate: TypeAlias = Callable[[QuantumCircuit, Sequence[SparsePauliOp]], Reals]


def split_saves(
    circuit: QuantumCircuit, settings: Settings, plans: Plans, estimate: Estimate
) -> tuple[QuantumCircuit, dict[str, Any]]:
    """The circuit without its saves, and what they save, by label."""
    if circuit.count_ops().keys().isdisjoint(SAVES):
        return circuit, {}
    rest, saved = circuit.copy_empty_like(), {}
    for instruction in circuit.data:
        if instruction.name not in SAVES:
            rest.append(instruction, copy=False)
            continue
        save = instruction.operation
        if save._subtype not in ("single", "average"):
            raise NotImplementedError(f"ketwarp cannot run {save.name!r} for each shot or each outcome")
        if save.label in saved:
            raise ValueError(f"two instructions save under the label {save.label!r}")
        qubits = [circuit.find_bit(qubit).index for qubit in instruction.qubits]
        if save.name == "save_expval":
            terms = SparsePauliOp.from_list([(word, weights[0]) for word, weights in save.params])
            value: Any = float(estimate(rest, [terms.apply_layout(qubits, rest.num_qubits)])[0])
        elif (state := _final_state(rest, settings, plans)) is not None:
            value = _of_state(save, qubits, state)
        else:
            value = _of_mixture(save, qubits, rest, estimate)
        is_sparse = save.name == "save_probabilities_dict"
        saved[save.label] = {k: p for k, p in enumerate(value.tolist()) if p > 1e-10} if is_sparse else value
    return rest, saved


def _final_state(circuit: QuantumCircuit, settings: Settings, plans: Plans) -> Statevector | None:
    reader = Reader(circuit, settings.noise)
    static = reader.without_measurements()
    if static is None or static[1]:
        return None
    runner = plans.runner(plans.with_constants(static[0], reader.numbers), settings.engine)
    state = runner.run(checked_angles(np.array(reader.angles, np.float64)), reader.start)
    count = len(reader.physical)
    used = state.to_numpy()[: 1 << count].reshape((2,) * count).T
    amplitudes = np.zeros((2,) * circuit.num_qubits, np.complex128)
    places = tuple(slice(None) if qubit in reader.physical else 0 for qubit in range(circuit.num_qubits))
    amplitudes.T[places] = used.transpose(np.argsort(reader.physical))
    return Statevector(amplitudes.ravel() * np.exp(1j * float(circuit.global_phase)))


def _of_state(save: Any, qubits: list[int], state: Statevector) -> Any:
    match save.name:
        case "save_statevector":
            return state
        case "save_amplitudes":
            return state.data[save.params]
        case "save_amplitudes_sq":
            return np.abs(state.data[save.params]) ** 2
        case "save_density_matrix":
            count = state.num_qubits
            order = [*qubits, *(qubit for qubit in range(count) if qubit not in qubits)]
            kets = state.data.reshape((2,) * count).T.transpose(order[::-1]).reshape(-1, 1 << len(qubits))
            return DensityMatrix(kets.T @ kets.conj())
    return state.probabilities(qubits)


def _of_mixture(save: Any, qubits: list[int], circuit: QuantumCircuit, estimate: Estimate) -> Any:
    """The engine gives out no density matrix, so it is put together from the values of Pauli products."""
    is_matrix = save.name == "save_density_matrix"
    if not is_matrix and not save.name.startswith("save_probabilities"):
        raise NotImplementedError(
            f"{save.name!r} follows noise, a measurement or a reset, which leave no single state; "
            "save probabilities, a density matrix or an expectation value"
        )
    letters = "IXYZ" if is_matrix else "IZ"
    if len(letters) ** len(qubits) > _MOST_PAULIS:
        raise NotImplementedError(
            f"after noise, a measurement or a reset, ketwarp saves a density matrix of at most 6 qubits and "
            f"probabilities of at most 12, not of {len(qubits)}"
        )
    words = ["".join(word) for word in itertools.product(letters, repeat=len(qubits))]
    observables = [SparsePauliOp(word).apply_layout(qubits, circuit.num_qubits) for word in words]
    mixture = SparsePauliOp(words, estimate(circuit, observables) / (1 << len(qubits)))
    if is_matrix:
        return DensityMatrix(mixture.to_matrix())
    return mixture.to_matrix(sparse=True).diagonal().real.clip(0)
