"""Runs gates as the engine's differentiable operation, in the framework that traces their angles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pennylane as qml

from .. import Options
from .._frameworks.plans import Outputs, Plans
from .._training.operation import Apply, Differentiable, Operation
from ._reader import Gates, table_of
from ._tracing import in_framework, is_traced


def outputs_of(gates: Gates, outputs: Outputs, rows: int, start: Any, plans: Plans, options: Options) -> Any:
    """[row, output], from `start`, [row, index], or if that is None from all zeros."""
    traced = next(
        (
            each
            for each in (start, *gates.arrays.values(), *gates.angles)
            if each is not None and is_traced(each)
        ),
        None,
    )
    inputs, data = _joined(gates, (rows,), traced)
    point = [data, _joined(gates, (), traced)[1]]
    if start is not None:
        parts = qml.math.stack([qml.math.real(start), qml.math.imag(start)], axis=-1)
        point.append(qml.math.reshape(parts, (rows, -1)))
    with plans.lock:
        model = plans.model(
            gates.recipe, inputs, start is not None, outputs, rows, options, traced is not None
        )
    found = applied(model, point, traced)
    return found[:, 0::2] + 1j * found[:, 1::2] if outputs.state else found


def applied(model: Differentiable, point: Sequence[Any], traced: Any) -> Any:
    """Its outputs, in the framework of the tensor `traced`, or if that is None in NumPy."""
    if traced is None:
        return Operation(model)(*point)[0]
    return _apply_for(traced)(Operation(model), tuple(in_framework(each, traced) for each in point))[0]


def _joined(gates: Gates, shape: tuple[int, ...], example: Any) -> tuple[tuple[int, ...], Any]:
    """The columns whose angles have that shape, and those along a last axis, in the best precision."""
    own = [
        column
        for column, angle in enumerate(gates.angles)
        if angle is not None and (angle.ndim if hasattr(angle, "ndim") else np.ndim(angle)) == len(shape)
    ]
    traced = [column for column in own if is_traced(gates.angles[column])]
    columns = sorted(set(own).difference(traced))
    parts = [table_of([gates.angles[column] for column in columns], *shape).reshape(*shape, len(columns))]
    if traced:
        parts.append(qml.math.stack([gates.angles[column] for column in traced], axis=-1))
        columns += traced
    for first, array in gates.arrays.items():
        if array.ndim == len(shape) + 1:
            parts.append(array if is_traced(array) else np.array(qml.math.toarray(array)))
            columns += range(first, first + array.shape[-1])
    if len(parts) == 1:
        return tuple(columns), parts[0]
    joined = _real(qml.math.concatenate([in_framework(each, example) for each in parts], axis=-1))
    ordered = sorted(columns)
    return tuple(ordered), joined if ordered == columns else joined[..., np.argsort(columns)]


def _apply_for(tensor: Any) -> Apply:
    interface = qml.math.get_interface(tensor)
    if interface == "autograd":
        from .._training.in_autograd import apply
    elif interface == "torch":
        from .._training.in_torch import apply
    elif interface == "jax":
        from .._training.in_jax import apply
    else:
        raise NotImplementedError(f"ketwarp.qubit works with Autograd, PyTorch and JAX, not with {interface}")
    return apply


def _real(angles: Any) -> Any:
    if "complex" not in str(angles.dtype):
        return angles
    if not qml.math.is_abstract(angles) and not qml.math.allclose(qml.math.imag(angles), 0):
        raise ValueError("a gate's angle must be real")
    return qml.math.real(angles)
