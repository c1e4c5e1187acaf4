"""Reads a noise model of Qiskit Aer, which is imported only if there is one."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import CircuitInstruction
from qiskit.quantum_info import Choi

from .. import NoiseModel
from .._frameworks.recipes import Step, frozen


@functools.cache
def _aer_instructions() -> frozenset[str]:
    from qiskit_aer import AerSimulator

    return frozenset(AerSimulator(method="statevector").operation_names)


def channel(kraus: tuple[bytes, ...], qubits: tuple[int, ...]) -> Step:
    if len(qubits) > 2:
        raise NotImplementedError(f"ketwarp's noise channels act on 1 or 2 qubits, not on {len(qubits)}")
    return Step("channel", qubits, detail=kraus)


class Noise:
    """Made anew for each call, since a model can change. Aer's public view of one is too slow for that."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._kraus: dict[str, tuple[bytes, ...]] = {}

    def with_relaxation(self, circuit: QuantumCircuit) -> QuantumCircuit:
        """A model of a real device adds channels to delays by a transpiler pass."""
        passes = self._model._pass_manager()
        return passes.run(circuit) if passes is not None and "delay" in circuit.count_ops() else circuit

    def has_errors_for(self, name: str) -> bool:
        return name in self._model.noise_instructions

    def errors(
        self, instruction: CircuitInstruction, qubits: tuple[int, ...], physical: tuple[int, ...]
    ) -> list[Step]:
        """`physical` are the same qubits as the model numbers them."""
        name = instruction.name
        if not instruction.is_standard_gate() and name not in _aer_instructions():
            raise NotImplementedError(
                f"the noise of {name!r} depends on how it is decomposed; transpile the circuit to the noise "
                "model's basis gates"
            )
        if instruction.label and name not in ("measure", "reset"):
            name = instruction.label
        elif name == "pauli":
            name = instruction.params[0]
        error = self._model._local_quantum_errors.get(name, {}).get(physical)
        if error is None:
            error = self._model._default_quantum_errors.get(name)
        if error is None:
            return []
        if error.num_qubits != len(qubits):
            raise ValueError(
                f"{name!r} acts on {len(qubits)} qubits here, but its error on {error.num_qubits}"
            )
        if error.id not in self._kraus and len(qubits) <= 2:
            self._kraus[error.id] = _kraus_matrices(error)
        return [channel(self._kraus.get(error.id, ()), qubits)]

    def readout(self, physical: Sequence[int]) -> NoiseModel | None:
        """The errors of readout, where the model's qubit `physical[k]` is qubit k."""
        local = self._model._local_readout_errors
        if any(len(qubits) > 1 for qubits in local):
            raise NotImplementedError("ketwarp's readout errors act on one qubit each")
        model = None
        for qubit, number in enumerate(physical):
            error = local.get((number,), self._model._default_readout_error)
            if error is not None:
                chances = error.probabilities
                model = (model or NoiseModel()).add_readout(
                    float(chances[0][1]), float(chances[1][0]), [qubit]
                )
        return model


def _kraus_matrices(error: Any) -> tuple[bytes, ...]:
    # Qiskit's own conversion drops weights below 1e-8, which can add up to more than the engine allows.
    weights, vectors = np.linalg.eigh(Choi(error.to_quantumchannel()).data)
    side = 1 << error.num_qubits
    return tuple(
        frozen(np.sqrt(weight) * vector.reshape(side, side).T)
        for weight, vector in zip(weights[::-1], vectors.T[::-1], strict=True)
        if weight > 1e-14
    )
