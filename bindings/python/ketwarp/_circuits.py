"""Circuits, and the expressions that their angles may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _core
from ._arguments import (
    Inputs,
    Parameters,
    Path,
    Reals,
    bound,
    checked,
    chosen,
    existing,
    is_foreign,
    square,
    unsigned,
)
from ._core import Expression
from ._noise import Channel

__all__ = ["Circuit", "Expression", "Gate", "Modifiers", "list_gates"]

Angle: TypeAlias = Expression | float


@dataclass(frozen=True)
class Gate:
    """A built-in gate. `qubits` includes its own controls, which come first."""

    name: str
    aliases: tuple[str, ...]
    qubits: int
    angles: tuple[str, ...]
    definition: str


def list_gates() -> list[Gate]:
    """The gates that `Circuit.gate` knows. Their matrices are Qiskit's."""
    return [
        Gate(name, tuple(aliases), qubits, tuple(angles), definition)
        for name, aliases, qubits, angles, definition in _core.list_gates()
    ]


class Modifiers(TypedDict, total=False):
    """The keywords that change a gate. It is raised to `power`, then inverted, then controlled.

    The gate acts where the qubits in `controls` are 1 and those in `negative_controls` are 0.
    """

    controls: Sequence[int]
    negative_controls: Sequence[int]
    inverse: bool
    power: Angle


def _modifiers(
    controls: Sequence[int] = (),
    negative_controls: Sequence[int] = (),
    inverse: bool = False,
    power: Angle | None = None,
) -> _core.Modifiers:
    return _core.Modifiers(controls, negative_controls, bool(inverse), power)


