"""Aer's errors, and Qiskit's Kraus instructions, as steps."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from qiskit.quantum_info import Choi

from .._frameworks.channels import MOST_ENGINE_QUBITS, check_channel_width, pauli_flip, wide_channel
from .._frameworks.recipes import Step, frozen

# Gives two qubits that are 0. It is called only if they are needed.
Spare: TypeAlias = Callable[[], tuple[int, int]]


def kraus_steps(kraus: Sequence[bytes], qubits: tuple[int, ...], spare: Spare) -> list[Step]:
    if len(qubits) <= MOST_ENGINE_QUBITS:
        return [Step("channel", qubits, detail=tuple(kraus))]
    return wide_channel(kraus, qubits, spare())


def error_steps(error: Any, qubits: tuple[int, ...], spare: Spare) -> list[Step]:
    from qiskit_aer.noise import PauliLindbladError

    if isinstance(error, PauliLindbladError) and len(qubits) > MOST_ENGINE_QUBITS and min(error.rates) >= 0:
        return [
            step
            for pauli, rate in zip(error.generators, error.rates, strict=True)
            for step in pauli_flip(pauli.to_label().lstrip("-i")[::-1], qubits, -math.expm1(-2 * rate) / 2)
        ]
    check_channel_width(len(qubits))
    return kraus_steps(_kraus_matrices(_ById(error.id, error)), qubits, spare)


@dataclass(frozen=True)
class _ById:
    """Aer gives each error an identifier, and makes a new error wherever it changes one."""

    identifier: str
    error: Any = field(compare=False)


# Room for the errors of a large device, which take milliseconds each.
@functools.lru_cache(maxsize=4096)
def _kraus_matrices(key: _ById) -> tuple[bytes, ...]:
    # Qiskit's own conversion drops weights below 1e-8, which can add up to more than the engine allows.
    weights, vectors = np.linalg.eigh(Choi(key.error.to_quantumchannel()).data)
    side = 1 << key.error.num_qubits
    return tuple(
        frozen(np.sqrt(weight) * vector.reshape(side, side).T)
        for weight, vector in zip(weights[::-1], vectors.T[::-1], strict=True)
        if weight > 1e-14
    )
