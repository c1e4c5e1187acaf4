"""A back end, for scripts that call `transpile` and `run`."""

import copy
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from qiskit import QuantumCircuit
from qiskit import circuit as qc
from qiskit.circuit import library
from qiskit.primitives.containers.sampler_pub import SamplerPub
from qiskit.providers import BackendV2, JobStatus, JobV1, Options
from qiskit.quantum_info import SparsePauliOp
from qiskit.result import Result
from qiskit.transpiler import Target

from .. import __version__
from .._arguments import Reals
from .._frameworks.plans import CacheInfo, Plans
from .._frameworks.shots import Bits
from ._estimator import EstimatorV2
from ._primitive import FinishedJob, is_simulator, read_settings, simulator_options
from ._sampler import sampled_rows
from ._saves import SAVES, split_saves

_WIDE_GATES = {
    "unitary": library.UnitaryGate,
    "initialize": library.Initialize,
    "mcx": library.MCXGate,
    "mcphase": library.MCPhaseGate,
    "pauli": library.PauliGate,
}
_NO_GATES = {
    "if_else": qc.IfElseOp,
    "while_loop": qc.WhileLoopOp,
    "for_loop": qc.ForLoopOp,
    "switch_case": qc.SwitchCaseOp,
    "break_loop": qc.BreakLoopOp,
    "continue_loop": qc.ContinueLoopOp,
    "box": qc.BoxOp,
} | dict.fromkeys(("kraus", "quantum_channel", *SAVES), qc.Instruction)


class Simulator(BackendV2):  # type: ignore[misc]
    """Takes the place of AerSimulator, with the options of the primitives, and `memory`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(name="ketwarp_simulator", backend_version=__version__)
        self._plans = Plans()
        self._device_target: Target | None = None
        self._targets: dict[frozenset[str] | None, Target] = {}
        self.set_options(**options)

    @classmethod
    def from_backend(cls, backend: BackendV2, **options: Any) -> Self:
        """Has the gates, couplings and noise of `backend`. A device's noise needs qiskit-aer."""
        if is_simulator(backend):
            options = simulator_options(backend) | options
        elif "noise_model" not in options:
            from qiskit_aer.noise import NoiseModel

            options["noise_model"] = NoiseModel.from_backend(backend)
        simulator = cls(**options)
        if backend.coupling_map is not None or not is_simulator(backend):
            simulator._device_target = _with_extras(copy.deepcopy(backend.target))
        return simulator

    @classmethod
    def _default_options(cls) -> Options:
        return Options(shots=1024, memory=False, seed_simulator=None, method="automatic", noise_model=None)

    @property
    def max_circuits(self) -> None:
        return None

    @property
    def target(self) -> Target:
        """As in Aer, a noise model allows only its basis gates, so that `transpile` leads to noisy gates."""
        if self._device_target is not None:
            return self._device_target
        model = self.options.noise_model
        basis = None if model is None else frozenset(model.basis_gates)
        if basis not in self._targets:
            self._targets = {basis: _target(basis)}
        return self._targets[basis]

    def set_options(self, **fields: Any) -> None:
        read_settings(self.options, fields)
        self.options.update_options(**fields)

    def cache_info(self) -> CacheInfo:
        """How many runs found their plan (`hits`) or made it (`misses`), and how many `plans` are kept."""
        return self._plans.info()

    def run(
        self,
        run_input: QuantumCircuit | Iterable[QuantumCircuit],
        parameter_binds: Sequence[Mapping[qc.Parameter, Sequence[float]]] | None = None,
        **options: Any,
    ) -> JobV1:
        """Returns when the job is finished. Its `result` raises what went wrong.

        parameter_binds: for each circuit, equally many values of each parameter. Each set is one experiment.
        """
        circuits = [run_input] if isinstance(run_input, QuantumCircuit) else list(run_input)
        if not all(isinstance(circuit, QuantumCircuit) for circuit in circuits):
            raise TypeError("run takes a QuantumCircuit, or a list of them")
        given = {**self.options, **{key: value for key, value in options.items() if value is not None}}
        return _Job(self, lambda job_id: self._result(_bound(circuits, parameter_binds), given, job_id))

    def _result(self, circuits: Iterable[QuantumCircuit], options: dict[str, Any], job_id: str) -> Result:
        settings, start = read_settings(options), time.perf_counter()
        rng = np.random.default_rng(settings.seed)

        def estimate(circuit: QuantumCircuit, observables: Sequence[SparsePauliOp]) -> Reals:
            job = EstimatorV2(options={"backend_options": options}).run([(circuit, observables)])
            return np.asarray(job.result()[0].data.evs)

        experiments = []
        with self._plans.lock:
            for circuit in circuits:
                rest, data = split_saves(circuit, settings, self._plans, estimate)
                for bits, _ in sampled_rows(
                    SamplerPub(rest, shots=settings.shots), settings, self._plans, rng
                ):
                    data |= _outcomes(bits, options["memory"])
                experiments.append(
                    {"shots": settings.shots, "success": True, "data": data, "header": _header(circuit)}
                )
        return Result.from_dict(
            {
                "backend_name": self.name,
                "backend_version": self.backend_version,
                "job_id": job_id,
                "success": True,
                "status": "COMPLETED",
                "results": experiments,
                "time_taken": time.perf_counter() - start,
            }
        )


