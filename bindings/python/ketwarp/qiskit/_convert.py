"""A QuantumCircuit as a Circuit with the same qubits and parameters."""

import ast
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterExpression

from .. import Circuit, Expression
from ._reader import Reader

_OPERATORS: Mapping[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: lambda value: value,
}
_FUNCTIONS: Mapping[str, Any] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": abs,
}


def from_qiskit(theirs: QuantumCircuit) -> Circuit:
    # The reader numbers qubits as they are first used.
    ordered = theirs.copy_empty_like()
    ordered.id(ordered.qubits)
    ordered.compose(theirs, inplace=True, copy=False)
    ordered.global_phase = 0
    reader = Reader(ordered, None)
    if len(reader.physical) > theirs.num_qubits:
        raise NotImplementedError("a Circuit takes channels on one or two qubits")
    circuit = Circuit(theirs.num_qubits)
    own = {parameter: circuit.parameter(parameter.name) for parameter in theirs.parameters}
    if theirs.global_phase != 0:
        circuit.global_phase(_angle(theirs.global_phase, own))
    recipe = reader.recipe._replace(steps=reader.recipe.steps[theirs.num_qubits :])
    return circuit.append(recipe.with_angles([_angle(angle, own) for angle in reader.angles]))


def _angle(angle: Any, own: Mapping[Parameter, Expression]) -> Expression | float:
    if not isinstance(angle, ParameterExpression) or not angle.parameters:
        return float(angle)
    if isinstance(angle, Parameter):
        return own[angle]
    # Qiskit shows an expression only as text, in which any name may stand.
    plain = {parameter: Parameter(f"p{k}") for k, parameter in enumerate(angle.parameters)}
    text = str(angle.subs(plain))
    names = {short.name: own[parameter] for parameter, short in plain.items()}

    def convert(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name) if name in names:
                return names[name]
            case ast.UnaryOp(op=sign, operand=operand):
                return _OPERATORS[type(sign)](convert(operand))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](convert(left), convert(right))
            case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _FUNCTIONS:
                return _FUNCTIONS[name](convert(argument))
        raise NotImplementedError(f"ketwarp has no angle like {angle}")

    converted: Expression | float = convert(ast.parse(text, mode="eval").body)
    return converted
