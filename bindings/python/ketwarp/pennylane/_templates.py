"""Templates whose arrays reach the engine whole. Taking a tensor apart costs more than its gates do."""

import functools
import math
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.operation import Operator

from ._gates import takes_angles

# Each hands the entries of its one array to its gates as they are. A row of it has so many axes.
_AXES = {qml.AngleEmbedding: 1, qml.BasicEntanglerLayers: 2, qml.StronglyEntanglingLayers: 3}


def numbered_gates(op: Operator) -> tuple[Operator, ...] | None:
    """A template's gates, whose angles are their places in a flat row of its array. Otherwise None."""
    if type(op) not in _AXES or not hasattr(op.data[0], "shape"):
        return None
    shape = tuple(op.data[0].shape[op.batch_size is not None :])
    if len(shape) != _AXES[type(op)]:  # Not all of them say when they hold a batch.
        return None
    kind: Any = type(op)
    return _numbered_gates(kind, op.wires, shape, tuple(op.hyperparameters.items()))


@functools.lru_cache(maxsize=64)
def _numbered_gates(
    kind: Any, wires: Any, shape: tuple[int, ...], keywords: Any
) -> tuple[Operator, ...] | None:
    # A caller's own function might change an angle.
    if any(callable(value) and not isinstance(value, type) for _, value in keywords):
        return None
    with qml.QueuingManager.stop_recording():
        places = np.arange(math.prod(shape), dtype=float).reshape(shape)
        gates = tuple(kind.compute_decomposition(places, wires, **dict(keywords)))
    return gates if all(map(takes_angles, gates)) else None