class Circuit:
    """A quantum circuit: plain data, tied to no device.

    Methods that add to it return it, so calls chain. One that raises leaves it as it was.
    """

    __slots__ = ("_native",)

    def __init__(self, qubits: int) -> None:
        self._native = _core.Circuit(qubits)

    @classmethod
    def _of(cls, native: _core.Circuit) -> Self:
        circuit = cls.__new__(cls)
        circuit._native = native
        return circuit

    @classmethod
    def parse(cls, text: str, *, allow_includes: bool = True, include_paths: Sequence[Path] = ()) -> Self:
        """Reads OpenQASM 2, OpenQASM 3 or JSON, told apart by content.

        `allow_includes` says whether `include` may read files. The standard headers are built in.
        """
        return cls._of(_core.parse_circuit(text, allow_includes, include_paths))

    @classmethod
    def read(cls, path: Path, *, allow_includes: bool = True, include_paths: Sequence[Path] = ()) -> Self:
        """As `parse`, from a file."""
        return cls._of(_core.read_circuit(existing(path), allow_includes, include_paths))

    @classmethod
    def from_qiskit(cls, circuit: Any) -> Self:
        """From a QuantumCircuit, with its parameters in Qiskit's order.

        Its bits form one register, named c.
        """
        if not is_foreign(circuit, "qiskit", "QuantumCircuit"):
            raise TypeError(f"expected a qiskit.QuantumCircuit, not {type(circuit).__name__}")
        from .qiskit._convert import from_qiskit

        return cls._of(from_qiskit(circuit)._native)

    def to_qiskit(self, parameters: Parameters | None = None) -> Any:
        """A QuantumCircuit, by way of OpenQASM 3. `parameters` replace the names, which Qiskit would sort."""
        from qiskit import qasm3

        return qasm3.loads(self.to_text("openqasm3", parameters))

    @property
    def qubits(self) -> int:
        """How many there are."""
        return self._native.qubits()

    @property
    def cx_count(self) -> int:
        """How many cx it takes, once each gate is broken into those and gates on one qubit."""
        return self._native.cx_count()

    @property
    def parameters(self) -> tuple[str, ...]:
        """Their names, in order of declaration."""
        return tuple(self._native.parameter_names())

    @property
    def registers(self) -> dict[str, range]:
        """The bits of each classical register. Bits are numbered from 0 across registers."""
        registers, first = {}, 0
        for name, size in self._native.classical_registers():
            registers[name] = range(first, first + size)
            first += size
        return registers

    @property
    def is_dynamic(self) -> bool:
        """Whether it needs `run_shots`, as when it uses a qubit or reads a bit after measuring it."""
        return self._native.is_dynamic()

    def final_measurements(self) -> dict[int, int]:
        """For each bit that ends up holding a measurement, its qubit. Not for a dynamic circuit."""
        return dict(self._native.final_measurements())

    def parameter(self, name: str) -> Expression:
        """The parameter of that name, which is declared if it is new."""
        return self._native.parameter(name)

    def add_register(self, name: str, size: int) -> range:
        """Declares a classical register, and returns its bits."""
        first = self._native.add_register(name, size)
        return range(first, first + size)

    def gate(
        self, name: str, qubits: Sequence[int], angles: Sequence[Angle] = (), **modifiers: Unpack[Modifiers]
    ) -> Self:
        """Adds a gate of `list_gates`, by name or alias: `gate("crx", [0, 1], [theta / 2])`."""
        modified = _modifiers(**modifiers)
        try:
            self._native.gate(name, qubits, angles, modified)
        except TypeError:
            raise TypeError(
                'gate takes a name, a list of qubits and a list of angles, as in gate("rx", [0], [0.5]), '
                f"not {name!r}, {qubits!r} and {angles!r}"
            ) from None
        return self

    def unitary(self, qubits: Sequence[int], matrix: ArrayLike, **modifiers: Unpack[Modifiers]) -> Self:
        """Adds a unitary matrix on 1 to 6 qubits. `qubits[0]` is the lowest bit of its indices."""
        self._native.unitary(qubits, square(matrix), _modifiers(**modifiers))
        return self

    def pauli_rotation(
        self, paulis: str, qubits: Sequence[int], angle: Angle, **modifiers: Unpack[Modifiers]
    ) -> Self:
        """Adds exp(-i angle P / 2), where P is `paulis[k]` (one of I, X, Y and Z) on `qubits[k]`."""
        self._native.pauli_rotation(paulis, qubits, angle, _modifiers(**modifiers))
        return self

    def ladder_rotation(
        self, letters: str, qubits: Sequence[int], angle: Angle, **modifiers: Unpack[Modifiers]
    ) -> Self:
        """Adds exp(angle (T - T^) / 2). T has `letters[k]` on `qubits[k]`: + (|1><0|), - (|0><1|) or Z."""
        self._native.ladder_rotation(letters, qubits, angle, _modifiers(**modifiers))
        return self

    def excitation(
        self, source: Sequence[int], target: Sequence[int], angle: Angle, **modifiers: Unpack[Modifiers]
    ) -> Self:
        """Moves fermions: exp(angle (T - T^) / 2), where ^ is the adjoint.

        T is a^(target[0]) a^(target[1]) a(source[1]) a(source[0]), under the Jordan-Wigner mapping.
        """
        self._native.excitation(source, target, angle, _modifiers(**modifiers))
        return self

    def global_phase(self, angle: Angle, **modifiers: Unpack[Modifiers]) -> Self:
        """Multiplies the state by exp(i angle)."""
        self._native.global_phase(angle, _modifiers(**modifiers))
        return self

    def measure(self, qubit: int, bit: int) -> Self:
        """Measures into a bit of a register that is already declared."""
        self._native.measure(qubit, bit)
        return self

    def measure_all(self, register: str = "meas") -> Self:
        """Measures qubit k into bit k of a new register."""
        self._native.measure_all(register)
        return self

    def reset(self, qubit: int) -> Self:
        """Returns the qubit to 0."""
        self._native.reset(qubit)
        return self

    def channel(self, qubits: Sequence[int], channel: Channel) -> Self:
        """Adds noise to the circuit itself. `qubits[0]` is the lowest bit of the Kraus matrices' indices."""
        self._native.channel(qubits, checked(channel, Channel)._native)
        return self

    def append(self, other: "Circuit", qubits: Sequence[int] = ()) -> Self:
        """Appends `other`, whose qubit k becomes `qubits[k]`, or stays k if none are given.

        Parameters and classical registers are matched by name, and declared if they are new.
        """
        self._native.append(native_circuit(other), qubits)
        return self

    def append_if(
        self, bits: Sequence[int], value: int, other: "Circuit", qubits: Sequence[int] = ()
    ) -> Self:
        """As `append`, but `other` runs only in the shots where each `bits[k]` is then bit k of `value`."""
        self._native.append_if(bits, unsigned(value, "the value"), native_circuit(other), qubits)
        return self

    def if_else(self, condition: str, then: "Circuit", otherwise: "Circuit | None" = None) -> Self:
        """As `append`, but each shot runs one of the two.

        `condition` is an OpenQASM 3 expression over its registers and parameters, such as "c == 3".
        """
        second = Circuit(1) if otherwise is None else otherwise
        self._native.if_else(condition, native_circuit(then), native_circuit(second))
        return self

    def while_loop(self, condition: str, body: "Circuit") -> Self:
        """As `append`, but `body` runs for as long as the condition holds, which is as in `if_else`."""
        self._native.while_loop(condition, native_circuit(body))
        return self

    def break_loop(self) -> Self:
        """Leaves the loop whose body this circuit is to be, or to be a part of."""
        self._native.break_loop()
        return self

    def continue_loop(self) -> Self:
        """Starts the next turn of that loop."""
        self._native.continue_loop()
        return self

    def inverse(self) -> Self:
        """A new circuit that undoes this one's gates, with the same parameters. It measures nothing."""
        return self._of(self._native.inverse())

    def to_text(
        self,
        format: Literal["openqasm3", "openqasm2", "json"] = "openqasm3",
        parameters: Parameters | None = None,
    ) -> str:
        """Text that `parse` reads back. `parameters`, which OpenQASM 2 needs, replace the names."""
        values = None if parameters is None else bound(parameters, inputs_of(self)).tolist()
        return self._native.write(chosen(format, _core.CircuitFormat.__members__, "format"), values)

    def draw(self, width: int = 100) -> str:
        """Wires and gates as lines of text, folded at `width`."""
        return self._native.draw(width)

    def __copy__(self) -> Self:
        return self._of(self._native.copy())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._unpickled, (_core.__version__, self._native.snapshot())

    @classmethod
    def _unpickled(cls, version: str, snapshot: bytes) -> Self:
        if version != _core.__version__:
            raise ValueError(
                f"this circuit was pickled by ketwarp {version}, and this is {_core.__version__}; "
                "load it there, and store it with to_text()"
            )
        return cls._of(_core.circuit_of_snapshot(snapshot))

    def __repr__(self) -> str:
        return f"<ketwarp.Circuit of {self.qubits} qubits and {len(self.parameters)} parameters>"


# A Circuit, or one of Qiskit's.
AnyCircuit: TypeAlias = Circuit | Any


def as_circuit(circuit: AnyCircuit) -> Circuit:
    if not isinstance(circuit, Circuit) and is_foreign(circuit, "qiskit", "QuantumCircuit"):
        return Circuit.from_qiskit(circuit)
    return checked(circuit, Circuit)


def native_circuit(circuit: AnyCircuit) -> _core.Circuit:
    return as_circuit(circuit)._native


def with_values(circuit: AnyCircuit, parameters: Parameters) -> tuple[_core.Circuit, Reals]:
    own = as_circuit(circuit)
    return own._native, bound(parameters, inputs_of(own))


def inputs_of(circuit: Circuit) -> Inputs:
    return Inputs(circuit.parameters, circuit._native.duration_inputs())
