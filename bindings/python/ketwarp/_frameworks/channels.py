"""Channels on more qubits than the engine's two, made of gates and narrow channels."""

import math
from collections.abc import Sequence

import numpy as np

from .recipes import MOST_MATRIX_QUBITS, Step, frozen, inverted, thawed

MOST_ENGINE_QUBITS = 2
MOST_CHANNEL_QUBITS = MOST_MATRIX_QUBITS - 1

_ZERO = np.array([[1, 0], [0, 0]])
_LOWER = np.array([[0, 1], [0, 0]])
_CLEAR = (frozen(_ZERO), frozen(_LOWER))
# On (taken, done), of which done is the high bit: done |= taken, and taken = 0.
_RECORD = (
    frozen(np.kron(np.identity(2), _ZERO)),
    frozen(np.kron(_LOWER.T, _LOWER)),
    frozen(np.kron(np.identity(2) - _ZERO, _LOWER)),
)
_TO_Z = {"X": ("h",), "Y": ("sdg", "h"), "Z": ()}


def check_channel_width(qubits: int) -> None:
    if qubits > MOST_CHANNEL_QUBITS:
        raise NotImplementedError(
            f"ketwarp's noise channels act on at most {MOST_CHANNEL_QUBITS} qubits, not on {qubits}"
        )


def wide_channel(kraus: Sequence[bytes], qubits: tuple[int, ...], spare: tuple[int, int]) -> list[Step]:
    """Offers the Kraus matrices in turn, until one is taken. The spare qubits start and end as 0.

    R[i] stands for all matrices from K[i] on. Factoring K[i] stacked on R[i + 1] into Q R[i] gives the
    isometry Q that takes K[i] or passes on. No matrix is inverted, and R[0] is unitary.
    """
    check_channel_width(len(qubits))
    taken, done = spare
    rest = thawed(kraus[-1])
    steps = [Step("channel", (done,), detail=_CLEAR)]
    for matrix in reversed(kraus[:-1]):
        offer, triangle = np.linalg.qr(np.vstack([rest, thawed(matrix)]), mode="complete")
        rest = triangle[: len(rest)]
        steps.append(Step("channel", spare, detail=_RECORD))
        steps.append(Step("unitary", (*qubits, taken), detail=frozen(offer), negative_controls=(done,)))
    steps.append(Step("unitary", qubits, detail=frozen(rest)))
    return steps[::-1]


def pauli_flip(word: str, qubits: Sequence[int], chance: float) -> list[Step]:
    """Applies `word[k]` to every `qubits[k]` with this chance, as a Z on one qubit in another basis."""
    factors = {qubit: letter for letter, qubit in zip(word, qubits, strict=True) if letter != "I"}
    if not factors:
        return []
    *others, last = factors
    turn = [Step(name, (qubit,)) for qubit, letter in factors.items() for name in _TO_Z[letter]]
    turn += [Step("cx", (qubit, last)) for qubit in others]
    kraus = (frozen(math.sqrt(1 - chance) * np.identity(2)), frozen(math.sqrt(chance) * np.diag([1, -1])))
    return [*turn, Step("channel", (last,), detail=kraus), *inverted(turn)]
