"""Shots of any circuit, dynamic and noisy ones included."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Parameters, Reals, chosen_seed, packed, unsigned
from ._circuits import AnyCircuit, native_circuit, with_values
from ._devices import Options, native_options
from ._noise import NoiseMethod, NoiseModel, native_noise
from ._observables import Observable, native_observables


@dataclass(frozen=True, eq=False)
class ShotResults:
    """What `run_shots` found.

    The keys of `counts` are written as Qiskit writes them: highest bit left, one space between registers,
    the last declared register first. `expectations` and `standard_errors` have an entry for each observable.
    """

    counts: dict[str, int]
    expectations: Reals
    standard_errors: Reals
    backend: str
    seed: int


def run_shots(
    circuit: AnyCircuit,
    parameters: Parameters = (),
    *,
    shots: int = 1024,
    seed: int | None = None,
    counts: bool = True,
    observables: Iterable[Observable] = (),
    noise: NoiseModel | None = None,
    noise_method: NoiseMethod = "trajectories",
    initial_state: ArrayLike | None = None,
    **options: Unpack[Options],
) -> ShotResults:
    """Runs `circuit` shot by shot. One that measures nothing is sampled on all its qubits.

    seed: drawn if None, and reported.
    counts: whether they are wanted.
    observables: means over the shots, or exact with the "density" method. They ignore final measurements.
    initial_state: in place of |0...0>, 2**n amplitudes of norm 1.
    """
    seed = chosen_seed(seed)
    start = None if initial_state is None else packed(initial_state, np.complex128, 1, "the initial state")
    seen, estimates, backend = _core.run_shots(
        *with_values(circuit, parameters),
        unsigned(shots, "shots"),
        seed,
        bool(counts),
        native_observables(observables),
        *native_noise(noise, noise_method),
        start,
        native_options(options),
    )
    values, errors = np.array(estimates, np.float64).reshape(-1, 2).T.copy()
    return ShotResults(seen, values, errors, backend.name, seed)


def has_final_state(circuit: AnyCircuit, noise: NoiseModel | None = None) -> bool:
    """Whether all shots from |0...0> end in one and the same state, so that `simulate` serves."""
    return _core.has_final_state(native_circuit(circuit), native_noise(noise, "trajectories")[0])
