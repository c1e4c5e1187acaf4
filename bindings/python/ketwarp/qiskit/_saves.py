"""Aer's `save_` instructions. Each is worked out from the part of the circuit before it."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit.quantum_info import DensityMatrix, SparsePauliOp, Statevector

from .. import State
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
        elif (final := _final_state(rest, settings, plans)) is not None:
            value = _of_state(save, qubits, *final, rest)
        else:
            value = _of_mixture(save, qubits, rest, estimate)
        is_sparse = save.name == "save_probabilities_dict"
        saved[save.label] = {k: p for k, p in enumerate(value.tolist()) if p > 1e-10} if is_sparse else value
    return rest, saved


def _final_state(circuit: QuantumCircuit, settings: Settings, plans: Plans) -> tuple[State, list[int]] | None:
    """The state of the qubits in use, and which those are."""
    reader = Reader(circuit, settings.noise)
    static = reader.without_measurements()
    if static is None or static[1]:
        return None
    runner = plans.runner(plans.with_constants(static[0], reader.numbers), settings.engine)
    return runner.run(checked_angles(np.array(reader.angles, np.float64)), reader.start), list(
        reader.physical
    )


def _widened(values: NDArray[Any], places: list[int], count: int) -> NDArray[Any]:
    """Over `count` bits, from `values` over the bits `places`; 0 where another bit is set."""
    wide = np.zeros((2,) * count, values.dtype)
    held = tuple(slice(None) if bit in places else 0 for bit in range(count))
    wide.T[held] = values[: 1 << len(places)].reshape((2,) * len(places)).T.transpose(np.argsort(places))
    return wide.ravel()


def _of_state(save: Any, qubits: list[int], state: State, used: list[int], circuit: QuantumCircuit) -> Any:
    phase, count = np.exp(1j * float(circuit.global_phase)), circuit.num_qubits
    if save.name.startswith("save_probabilities"):
        bits = [bit for bit, qubit in enumerate(qubits) if qubit in used]
        return _widened(state.probabilities([used.index(qubits[bit]) for bit in bits]), bits, len(qubits))
    if save.name.startswith("save_amplitudes"):
        places = [
            sum((int(index) >> qubit & 1) << k for k, qubit in enumerate(used)) for index in save.params
        ]
        is_held = [
            place.bit_count() == int(index).bit_count()
            for place, index in zip(places, save.params, strict=True)
        ]
        amplitudes = np.where(is_held, phase * state.amplitudes(places), 0)
        return amplitudes if save.name == "save_amplitudes" else np.abs(amplitudes) ** 2
    whole = _widened(phase * state.to_numpy(), used, count)
    if save.name == "save_statevector":
        return Statevector(whole)
    order = [*qubits, *(qubit for qubit in range(count) if qubit not in qubits)]
    kets = whole.reshape((2,) * count).T.transpose(order[::-1]).reshape(-1, 1 << len(qubits))
    return DensityMatrix(kets.T @ kets.conj())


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
