"""What each section of the benchmark runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .programs import ROOT
from .results import Case
from .runner import UPDATERS, Method, Runner, Workload, generated

OTHER_SEED = 11


@dataclass(frozen=True)
class Scope:
    gpu_qubits: int
    cpu_qubits: int
    sweep_step: int
    files: Sequence[Path]

    def sweep(self) -> range:
        return range(4, self.gpu_qubits + 3, self.sweep_step)


def standard_workloads(qubits: int) -> list[Workload]:
    circuits = [generated(name, qubits) for name in ("qv", "qft", "hea", "qaoa")]
    return [*circuits, generated("grad", qubits - 4), generated("small", 15)]


def other_workloads(qubits: int, files: Sequence[Path]) -> list[Workload]:
    seeded = [generated(name, qubits, OTHER_SEED) for name in ("qv", "hea", "qaoa")]
    unseen = [generated(name, qubits) for name in ("toffoli", "transpiled", "heisenberg_grid", "fsim_grid")]
    return [*seeded, *unseen, *(Workload(path.stem, {"file": path.resolve()}) for path in files)]


def standard(runner: Runner, scope: Scope) -> Iterator[Case]:
    for workload in standard_workloads(scope.gpu_qubits):
        yield runner.compare(workload, Method("standard", tiers=("interpreted", "compiled")))


def others(runner: Runner, scope: Scope) -> Iterator[Case]:
    for workload in other_workloads(scope.gpu_qubits - 2, scope.files):
        yield runner.compare(workload, Method("others"))


def figures(runner: Runner, scope: Scope) -> Iterator[Case]:
    n = scope.gpu_qubits
    dense = Method("figures", modes=("dense",), custatevec=("gates",))
    yield runner.compare(generated("plain", n), dense)
    yield runner.compare(replace(generated("hea", n), name=f"readout{n}", task="readout"), dense)
    for name in ("qft", "hea"):
        method = replace(dense, section="precision", custatevec=(), also_single=True)
        yield runner.compare(generated(name, n), method)
    once = Method("memory", tiers=(), modes=(), custatevec=())
    yield runner.compare(generated("hea", n + 2), once)
    yield runner.compare(generated("grad", n + 1), once)
    yield runner.compare(
        replace(generated("hea", n + 3), name=f"hea{n + 3}, single"), replace(once, precision="single")
    )
    bell = Case("command", "bell", 2, 2)
    runner.time_command(["run", str(ROOT / "examples/bell.qasm")], "auto", 21, bell)
    yield bell


def sweep(runner: Runner, scope: Scope) -> Iterator[Case]:
    method = Method("sweep", modes=("dense",))
    for qubits in scope.sweep():
        # At the largest sizes one run gate by gate would take longer than all the rest.
        chosen = method if qubits <= 26 else replace(method, custatevec=UPDATERS)
        yield runner.compare(generated("hea", qubits), chosen)


def auto(runner: Runner, scope: Scope) -> Iterator[Case]:
    backends = ["gpu", "auto", "cpu"]
    for qubits in scope.sweep():
        workload = generated("hea", qubits)
        case = Case("auto", workload.name, qubits, 10 * (3 * qubits - 1))
        run = ["run", str(runner.write_json(workload)), *(f"--amplitude={index}" for index in range(8))]
        for backend in backends:
            runner.time_command([*run, "--backend", backend], backend, 3, case)
        case.check_agreement()
        seconds = {timing.setting: timing.seconds for timing in case.timings}
        if "gpu" in seconds and seconds.get("cpu", 0) > 1.5 * seconds["gpu"] + 0.5:
            backends.remove("cpu")  # It only falls further behind.
        yield case


def cpu(runner: Runner, scope: Scope) -> Iterator[Case]:
    for workload in standard_workloads(scope.cpu_qubits):
        yield runner.compare(workload, Method("cpu", device="cpu", tiers=("default",)))


def cpu_others(runner: Runner, scope: Scope) -> Iterator[Case]:
    for workload in other_workloads(scope.cpu_qubits - 2, scope.files):
        yield runner.compare(workload, Method("cpu-others", device="cpu", tiers=("default",)))


# Each with the device that it needs.
SECTIONS: dict[str, tuple[str, Callable[[Runner, Scope], Iterator[Case]]]] = {
    "standard": ("gpu", standard),
    "figures": ("gpu", figures),
    "others": ("gpu", others),
    "sweep": ("gpu", sweep),
    "auto": ("gpu", auto),
    "cpu": ("cpu", cpu),
    "cpu-others": ("cpu", cpu_others),
}
