"""Qiskit's classical conditions, as OpenQASM 3 expressions over the one register c."""

from collections.abc import Mapping
from typing import Any

from qiskit.circuit import ClassicalRegister, Clbit
from qiskit.circuit.classical import expr, types

_OPERATORS = {
    "BIT_AND": "&",
    "BIT_OR": "|",
    "BIT_XOR": "^",
    "LOGIC_AND": "&",
    "LOGIC_OR": "|",
    "SHIFT_LEFT": "<<",
    "SHIFT_RIGHT": ">>",
    "ADD": "+",
    "SUB": "-",
    "MUL": "*",
    "DIV": "/",
    "EQUAL": "==",
    "NOT_EQUAL": "!=",
    "LESS": "<",
    "LESS_EQUAL": "<=",
    "GREATER": ">",
    "GREATER_EQUAL": ">=",
}


def condition_text(condition: Any, bits: Mapping[Clbit, int]) -> str:
    """`condition` is an expression, or a pair of a bit or register and its value."""
    if isinstance(condition, tuple):
        target, value = condition
        return f"{value_text(target, bits)} == {int(value)}"
    return f"{value_text(condition, bits)} != 0"


def value_text(node: Any, bits: Mapping[Clbit, int]) -> str:
    """An unsigned integer. A truth value is 0 or 1."""
    if isinstance(node, Clbit):
        return f"uint[1](c[{bits[node]}])"
    if isinstance(node, ClassicalRegister):
        return f"uint[{len(node)}](c[{{{', '.join(str(bits[bit]) for bit in node)}}}])"
    if node.type.kind not in (types.Bool, types.Uint):
        raise NotImplementedError(f"ketwarp's conditions take bits and unsigned integers, not {node.type}")
    width = 1 if node.type.kind is types.Bool else node.type.width

    def text(operand: Any) -> str:
        return value_text(operand, bits)

    match node:
        case expr.Var() if not node.standalone:
            return text(node.var)
        case expr.Value():
            exact = str(int(node.value))
        case expr.Cast():
            exact = f"{text(node.operand)} != 0" if node.type.kind is types.Bool else text(node.operand)
        case expr.Index():
            exact = f"({text(node.target)} >> {text(node.index)}) & 1"
        case expr.Unary() if node.op.name in ("BIT_NOT", "LOGIC_NOT"):
            exact = f"{(1 << width) - 1} - {text(node.operand)}"
        case expr.Binary() if symbol := _OPERATORS.get(node.op.name):
            exact = f"{text(node.left)} {symbol} {text(node.right)}"
        case _:
            raise NotImplementedError(
                f"ketwarp cannot evaluate {node} in a condition; use bits and registers"
            )
    return f"uint[{width}]({exact})"
