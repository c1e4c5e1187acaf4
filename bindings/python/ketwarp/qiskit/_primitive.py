"""What the estimator and the sampler share: Aer's options, the plans, and the job."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from qiskit.primitives import BasePrimitiveJob, PrimitiveResult
from qiskit.providers import JobStatus

from .. import Options
from .._arguments import chosen
from .._frameworks.plans import CacheInfo, Plans
from ._noise import Noise

_READ = {"device", "max_parallel_threads", "method", "noise_model", "precision", "seed_simulator", "shots"}
_READ |= {"target_gpus", "ketwarp"}
# These choose how Aer works, or how it approximates, and ketwarp has no use for them.
_IGNORED = (
    *("accept_distributed_results", "basis_gates", "batched_shots_", "blocking_", "chop_threshold", "chunk_"),
    *("coupling_map", "cuStateVec_", "enable_truncation", "executor", "extended_stabilizer_", "fusion_"),
    *("matrix_product_state_", "max_job_size", "max_memory_mb", "max_parallel_", "max_shot_size", "memory"),
    *("mps_", "num_threads_per_device", "runtime_parameter_bind_", "shot_branching_", "stabilizer_"),
    *("statevector_", "tensor_network_", "use_cuTensorNet_", "validation_threshold", "zero_threshold"),
)
_METHODS = dict.fromkeys(
    (
        *("automatic", "statevector", "density_matrix", "matrix_product_state", "stabilizer"),
        *("extended_stabilizer", "tensor_network"),
    )
)


@dataclass
class PrimitiveOptions:
    """Options of AerSimulator. Those for a run win."""

    backend_options: dict[str, Any] = field(default_factory=dict)
    run_options: dict[str, Any] = field(default_factory=dict)


class Settings(NamedTuple):
    engine: Options
    noise: Noise | None
    method: str
    shots: int
    seed: int | None


def read_settings(*layers: Mapping[str, Any]) -> Settings:
    """Later layers of options win."""
    given = {key: value for layer in layers for key, value in layer.items() if value is not None}
    for key in given.keys() - _READ:
        if not key.startswith(_IGNORED):
            raise ValueError(f"unknown option {key!r}; ketwarp reads {', '.join(sorted(_READ))}")
    method = given.get("method", "automatic")
    chosen(method, _METHODS, "method")
    engine: Any = {
        "backend": chosen(given["device"], {"CPU": "cpu", "GPU": "gpu"}, "device")
        if "device" in given
        else "auto",
        "precision": given.get("precision", "double"),
        "device": (given.get("target_gpus") or [0])[0],
        "threads": max(given.get("max_parallel_threads", 0), 0),
        **given.get("ketwarp", {}),
    }
    model = given.get("noise_model")
    noise = None if model is None or model.is_ideal() else Noise(model)
    return Settings(engine, noise, method, given.get("shots", 1024), given.get("seed_simulator"))


def is_simulator(backend: Any) -> bool:
    """Whether it is ketwarp's or Aer's. A fake device has Aer's options too, but not its noise among them."""
    return any(kind.__module__.startswith(("ketwarp.", "qiskit_aer.")) for kind in type(backend).__mro__)


def simulator_options(simulator: Any) -> dict[str, Any]:
    return {key: value for key in _READ if (value := getattr(simulator.options, key, None)) is not None}


class FinishedJob(BasePrimitiveJob):  # type: ignore[misc]
    """Runs at once, on the caller's thread: Ctrl-C reaches it, and the circuits cannot change under it."""

    def __init__(self, work: Callable[[], PrimitiveResult]) -> None:
        super().__init__(str(uuid.uuid4()))
        try:
            self._outcome = work()
        except Exception as error:
            self._outcome = error

    def result(self) -> PrimitiveResult:
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def status(self) -> JobStatus:
        return JobStatus.DONE if self.done() else JobStatus.ERROR

    def done(self) -> bool:
        return not isinstance(self._outcome, Exception)

    def running(self) -> bool:
        return False

    def cancelled(self) -> bool:
        return False

    def in_final_state(self) -> bool:
        return True

    def cancel(self) -> bool:
        return False


class Primitive:
    def __init__(self, options: PrimitiveOptions) -> None:
        self._options = options
        self._simulator: Any = None
        self._plans = Plans()
        self._settings()

    @classmethod
    def from_backend(cls, backend: Any, **arguments: Any) -> Self:
        """Follows the options of a Simulator or an AerSimulator, or takes the noise of any other back end."""
        primitive = cls(**arguments)
        own = primitive._options.backend_options
        if is_simulator(backend):
            primitive._simulator = backend
            taken = simulator_options(backend)
            primitive._options.backend_options = {key: own[key] for key in own.keys() - taken.keys()}
        else:
            from qiskit_aer.noise import NoiseModel

            primitive._options.backend_options = own | {"noise_model": NoiseModel.from_backend(backend)}
        return primitive

    def cache_info(self) -> CacheInfo:
        """How many runs found their plan (`hits`) or made it (`misses`), and how many `plans` are kept."""
        return self._plans.info()

    def _settings(self) -> Settings:
        live = {} if self._simulator is None else simulator_options(self._simulator)
        return read_settings(live, self._options.backend_options, self._options.run_options)

    def _submit(self, work: Callable[[Settings], Sequence[Any]]) -> FinishedJob:
        def locked() -> PrimitiveResult:
            with self._plans.lock:
                return PrimitiveResult(work(self._settings()), metadata={"version": 2})

        return FinishedJob(locked)


def metadata(pub: Any, backend: str | None) -> Mapping[str, Any]:
    """`backend` is None if there was nothing to simulate."""
    return {"circuit_metadata": pub.circuit.metadata, "simulator_metadata": {"backend": backend}}
