"""Other libraries' operators, as terms or text. None of those libraries is imported unless it is in use."""

import numbers
from typing import Any, TypeAlias

from ._arguments import is_foreign

Terms: TypeAlias = list[tuple[str, complex]]


def foreign_terms(operator: Any) -> tuple[Terms, int] | None:
    """With the qubits that the operator says it has, or 0. None for an object of no known kind."""
    if is_foreign(operator, "qiskit.quantum_info", "SparsePauliOp", "Pauli", "SparseObservable"):
        return _of_qiskit(operator), operator.num_qubits
    if is_foreign(operator, "openfermion", "QubitOperator"):
        return [(_factors(factors), complex(weight)) for factors, weight in operator.terms.items()], 0
    if is_foreign(operator, "pennylane.operation", "Operator") or is_foreign(
        operator, "pennylane.pauli", "PauliSentence", "PauliWord"
    ):
        return _of_pennylane(operator), 0
    return None


def fermion_text(operator: Any) -> str | None:
    """OpenFermion's printed form, but with every term and digit."""
    if is_foreign(
        operator, "openfermion", "InteractionOperator", "QuadraticHamiltonian", "DiagonalCoulombHamiltonian"
    ):
        from openfermion import get_fermion_operator

        operator = get_fermion_operator(operator)
    if not is_foreign(operator, "openfermion", "FermionOperator"):
        return None
    lines = [
        f"{complex(weight)!r} [{' '.join(f'{mode}^' if creates else str(mode) for mode, creates in term)}]"
        for term, weight in operator.terms.items()
    ]
    return "FermionOperator:\n" + " +\n".join(lines or ["0.0 []"])


def _factors(pairs: Any) -> str:
    return " ".join(f"{letter}{qubit}" for qubit, letter in pairs)


def _of_qiskit(operator: Any) -> Terms:
    from qiskit.quantum_info import SparsePauliOp

    convert = SparsePauliOp.from_sparse_observable if hasattr(operator, "bit_terms") else SparsePauliOp
    return [
        (_factors(zip(qubits, letters, strict=True)), complex(weight))
        for letters, qubits, weight in convert(operator).to_sparse_list()
    ]


def _of_pennylane(operator: Any) -> Terms:
    import pennylane as qml

    if not all(isinstance(wire, numbers.Integral) and int(wire) >= 0 for wire in operator.wires):
        raise ValueError(
            f"wires are taken as qubits, so they must be numbers from 0, not {list(operator.wires)}"
        )
    sentence = operator.pauli_rep
    if sentence is None:
        sentence = qml.pauli_decompose(
            qml.matrix(operator), wire_order=operator.wires, pauli=True, check_hermitian=False
        )
    return [(_factors(word.items()), complex(weight)) for word, weight in sentence.items()]
