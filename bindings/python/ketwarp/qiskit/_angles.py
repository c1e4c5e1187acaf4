"""Works out the angle of every gate from the values of a circuit's parameters."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from qiskit.circuit import Parameter, ParameterExpression

from .._arguments import Reals
from .._frameworks.plans import checked_angles


def angle_table(angles: Sequence[Any], pub: Any) -> Reals:
    """A row for each of the pub's bindings, in row-major order, and a column for each of `angles`."""
    parameters = list(pub.circuit.parameters)
    bindings = pub.parameter_values
    values = bindings.as_array(parameters).reshape(bindings.size, len(parameters))
    column_of = {parameter: column for column, parameter in enumerate(parameters)}

    table = np.empty((len(values), len(angles)))
    table[:] = [0 if isinstance(angle, ParameterExpression) else angle for angle in angles]
    copied, sources = [], []
    try:
        for place, angle in enumerate(angles):
            if isinstance(angle, Parameter):
                copied.append(place)
                sources.append(column_of[angle])
            elif isinstance(angle, ParameterExpression):
                table[:, place] = _evaluated(angle, {p: values[:, column_of[p]] for p in angle.parameters})
    except KeyError as missing:
        raise ValueError(
            f"a gate's definition uses {missing}, which is no parameter of the circuit"
        ) from None
    table[:, copied] = values[:, sources]
    return checked_angles(table)


def _evaluated(expression: ParameterExpression, columns: Mapping[Parameter, Reals]) -> Any:
    # Qiskit binds one row at a time, but most expressions are linear.
    try:
        slopes = [expression.gradient(parameter) for parameter in columns]
    except RuntimeError:  # sign has no derivative
        slopes = [None]
    offset = expression.bind_all(dict.fromkeys(columns, 0.0))
    if all(isinstance(number, int | float) and math.isfinite(number) for number in (offset, *slopes)):
        return sum((slope * column for slope, column in zip(slopes, columns.values(), strict=True)), offset)

    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    results = np.real_if_close([expression.bind_all(dict(zip(columns, row, strict=True))) for row in rows])
    if np.iscomplexobj(results):
        raise ValueError(f"the angle {expression} is not real at these values")
    return results