class _Job(JobV1):  # type: ignore[misc]
    _async = False

    def __init__(self, backend: Simulator, work: Callable[[str], Result]) -> None:
        super().__init__(backend, str(uuid.uuid4()))
        self._finished = FinishedJob(lambda: work(self.job_id()))

    def submit(self) -> None:
        raise RuntimeError("this job has already run")

    def result(self, timeout: float | None = None) -> Result:
        return self._finished.result()

    def status(self) -> JobStatus:
        return self._finished.status()


def _target(basis: frozenset[str] | None) -> Target:
    target = Target(num_qubits=None)
    for name, operation in (library.get_standard_gate_name_mapping() | _WIDE_GATES).items():
        if basis is None or name in basis or name in ("measure", "reset", "delay"):
            target.add_instruction(operation, name=name)
    return _with_extras(target)


def _with_extras(target: Target) -> Target:
    for name, kind in _NO_GATES.items():
        if name not in target:
            target.add_instruction(kind, name=name)
    return target


def _bound(
    circuits: Sequence[QuantumCircuit], binds: Sequence[Mapping[qc.Parameter, Sequence[float]]] | None
) -> Iterator[QuantumCircuit]:
    if binds and len(binds) != len(circuits):
        raise ValueError(f"there are {len(circuits)} circuits, but {len(binds)} parameter_binds")
    for circuit, values in zip(circuits, binds or [{}] * len(circuits), strict=True):
        if missing := [each.name for each in circuit.parameters if each not in values]:
            raise ValueError(
                f"{', '.join(missing)} of {circuit.name!r} must be assigned, or in parameter_binds"
            )
        if not circuit.parameters:
            yield circuit
        for row in zip(*(values[each] for each in circuit.parameters), strict=True):
            bound = circuit.assign_parameters(row)
            bound.name = circuit.name
            yield bound


def _outcomes(bits: Bits, memory: bool) -> dict[str, Any]:
    packed = np.ascontiguousarray(np.packbits(bits, axis=1, bitorder="little"))
    rows = packed.view(f"V{packed.shape[1]}").ravel()
    distinct, places, counts = np.unique(rows, return_inverse=True, return_counts=True)
    keys = [hex(int.from_bytes(row.tobytes(), "little")) for row in distinct]
    outcomes: dict[str, Any] = {"counts": dict(zip(keys, counts.tolist(), strict=True))}
    return outcomes | {"memory": [keys[place] for place in places.tolist()]} if memory else outcomes


def _header(circuit: QuantumCircuit) -> dict[str, Any]:
    return {
        "name": circuit.name,
        "n_qubits": circuit.num_qubits,
        "memory_slots": circuit.num_clbits,
        "creg_sizes": [[register.name, register.size] for register in circuit.cregs],
        "qreg_sizes": [[register.name, register.size] for register in circuit.qregs],
        "global_phase": float(circuit.global_phase),
        "metadata": circuit.metadata,
    }
