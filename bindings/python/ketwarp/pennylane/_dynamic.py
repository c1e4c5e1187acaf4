"""Shots of a tape with noise or mid-circuit measurements, on the engine's dynamic circuits."""

import collections
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from .. import Options, run_shots
from .._arguments import Reals
from .._frameworks.plans import Plans, draw_seed
from .._frameworks.recipes import Step
from .._frameworks.shots import Bits, shuffled
from ._measuring import SHADOWS, Group, by_row, grouped, wires_of
from ._reader import Gates

_MOST_CONDITION_BITS = 12  # A condition is a Python function, so its whole truth table is written out.
_MOST_POSTSELECTION_SHOTS = 10**7


def is_dynamic(tape: QuantumScript) -> bool:
    """Classical shadows need one final state."""
    kinds = (qml.ops.MidMeasure, qml.operation.Channel, qml.Projector)
    return (
        bool(tape.shots)
        and any(isinstance(op, kinds) for op in tape.operations)
        and not any(isinstance(each, SHADOWS) for each in tape.measurements)
    )


def postselects(tape: QuantumScript) -> bool:
    return any(
        isinstance(op, qml.Projector) or (isinstance(op, qml.ops.MidMeasure) and op.postselect is not None)
        for op in tape.operations
    )


class _Program(Gates):
    """Wire w ends in bit w, and mid-circuit measurements take the bits after those.

    bit_of: by the identifier of a mid-circuit measurement.
    required: the value of each postselected bit.
    """

    def __init__(self, operators: Iterable[Operator], wires: int) -> None:
        self.bit_of: dict[str, int] = {}
        self.required: dict[int, int] = {}
        self._bits = wires
        super().__init__(operators, wires)
        readings = tuple(Step("measure", (qubit,), detail=wire) for wire, qubit in self.qubit_of.items())
        self.recipe = self.recipe._replace(steps=self.recipe.steps + readings, bits=self._bits)

    def _read(self, op: Operator, columns: list[int | None]) -> list[Step]:
        if isinstance(op, qml.ops.Conditional):
            steps = tuple(self._read(op.base, columns))
            return [Step("if", detail=(self._condition(op.meas_val), steps, ()))]
        if isinstance(op, qml.ops.MidMeasure):
            self.bit_of[op.meas_uid] = self._bits
            step = self._measure(op.wires[0], op.postselect)
            return [step, Step("reset", step.qubits)] if op.reset else [step]
        if isinstance(op, qml.Projector):
            if len(op.data[0]) != len(op.wires):
                raise DeviceError("with shots, ketwarp.qubit projects only on basis states")
            return [self._measure(wire, int(bit)) for wire, bit in zip(op.wires, op.data[0], strict=True)]
        return super()._read(op, columns)

    def _measure(self, wire: int, required: int | None) -> Step:
        if required is not None:
            self.required[self._bits] = required
        self._bits += 1
        return Step("measure", (self.qubit_of[wire],), detail=self._bits - 1)

    def _condition(self, value: Any) -> str:
        bits = [self.bit_of[each.meas_uid] for each in value.measurements]
        if len(bits) > _MOST_CONDITION_BITS:
            raise DeviceError(
                f"a condition may read {_MOST_CONDITION_BITS} measurements on ketwarp.qubit, not {len(bits)}"
            )
        return _decision(bits, [bool(holds) for _, holds in value.items()])


def _decision(bits: Sequence[int], truths: Sequence[bool]) -> str:
    """`bits[0]` is the highest bit of an index of `truths`."""
    if len(set(truths)) == 1:
        return "true" if truths[0] else "false"
    half = len(truths) // 2
    zero, one = _decision(bits[1:], truths[:half]), _decision(bits[1:], truths[half:])
    return zero if zero == one else f"(c[{bits[0]}] == 0 && {zero} || c[{bits[0]}] == 1 && {one})"


def run_dynamic(
    tape: QuantumScript, plans: Plans, options: Options, rng: np.random.Generator, fills_shots: bool
) -> Any:
    """`fills_shots` replaces the shots that fail a postselection, which are otherwise dropped."""
    tape = tape.map_to_standard_wires()
    rows: list[list[list[Any]]] = [
        [[None] * len(tape.measurements) for _ in tape.shots] for _ in range(tape.batch_size or 1)
    ]
    groups = grouped(tape) or [Group({})]
    groups[0].places += [place for place, each in enumerate(tape.measurements) if each.mv is not None]
    for group in groups:
        program = _Program([*tape.operations, *group.rotations(tape)], tape.num_wires)
        circuit = plans.circuit(program.recipe)
        for results, angles in zip(rows, program.table(len(rows)), strict=True):

            def run(shots: int, angles: Reals = angles, circuit: Any = circuit) -> dict[str, int]:
                return run_shots(circuit, angles, shots=shots, seed=draw_seed(rng), **options).counts

            for result, shots in zip(results, tape.shots, strict=True):
                bits = _postselected(run, shots, program.required, fills_shots, rng)
                for place in group.places:
                    result[place] = _processed(tape.measurements[place], bits, program, tape)
    return by_row(rows, tape)


def _postselected(
    run: Callable[[int], dict[str, int]],
    shots: int,
    required: dict[int, int],
    fills_shots: bool,
    rng: np.random.Generator,
) -> Bits:
    kept: collections.Counter[str] = collections.Counter()
    tried = 0
    while tried == 0 or (fills_shots and kept.total() < shots):
        if tried > max(_MOST_POSTSELECTION_SHOTS, 100 * shots):
            raise RuntimeError(
                f"only {kept.total()} of {tried} shots passed the postselection, too few to fill {shots}"
            )
        more = max(shots, tried)
        for key, count in run(more).items():
            kept[key] += count if all(int(key[-1 - bit]) == value for bit, value in required.items()) else 0
        tried += more
    return shuffled(kept, rng)[:shots]


def _processed(measurement: MeasurementProcess, bits: Bits, program: _Program, tape: QuantumScript) -> Any:
    is_counts = isinstance(measurement, qml.measurements.CountsMP)
    is_probabilities = isinstance(measurement, qml.measurements.ProbabilityMP)
    if len(bits) == 0 and not is_counts and not isinstance(measurement, qml.measurements.SampleMP):
        return np.full(measurement.shape(None, tape.num_wires), np.nan)[()]
    value = measurement.mv
    if value is None:
        wires = wires_of(measurement, tape)
        return measurement.process_samples(bits[:, wires].astype(np.int64), qml.wires.Wires(wires))

    parts = value if isinstance(value, list) else [value]
    columns = [program.bit_of[each.meas_uid] for part in parts for each in part.measurements]
    outcomes = bits[:, columns].astype(np.int64)
    if isinstance(value, list) or is_probabilities:
        order = qml.wires.Wires(range(len(columns)))
        keywords = {"all_outcomes": measurement.all_outcomes} if is_counts else {}
        return type(measurement)(wires=order, **keywords).process_samples(outcomes, order)
    values = np.asarray(value.processing_fn(*outcomes.T))
    if is_counts:
        unseen = dict.fromkeys(measurement.eigvals().tolist(), 0) if measurement.all_outcomes else {}
        return unseen | collections.Counter(values.tolist())
    if isinstance(measurement, qml.measurements.SampleMP):
        return values.astype(measurement.numeric_type)
    return values.var() if isinstance(measurement, qml.measurements.VarianceMP) else values.mean()
