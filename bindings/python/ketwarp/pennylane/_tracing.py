"""Finds the values that an autodiff framework is following."""

import copy
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from ._gates import takes_angles


def is_traced(value: Any) -> bool:
    """Whether a derivative by it may be asked for. Autograd wraps a tensor that it really follows."""
    if isinstance(value, float | int | np.ndarray | np.generic):
        return False
    if qml.math.get_interface(value) == "torch":
        from .._training import in_torch

        return in_torch.is_traced(value)
    return bool(qml.math.requires_grad(value))


def data_of(op: Operator | None) -> Iterator[Any]:
    """An Evolution leaves the weights of its Hamiltonian out of its `data`."""
    if op is None:
        return
    yield from op.data
    while isinstance(op, qml.ops.SymbolicOp):
        if isinstance(op, qml.ops.Evolution):
            yield from op.base.data
        op = op.base


def has_traced(op: Operator | None) -> bool:
    return any(map(is_traced, data_of(op)))


def traced_in(tape: QuantumScript) -> list[Any]:
    operators = [*tape.operations, *(each.obs for each in tape.measurements)]
    return [value for op in operators for value in data_of(op) if is_traced(value)]


def with_plain_constants(tape: QuantumScript) -> QuantumScript:
    """Turns matrices and observables that nothing traces into NumPy's, which the engine and the host take."""

    def plain(op: Any) -> Any:
        if op is None or takes_angles(op) or isinstance(op, qml.ops.Exp) or has_traced(op):
            return op
        if qml.math.get_interface(*op.data) in ("numpy", "scipy"):
            return op
        return qml.ops.functions.bind_new_parameters(op, qml.math.unwrap(op.data))

    def with_plain_observable(measurement: Any) -> Any:
        observable = plain(measurement.obs)
        if observable is not measurement.obs:
            measurement = copy.copy(measurement)
            measurement.obs = observable
        return measurement

    with qml.QueuingManager.stop_recording():
        operations = list(map(plain, tape.operations))
        measurements = list(map(with_plain_observable, tape.measurements))
    is_same = all(map(operator.is_, operations + measurements, tape))
    return tape if is_same else tape.copy(operations=operations, measurements=measurements)


def in_framework(array: Any, example: Any) -> Any:
    """`array` as a tensor of the framework, and on the device, that `example` has."""
    return qml.math.convert_like(array, example) if isinstance(array, np.ndarray | np.generic) else array
