"""Shots."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from qiskit.primitives import BaseSamplerV2, BitArray, DataBin, SamplerPubLike, SamplerPubResult
from qiskit.primitives.containers.sampler_pub import SamplerPub

from .. import plan, run_shots
from .._frameworks.plans import MOST_WHOLE_QUBITS, Plans, draw_seed
from .._frameworks.recipes import nested
from .._frameworks.shots import Bits, shuffled
from ._angles import angle_table
from ._primitive import FinishedJob, Primitive, PrimitiveOptions, Settings, metadata
from ._reader import NeedsValuesError, Reader


class SamplerV2(Primitive, BaseSamplerV2):  # type: ignore[misc]
    """The bits of each shot, with the arguments and results of Aer's SamplerV2.

    `options` may hold `backend_options` and `run_options`. With a `seed`, equal calls give equal shots.
    """

    def __init__(
        self, *, default_shots: int = 1024, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(PrimitiveOptions(**options or {}))
        self._default_shots = default_shots
        self._seed = seed

    @property
    def default_shots(self) -> int:
        """For a pub that names none, in a run that names none."""
        return self._default_shots

    @property
    def seed(self) -> int | None:
        """It wins over the option `seed_simulator`."""
        return self._seed

    @property
    def options(self) -> PrimitiveOptions:
        """They are read at each run."""
        return self._options

    def run(self, pubs: Iterable[SamplerPubLike], *, shots: int | None = None) -> FinishedJob:
        """Returns when the job is finished. Its `result` raises what went wrong."""
        coerced = [SamplerPub.coerce(pub, self._default_shots if shots is None else shots) for pub in pubs]
        for place, pub in enumerate(coerced):
            if not pub.circuit.cregs:
                warnings.warn(f"pub {place} has no classical registers, so its result is empty", stacklevel=2)

        def work(settings: Settings) -> list[SamplerPubResult]:
            rng = np.random.default_rng(settings.seed if self._seed is None else self._seed)
            return [self._run_pub(pub, settings, rng) for pub in coerced]

        return self._submit(work)

    def _run_pub(self, pub: SamplerPub, settings: Settings, rng: np.random.Generator) -> SamplerPubResult:
        registers = pub.circuit.cregs
        columns = [[pub.circuit.find_bit(bit).index for bit in register] for register in registers]
        arrays = [np.zeros((pub.size, pub.shots, (len(each) + 7) // 8), np.uint8) for each in columns]
        backend = None
        for row, (bits, backend) in enumerate(sampled_rows(pub, settings, self._plans, rng)):  # noqa: B007
            for array, each in zip(arrays, columns, strict=True):
                array[row] = np.packbits(bits[:, each], axis=1, bitorder="little")[:, ::-1]
        data = {
            register.name: BitArray(array.reshape(pub.shape + array.shape[1:]), register.size)
            for register, array in zip(registers, arrays, strict=True)
        }
        return SamplerPubResult(
            DataBin(**data, shape=pub.shape), metadata={"shots": pub.shots, **metadata(pub, backend)}
        )


def sampled_rows(
    pub: SamplerPub, settings: Settings, plans: Plans, rng: np.random.Generator
) -> Iterator[tuple[Bits, str]]:
    """For each binding, the shots and the back end that ran. Nothing if the circuit measures nothing."""
    try:
        reader = Reader(pub.circuit, settings.noise)
    except NeedsValuesError:
        if not pub.circuit.parameters:
            raise
        for bound in pub.parameter_values.bind_all(pub.circuit).flat:
            yield from sampled_rows(SamplerPub(bound, shots=pub.shots), settings, plans, rng)
        return
    table = angle_table(reader.angles, pub)
    # All bits stay 0, whereas the engine would sample every qubit.
    if not any(step.name == "measure" for step in nested(reader.recipe.steps)):
        return
    static = reader.without_measurements()
    readout = settings.noise.readout(reader.physical) if settings.noise else None

    if static and readout is None and not _runs_in_parts(reader, plans, settings):
        recipe, readings = static
        runner = plans.runner(plans.with_constants(recipe, reader.numbers), settings.engine)
        for angles in table:
            state = runner.run(angles, reader.start)
            indices = state.sample(pub.shots, draw_seed(rng))
            bits = np.zeros((pub.shots, recipe.bits), np.uint8, order="F")
            for bit, qubit in readings.items():
                bits[:, bit] = indices >> qubit & 1
            yield bits, state.backend
        return

    circuit = plans.circuit(plans.with_constants(reader.recipe, reader.numbers))
    for angles in table:
        found = run_shots(
            circuit,
            angles,
            shots=pub.shots,
            seed=draw_seed(rng),
            noise=readout,
            initial_state=reader.start,
            **settings.engine,
        )
        yield shuffled(found.counts, rng), found.backend


def _runs_in_parts(reader: Reader, plans: Plans, settings: Settings) -> bool:
    if reader.start is not None or reader.used_qubits <= MOST_WHOLE_QUBITS:
        return False
    circuit = plans.circuit(plans.with_constants(reader.recipe, reader.numbers))
    return bool(plan(circuit, **settings.engine).widest)
