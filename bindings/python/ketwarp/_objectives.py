"""Expectation values as functions of a circuit's parameters."""

from collections.abc import Iterable
from typing import Generic, Literal, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import (
    Complexes,
    Inputs,
    Parameters,
    Reals,
    bound,
    bound_rows,
    chosen,
    chosen_seed,
    packed,
    unsigned,
)
from ._circuits import AnyCircuit, as_circuit, inputs_of
from ._devices import Options, Resident, native_options
from ._noise import NoiseMethod, NoiseModel, native_noise
from ._observables import Observable, check_spin_order, listed, native_observable, native_observables

_Native = TypeVar("_Native", _core.Objective, _core.Batch)


class Use(Options, total=False):
    """The keywords of Objective and Batch, which document them."""

    gradient: bool
    evaluations: int
    differentiation: Literal["auto", "parameter_shift"]
    shots: int
    seed: int | None
    noise: NoiseModel | None
    noise_method: NoiseMethod


def split_use(
    gradient: bool = True,
    evaluations: int = 1000,
    differentiation: str = "auto",
    shots: int = 0,
    seed: int | None = None,
    noise: NoiseModel | None = None,
    noise_method: NoiseMethod = "trajectories",
    **options: Unpack[Options],
) -> tuple[_core.Options, _core.EvaluationOptions]:
    return native_options(options), _core.EvaluationOptions(
        bool(gradient),
        unsigned(evaluations, "evaluations"),
        chosen(differentiation, _core.Differentiation.__members__, "differentiation"),
        unsigned(shots, "shots"),
        chosen_seed(seed),
        *native_noise(noise, noise_method),
    )


class _Evaluator(Resident, Generic[_Native]):
    __slots__ = ("_inputs", "_native")
    _inputs: Inputs
    _native: _Native

    @property
    def parameters(self) -> tuple[str, ...]:
        """Their names, in order of declaration."""
        return self._inputs.parameters

    @property
    def backend(self) -> str:
        """The one in use: "gpu", "cpu" or "reference"."""
        return self._native.backend().name

    @property
    def space(self) -> str:
        """Which amplitudes are stored: "full" or "sector"."""
        return self._native.space().name

    @property
    def warnings(self) -> list[str]:
        """Trouble that did not stop the work, such as a missing NVRTC."""
        return self._native.warnings()

    def geometric_tensor(self, parameters: Parameters) -> Complexes:
        """<d_i psi|d_j psi> - <d_i psi|psi><psi|d_j psi>, whose real part is the Fubini-Study metric."""
        return self._native.geometric_tensor(bound(parameters, self._inputs)).numpy()

    def reseed(self, seed: int) -> None:
        """Makes later shots those of a new object with this seed."""
        self._native.reseed(unsigned(seed, "the seed"))


class Objective(_Evaluator[_core.Objective]):
    """The expectation value of an observable after a circuit on |0...0>, as a function of the parameters.

    All planning and allocation happen here, and none in a call. Beside `Options`, the keywords are:

    gradient: False saves the second state vector that derivatives take.
    evaluations: a rough guess at the number of calls (1,000), which decides how much planning pays.
    differentiation: "auto" is the adjoint method, but "parameter_shift" for shots without channels.
    shots: if not 0, a value is a mean over so many shots for each group of terms, or so many trajectories.
    seed: of the shots; drawn if None.
    noise, noise_method: a NoiseModel, run as "trajectories" or exactly, as a "density" matrix.
    """

    __slots__ = ()

    def __init__(self, circuit: AnyCircuit, observable: Observable, **use: Unpack[Use]) -> None:
        own, (options, purpose) = as_circuit(circuit), split_use(**use)
        self._native = _core.Objective(own._native, native_observable(observable), options, purpose)
        self._inputs = inputs_of(own)
        check_spin_order(own._native, observable, options)

    def __call__(self, parameters: Parameters = ()) -> float:
        """The value. `parameters` are in order of declaration, or a mapping from names."""
        return self._native.value(bound(parameters, self._inputs))

    def value_and_gradient(self, parameters: Parameters = ()) -> tuple[float, Reals]:
        """Both from one run, as `scipy.optimize.minimize` wants them with `jac=True`."""
        gradient = np.empty(len(self.parameters))
        return self._native.value_and_gradient(bound(parameters, self._inputs), gradient), gradient

    def gradient(self, parameters: Parameters = ()) -> Reals:
        """The derivative by each parameter."""
        return self.value_and_gradient(parameters)[1]

    def estimate(self, parameters: Parameters = ()) -> tuple[float, float]:
        """The value and its standard error, which is 0 if the value is exact."""
        return self._native.estimate(bound(parameters, self._inputs))


class Batch(_Evaluator[_core.Batch]):
    """The expectation values of several observables after a circuit on |0...0>, at many points in a call.

    `points` is always [row][parameter], and values are [row][observable]. `rows` is the usual number in a
    call; a call may have any number. The keywords are those of Objective.
    """

    __slots__ = ("_observables",)

    def __init__(
        self, circuit: AnyCircuit, observables: Iterable[Observable], rows: int, **use: Unpack[Use]
    ) -> None:
        own, sums, (options, purpose) = as_circuit(circuit), listed(observables), split_use(**use)
        self._native = _core.Batch(
            own._native, native_observables(sums), unsigned(rows, "rows"), options, purpose
        )
        self._inputs = inputs_of(own)
        self._observables = len(sums)
        for observable in sums:
            check_spin_order(own._native, observable, options)

    def values(self, points: ArrayLike) -> Reals:
        """The value of each observable at each point."""
        table, values = self._tables(points)
        self._native.values(table, values, np.empty(0))
        return values

    def estimates(self, points: ArrayLike) -> tuple[Reals, Reals]:
        """The values and their standard errors."""
        table, values = self._tables(points)
        errors = np.empty_like(values)
        self._native.values(table, values, errors)
        return values, errors

    def jacobians(self, points: ArrayLike) -> tuple[Reals, Reals]:
        """The values, and their derivatives as [row][observable][parameter]."""
        table, values = self._tables(points)
        jacobians = np.empty((*values.shape, len(self.parameters)))
        self._native.jacobians(table, values, jacobians)
        return values, jacobians

    def vector_jacobian_products(self, points: ArrayLike, weights: ArrayLike) -> tuple[Reals, Reals]:
        """The values, and for each row the gradient of the sum of its values times its `weights`.

        The adjoint method takes one run back for all observables.
        """
        table, values = self._tables(points)
        factors = packed(weights, np.float64, 2, "the weights")
        if factors.shape != values.shape:
            raise ValueError(f"the weights must have the values' shape {values.shape}, not {factors.shape}")
        products = np.empty_like(table)
        self._native.vector_jacobian_products(table, factors, values, products)
        return values, products

    def _tables(self, points: ArrayLike) -> tuple[Reals, Reals]:
        table = bound_rows(points, self._inputs)
        return table, np.empty((len(table), self._observables))
