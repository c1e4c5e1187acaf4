"""Reads a QuantumCircuit into steps and their angles."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from qiskit import QuantumCircuit
from qiskit import circuit as qc
from qiskit.circuit import library
from qiskit.quantum_info import Clifford, Operator
from qiskit.synthesis import LieTrotter, SuzukiTrotter, synth_permutation_basic

from .. import list_gates
from .._arguments import Complexes
from .._frameworks.recipes import MOST_MATRIX_QUBITS, Recipe, Step, controlled, frozen, inverted
from ._channels import error_steps, kraus_steps
from ._conditions import condition_text, value_text
from ._noise import Noise

Numbers: TypeAlias = tuple[int, ...]

# Qiskit's standard gates have the engine's names and matrices.
_GATE_NAMES = frozenset(name for gate in list_gates() for name in (gate.name, *gate.aliases))
_NO_GATES = frozenset(("measure", "reset", "channel", "if", "while"))
_BREAK = Step("break")


class NeedsValuesError(NotImplementedError):
    """The circuit can be read only once its parameters have been assigned."""


class _InOrderOfUse(dict[Any, int]):
    """A key is a qubit of the circuit, or the number of a spare one."""

    def __init__(self, circuit: QuantumCircuit) -> None:
        self._circuit = circuit
        self.physical: list[int] = []

    def __missing__(self, qubit: Any) -> int:
        self.physical.append(qubit if isinstance(qubit, int) else self._circuit.find_bit(qubit).index)
        self[qubit] = len(self)
        return self[qubit]


class Reader:
    """Qubits are numbered as they are first used, so the idle ones of a transpiled circuit cost nothing.

    angles: a number or an expression for each column of the table of angles.
    physical: the circuit's own number for each qubit of the recipe. The two spare qubits of a wide channel
        have the numbers after the circuit's last.
    start: the amplitudes that an opening `initialize` gives, which are no part of the recipe.
    """

    def __init__(self, circuit: QuantumCircuit, noise: Noise | None) -> None:
        self._width = circuit.num_qubits
        self._active = _InOrderOfUse(circuit)
        self.physical = self._active.physical
        self.angles: list[Any] = []
        self.start: Complexes | None = None
        self._prepared: Numbers = ()

        bits = {bit: number for number, bit in enumerate(circuit.clbits)}
        steps = self._block(circuit, self._active, bits, noise)
        self.recipe = Recipe(tuple(steps), max(len(self._active), 1), len(self.angles), len(bits))
        if self.start is not None:
            self.start = np.pad(self.start, (0, (1 << self.recipe.qubits) - len(self.start)))

    @property
    def numbers(self) -> tuple[float | None, ...]:
        """The angles that are no expressions."""
        return tuple(
            [None if isinstance(each, qc.ParameterExpression) else float(each) for each in self.angles]
        )

    @property
    def used_qubits(self) -> int:
        """Spare ones aside."""
        return sum(number < self._width for number in self.physical)

    def without_measurements(self) -> tuple[Recipe, dict[int, int]] | None:
        """The gates, and the qubit that each bit reads at the end. None if there is no single final state."""
        if not any(step.name in _NO_GATES for step in self.recipe.steps):
            return self.recipe, {}
        gates, readings = [], {}
        used, measured = set(self._prepared), set[int]()
        for step in self.recipe.steps:
            qubits = (*step.qubits, *step.controls, *step.negative_controls)
            if step.name == "measure":
                readings[step.detail] = qubits[0]
                measured.update(qubits)
            elif step.name == "reset":
                if not used.isdisjoint(qubits):
                    return None
            elif step.name in ("channel", "if", "while") or not measured.isdisjoint(qubits):
                return None
            else:
                gates.append(step)
                used.update(qubits)
        return self.recipe._replace(steps=tuple(gates)), readings

    def _block(
        self, block: QuantumCircuit, wires: Mapping[Any, int], bits: Mapping[Any, int], noise: Noise | None
    ) -> list[Step]:
        steps: list[Step] = []
        for instruction in block.data:
            name = instruction.name
            is_gate = instruction.is_standard_gate() and name in _GATE_NAMES
            if not is_gate and _does_nothing(instruction, noise):
                continue
            if noise is not None and _has_open_controls(instruction):
                steps += self._inner(_closed(instruction.operation), _on(instruction, wires), (), noise)
                continue
            is_first = not self._active
            qubits = _on(instruction, wires)
            if is_gate:
                own = [Step(name, qubits, self._columns(instruction.params))]
            elif instruction.is_control_flow():
                steps += self._control_flow(instruction, qubits, bits, noise)
                continue
            elif is_first and _prepares_amplitudes(instruction.operation):
                self.start, self._prepared, own = np.array(instruction.params, np.complex128), qubits, []
            else:
                own = self._operation(
                    instruction.operation, qubits, [bits[bit] for bit in instruction.clbits]
                )
            if noise is not None:
                errors = self._errors(instruction, qubits, noise)
                own = errors + own if name == "measure" else own + errors
            steps += own
        return steps

    def _errors(self, instruction: qc.CircuitInstruction, qubits: Numbers, noise: Noise) -> list[Step]:
        physical = tuple(self.physical[qubit] for qubit in qubits)
        errors = [noise.error_of(instruction, physical)]
        if instruction.name == "delay":
            if _has_parameters(instruction.operation):
                raise NeedsValuesError("the noise of a delay depends on its duration")
            errors += noise.relaxation(instruction.operation, physical[0])
        return [
            step for error in errors if error is not None for step in error_steps(error, qubits, self._spare)
        ]

    def _spare(self) -> tuple[int, int]:
        return self._active[self._width], self._active[self._width + 1]

    def _inner(
        self, block: QuantumCircuit, qubits: Numbers, bits: Sequence[int], noise: Noise | None = None
    ) -> list[Step]:
        wires = dict(zip(block.qubits, qubits, strict=True))
        steps = self._block(block, wires, dict(zip(block.clbits, bits, strict=True)), noise)
        phase = block.global_phase
        # It shows once the block is controlled.
        if isinstance(phase, qc.ParameterExpression) or phase != 0:
            steps.append(Step("gphase", (), self._columns([phase])))
        return steps

    def _columns(self, angles: Sequence[Any]) -> Numbers:
        first = len(self.angles)
        self.angles += angles
        return tuple(range(first, len(self.angles)))

    def _operation(self, operation: qc.Operation, qubits: Numbers, bits: Sequence[int] = ()) -> list[Step]:
        match operation:
            case qc.Measure():
                return [Step("measure", qubits, detail=bits[0])]
            case qc.Reset():
                return [Step("reset", qubits)]
            case qc.BreakLoopOp():
                return [_BREAK]
            case qc.ContinueLoopOp():
                return [Step("continue")]
            case qc.Delay():
                return []
            case qc.Gate() if _is_engine_gate(operation):
                return [Step(qc.CircuitInstruction(operation).name, qubits, self._columns(operation.params))]
            case library.UnitaryGate() if len(qubits) <= MOST_MATRIX_QUBITS:
                return [Step("unitary", qubits, detail=frozen(operation.to_matrix()))]
            case qc.ControlledGate() if _is_base_with_controls(operation):
                count = operation.num_ctrl_qubits
                steps = self._operation(operation.base_gate, qubits[count:])
                return _controlled(steps, qubits[:count], operation.ctrl_state)
            case qc.AnnotatedOperation():
                return self._annotated(operation.base_op, operation.modifiers, qubits)
            case library.PauliEvolutionGate() if (rotations := _pauli_rotations(operation)) is not None:
                return [self._rotation(word, [qubits[k] for k in on], angle) for word, on, angle in rotations]
            case library.PermutationGate():
                return self._inner(synth_permutation_basic(operation.pattern), qubits, ())
            case Clifford():
                return self._inner(operation.to_circuit(), qubits, ())
            case qc.Instruction(name="kraus"):
                return kraus_steps([frozen(matrix) for matrix in operation.params], qubits, self._spare)
            case qc.Instruction(name="quantum_channel") if hasattr(operation, "_quantum_error"):
                return error_steps(operation._quantum_error, qubits, self._spare)
            case qc.Instruction() if _has_definition(operation):
                return self._inner(operation.definition, qubits, bits)
            case qc.Gate() if (
                hasattr(operation, "__array__") or type(operation).to_matrix is not qc.Gate.to_matrix
            ):
                return [_matrix_step(operation, qubits)]
        raise NotImplementedError(
            f"ketwarp cannot run {operation.name!r}: it has no definition and no matrix"
        )

    def _rotation(self, word: str, qubits: Sequence[int], angle: Any) -> Step:
        if not word:
            return Step("gphase", (), self._columns([-angle / 2]))
        return Step("pauli_rotation", tuple(qubits), self._columns([angle]), word)

    def _annotated(self, base: qc.Operation, modifiers: Sequence[Any], qubits: Numbers) -> list[Step]:
        if not modifiers:
            steps = self._operation(base, qubits)
            if any(step.name in _NO_GATES for step in steps):
                raise ValueError(f"{base.name!r} is not unitary, so it takes no control, inverse or power")
            return steps
        *inner, last = modifiers
        if isinstance(last, qc.ControlModifier):
            count = last.num_ctrl_qubits
            return _controlled(self._annotated(base, inner, qubits[count:]), qubits[:count], last.ctrl_state)
        power = -1 if isinstance(last, qc.InverseModifier) else last.power
        if power != int(power) or (
            abs(power) > 1 and len(qubits) <= MOST_MATRIX_QUBITS and not _has_parameters(base)
        ):
            return [_matrix_step(qc.AnnotatedOperation(base, list(modifiers)), qubits)]
        steps = self._annotated(base, inner, qubits)
        return (steps if power > 0 else inverted(steps)) * abs(int(power))

    def _control_flow(
        self,
        instruction: qc.CircuitInstruction,
        qubits: Numbers,
        bits: Mapping[Any, int],
        noise: Noise | None,
    ) -> list[Step]:
        operation = instruction.operation

        def body(block: QuantumCircuit | None) -> tuple[Step, ...]:
            numbers = [bits[bit] for bit in instruction.clbits]
            return () if block is None else tuple(self._inner(block, qubits, numbers, noise))

        match operation:
            case qc.IfElseOp():
                return [
                    Step(
                        "if", detail=(condition_text(operation.condition, bits), *map(body, operation.params))
                    )
                ]
            case qc.WhileLoopOp():
                return [
                    Step(
                        "while", detail=(condition_text(operation.condition, bits), body(operation.blocks[0]))
                    )
                ]
            case qc.SwitchCaseOp():
                subject, rest = value_text(operation.target, bits), tuple[Step, ...]()
                for values, block in reversed(list(operation.cases_specifier())):
                    tests = [
                        "true" if each is qc.CASE_DEFAULT else f"{subject} == {int(each)}" for each in values
                    ]
                    rest = (Step("if", detail=(" || ".join(tests), body(block), rest)),)
                return list(rest)
            case qc.ForLoopOp() if isinstance(operation.params[1], qc.Parameter | None):
                values, counter, block = operation.params
                counts = counter is not None and counter in block.parameters
                return _unrolled(
                    [body(block.assign_parameters({counter: k}) if counts else block) for k in values]
                )
            case qc.BoxOp():
                return list(body(operation.blocks[0]))
        raise NotImplementedError(
            f"ketwarp cannot run this {operation.name!r}, which needs classical variables"
        )


def _does_nothing(instruction: qc.CircuitInstruction, noise: Noise | None) -> bool:
    if instruction.name == "delay" and isinstance(instruction.operation, qc.Delay):
        return noise is None or not noise.acts_on_delays
    return instruction.name == "barrier" and isinstance(instruction.operation, qc.Barrier)


def _on(instruction: qc.CircuitInstruction, wires: Mapping[Any, int]) -> Numbers:
    return tuple([wires[qubit] for qubit in instruction.qubits])


def _has_open_controls(instruction: qc.CircuitInstruction) -> bool:
    if "_o" not in instruction.name or not instruction.is_controlled_gate():
        return False
    gate = instruction.operation
    return bool(gate.ctrl_state != (1 << gate.num_ctrl_qubits) - 1)


def _closed(gate: qc.ControlledGate) -> QuantumCircuit:
    """Aer puts X gates around an open control, and each has its noise. A labelled gate spares them."""
    closed = gate.to_mutable()
    closed.ctrl_state = None
    flip = library.XGate(label=gate.label and f"beside {gate.label}")
    flips = [(flip, [k]) for k in range(gate.num_ctrl_qubits) if not gate.ctrl_state >> k & 1]
    circuit = QuantumCircuit(gate.num_qubits)
    for operation, qubits in (*flips, (closed, circuit.qubits), *flips):
        circuit.append(operation, qubits)
    return circuit


def _has_definition(operation: qc.Instruction) -> bool:
    try:
        return operation.definition is not None
    except TypeError as error:
        if _has_parameters(operation):
            raise NeedsValuesError(f"{operation.name!r} is defined only for numbers") from error
        raise


def _prepares_amplitudes(operation: qc.Operation) -> bool:
    return (
        isinstance(operation, library.Initialize | library.StatePreparation)
        and operation.name in ("initialize", "state_preparation")
        and len(operation.params) == 1 << operation.num_qubits
    )


def _is_engine_gate(gate: qc.Gate) -> bool:
    instruction = qc.CircuitInstruction(gate)
    return bool(instruction.is_standard_gate()) and instruction.name in _GATE_NAMES


def _is_base_with_controls(gate: qc.ControlledGate) -> bool:
    base = gate.base_gate
    if base is None or gate.num_qubits != gate.num_ctrl_qubits + base.num_qubits:
        return False
    if isinstance(base, library.UGate):  # CU keeps its phase outside its base.
        return len(gate.params) == 3
    # Binding a parameter reaches the definition of a controlled gate, but not that of its base.
    return not gate.params or isinstance(base, library.UnitaryGate) or _is_engine_gate(base)


def _has_parameters(operation: qc.Operation) -> bool:
    return any(isinstance(value, qc.ParameterExpression) for value in getattr(operation, "params", ()))


def _controlled(steps: list[Step], qubits: Numbers, state: int) -> list[Step]:
    return controlled(steps, qubits, [bool(state >> k & 1) for k in range(len(qubits))])


def _matrix_step(operation: qc.Operation, qubits: Numbers) -> Step:
    if len(qubits) > MOST_MATRIX_QUBITS:
        raise NotImplementedError(
            f"{operation.name!r} is known only by its matrix, so it must have at "
            f"most {MOST_MATRIX_QUBITS} qubits"
        )
    if _has_parameters(operation):
        raise NeedsValuesError(f"{operation.name!r} is known only by its matrix, so it needs numbers")
    return Step("unitary", qubits, detail=frozen(Operator(operation).data))


def _pauli_rotations(gate: library.PauliEvolutionGate) -> list[tuple[str, list[int], Any]] | None:
    """The rotations that the gate's definition spells out in smaller gates."""
    synthesis = gate.synthesis
    if type(synthesis) not in (LieTrotter, SuzukiTrotter) or synthesis.atomic_evolution is not None:
        return None
    rotations: list[tuple[str, list[int], Any]] = synthesis.expand(gate)
    return None if any(word.strip("XYZ") for word, _, _ in rotations) else rotations


def _jumps(steps: Sequence[Step]) -> set[str]:
    """Those that belong to the loop around `steps`."""
    found = {step.name for step in steps} & {"break", "continue"}
    return found.union(*(_jumps(block) for step in steps if step.name == "if" for block in step.detail[1:]))


def _unrolled(turns: list[tuple[Step, ...]]) -> list[Step]:
    """The engine jumps only in a `while`, so one that runs once stands around whatever a jump leaves."""

    def once(steps: Sequence[Step]) -> Step:
        return Step("while", detail=("true", (*steps, _BREAK)))

    def leaving(steps: Sequence[Step]) -> tuple[Step, ...]:
        return tuple(
            step._replace(detail=(step.detail[0], *map(leaving, step.detail[1:])))
            if step.name == "if"
            else (_BREAK if step.name == "continue" else step)
            for step in steps
        )

    whole = [step for turn in turns for step in turn]
    jumps = _jumps(whole)
    if len(jumps) == 2:
        raise NotImplementedError("ketwarp cannot run a for loop that has both break and continue")
    if "continue" in jumps:
        return [once(leaving(turn)) for turn in turns]
    return [once(whole)] if jumps else whole
