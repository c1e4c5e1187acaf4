"""Reads a noise model of Qiskit Aer, which is imported only if there is one."""

import functools
from collections.abc import Sequence
from typing import Any

from qiskit.circuit import CircuitInstruction, Delay

from .. import NoiseModel


@functools.cache
def _aer_instructions() -> frozenset[str]:
    from qiskit_aer import AerSimulator

    return frozenset(AerSimulator(method="statevector").operation_names)


# Making an error takes milliseconds. A model's relaxation is fixed when the model is made.
@functools.lru_cache(maxsize=4096)
def _relaxation(rule: Any, duration: float, unit: str, qubit: int) -> Any:
    return rule(Delay(duration, unit), [qubit])


class Noise:
    """Looks into the model in each call, since it can change. Aer's public view is too slow for that."""

    def __init__(self, model: Any) -> None:
        self._model = model

    @property
    def acts_on_delays(self) -> bool:
        return bool(self._model._custom_noise_passes) or "delay" in self._model.noise_instructions

    def relaxation(self, delay: Delay, qubit: int) -> list[Any]:
        """The errors that a model of a real device adds to a delay, by transpiler passes."""
        rules = [each._func for each in self._model._custom_noise_passes]
        errors = [_relaxation(rule, delay.duration, delay.unit, qubit) for rule in rules]
        return [error for error in errors if error is not None]

    def error_of(self, instruction: CircuitInstruction, physical: tuple[int, ...]) -> Any:
        """None if it has none. `physical` are its qubits as the model numbers them."""
        name = instruction.name
        if not instruction.is_standard_gate() and name not in _aer_instructions():
            raise NotImplementedError(
                f"the noise of {name!r} depends on how it is decomposed; transpile the circuit to the noise "
                "model's basis gates"
            )
        if name == "pauli":
            name = instruction.params[0]
        elif instruction.label and name not in ("measure", "reset"):
            name = instruction.label
        error = self._model._local_quantum_errors.get(name, {}).get(physical)
        if error is None:
            error = self._model._default_quantum_errors.get(name)
        if error is not None and error.num_qubits != len(physical):
            raise ValueError(
                f"{name!r} acts on {len(physical)} qubits here, but its error on {error.num_qubits}"
            )
        return error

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
