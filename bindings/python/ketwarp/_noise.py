"""Noise channels, and the models that attach them to gates."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Complexes, Path, checked, chosen, existing, square

NoiseMethod: TypeAlias = Literal["trajectories", "density"]


class Channel:
    """A trace-preserving map on one qubit or two: rho becomes the sum of K rho K^ over its Kraus matrices.

    They are all 2 x 2 or all 4 x 4. A gate's first qubit is the lowest bit of their indices.
    """

    __slots__ = ("_native",)

    def __init__(self, kraus: Iterable[ArrayLike]) -> None:
        self._native = _core.Channel([square(matrix) for matrix in kraus])

    @classmethod
    def _of(cls, native: _core.Channel) -> Self:
        channel = cls.__new__(cls)
        channel._native = native
        return channel

    @classmethod
    def depolarizing(cls, p: float, qubits: int = 1) -> Self:
        """rho becomes (1 - p) rho + p I / 2**qubits, on 1 qubit or on 2 jointly."""
        return cls._of(_core.Channel.depolarizing(p, qubits))

    @classmethod
    def pauli(cls, px: float, py: float, pz: float) -> Self:
        """Applies X, Y or Z with these probabilities."""
        return cls._of(_core.Channel.pauli(px, py, pz))

    @classmethod
    def amplitude_damping(cls, p: float) -> Self:
        """1 decays to 0 with probability p."""
        return cls._of(_core.Channel.amplitude_damping(p))

    @classmethod
    def phase_damping(cls, p: float) -> Self:
        """Coherences shrink by a factor of sqrt(1 - p)."""
        return cls._of(_core.Channel.phase_damping(p))

    @classmethod
    def thermal_relaxation(cls, t1: float, t2: float, time: float, excited_population: float = 0) -> Self:
        """Populations relax as exp(-time / t1), towards `excited_population`; coherences with t2."""
        return cls._of(_core.Channel.thermal_relaxation(t1, t2, time, excited_population))

    @property
    def kraus(self) -> Complexes:
        """The matrices, as an array of three axes."""
        side = 1 << self._native.qubits()
        return np.array(self._native.kraus(), np.complex128).reshape(-1, side, side)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kraus,)


class NoiseModel:
    """Channels that follow gates, and errors of readout. Methods that add to it return it."""

    __slots__ = ("_native",)

    def __init__(self) -> None:
        self._native = _core.NoiseModel()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads the JSON that `ketwarp run --noise` takes."""
        model = cls()
        model._native = _core.parse_noise_model(text)
        return model

    @classmethod
    def read(cls, path: Path) -> Self:
        """As `parse`, from a file."""
        model = cls()
        model._native = _core.read_noise_model(existing(path))
        return model

    def add(self, channel: Channel, after: str | Sequence[str], qubits: Sequence[int] = ()) -> Self:
        """Lets `channel` follow the named gates, "measure" or "reset"; only within `qubits`, if given.

        A channel on one qubit acts on each of a gate's qubits, and one on two acts on both jointly.
        A name that is no gate, built in or defined by the circuit, is a ValueError when the model is used.
        """
        self._native.add(
            checked(channel, Channel)._native, [after] if isinstance(after, str) else after, qubits
        )
        return self

    def add_readout(self, one_given_zero: float, zero_given_one: float, qubits: Sequence[int] = ()) -> Self:
        """Flips the bits that measurements of `qubits`, or of all, write. It never changes the state."""
        self._native.add_readout(one_given_zero, zero_given_one, qubits)
        return self

    def __getstate__(self) -> tuple[list[Any], list[Any]]:
        channels = [
            (Channel._of(channel), after, qubits) for channel, after, qubits in self._native.channels()
        ]
        return channels, self._native.readout()

    def __setstate__(self, state: tuple[list[Any], list[Any]]) -> None:
        self._native = _core.NoiseModel()
        for rule in state[0]:
            self.add(*rule)
        for rule in state[1]:
            self.add_readout(*rule)


def native_noise(noise: NoiseModel | None, method: NoiseMethod) -> tuple[_core.NoiseModel, _core.NoiseMethod]:
    model = NoiseModel() if noise is None else checked(noise, NoiseModel)
    return model._native, chosen(method, _core.NoiseMethod.__members__, "noise_method")
