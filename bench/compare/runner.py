"""Runs one workload on ketwarp and on each peer that is present."""

import json
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .programs import Job, Program, ProgramError
from .results import KETWARP, SINGLE, Case, Results, Timing

CUSTATEVEC = "cuStateVec"
AER = "Aer"
CPU_PEERS = {"Qulacs": "qulacs_peer", AER: "aer_peer", "Lightning": "lightning_peer"}
UPDATERS = ["updater", "updater-dense", "updater-4", "updater-5", "updater-6"]
BUDGETS = {"gpu": 0.15, "cpu": 0.5}  # Seconds of repeated runs, for each setting and mode.


@dataclass(frozen=True)
class Workload:
    name: str
    source: Job  # How ketwarp_bench is told which circuit.
    task: str = "circuit"


def generated(circuit: str, qubits: int, seed: int | None = None) -> Workload:
    task = {"grad": "gradient", "small": "energy"}.get(circuit, "circuit")
    source: dict[str, object] = {"circuit": circuit, "qubits": qubits}
    if seed is None:
        return Workload(f"{circuit}{qubits}", source, task)
    return Workload(f"{circuit}{qubits}, seed {seed}", source | {"seed": seed}, task)


@dataclass(frozen=True)
class Method:
    section: str
    device: str = "gpu"
    modes: Sequence[str] = ("zero", "dense")
    tiers: Sequence[str] = ("compiled",)  # With none, ketwarp makes only its first run.
    custatevec: Sequence[str] = (*UPDATERS, "gates")  # With none, it does not run.
    precision: str = "double"
    also_single: bool = False


class Runner:
    def __init__(self, build: Path, python: str, scratch: Path, effort: float, results: Results) -> None:
        self._results = results
        self._scratch = scratch
        self._effort = effort
        threads = results.threads
        self._ketwarp = Program(KETWARP, [str(build / "bin/ketwarp_bench")], threads, starts_cold=True)
        self._command_line = replace(self._ketwarp, command=[str(build / "bin/ketwarp")])
        self._peers = {
            "gpu": [Program(CUSTATEVEC, [str(build / "bin/custatevec_bench")], threads)],
            "cpu": [
                Program(name, [python, "-m", f"bench.peers.{m}"], threads) for name, m in CPU_PEERS.items()
            ],
        }
        results.versions[KETWARP] = self._command_line.output(["--version"]).split()[-1]
        results.hardware["cpu"] = self._ketwarp.ask({"task": "device", "device": "cpu"}).strip()

    def look_for(self, device: str) -> bool:
        """Whether the device is there. Notes which of its peers are."""
        try:
            self._results.hardware[device] = self._ketwarp.ask({"task": "device", "device": device}).strip()
        except ProgramError as error:
            self._results.missing[device.upper()] = str(error)
            return False
        for peer in self._peers[device]:
            try:
                self._results.versions[peer.name] = peer.ask({"task": "version"}).strip()
            except ProgramError as error:
                self._results.missing[peer.name] = str(error)
        return True

    def compare(self, workload: Workload, method: Method) -> Case:
        case = Case(method.section, workload.name, 0, 0)
        try:
            gates = self._write(workload, "gates")
            header, *lines = gates.read_text().splitlines()
            case.qubits, *wires = map(int, header.split())
            case.gates = len(lines)
            start = self._write(generated("start", case.qubits), "gates", "start")
        except ProgramError as error:
            case.problems.append(f"no circuit: {error}")
            return case
        shared = {
            "task": workload.task,
            "modes": list(method.modes),
            "budget": BUDGETS[method.device] * self._effort,
            "threads": self._results.threads,
        }
        own = {**workload.source, **shared, "device": method.device, "settings": list(method.tiers)}
        indices = self._ketwarp.measure(own | {"precision": method.precision}, case) or [0]
        if method.also_single:
            single = own | {"precision": "single", "settings": list(method.tiers[-1:]), "indices": indices}
            replace(self._ketwarp, name=SINGLE).measure(single, case)

        moved = [sum((index >> qubit & 1) << wire for qubit, wire in enumerate(wires)) for index in indices]
        theirs = shared | {"gates": gates, "start": start, "indices": moved}
        for peer in self._peers[method.device]:
            if peer.name in self._results.missing:
                continue
            if peer.name != CUSTATEVEC:
                peer.measure(theirs, case)
            elif method.custatevec:
                peer.measure(theirs | {"settings": list(method.custatevec)}, case)
        case.check_agreement()
        return case

    def write_json(self, workload: Workload) -> Path:
        return self._write(workload, "json")

    def time_command(self, arguments: Sequence[str], setting: str, runs: int, case: Case) -> None:
        """Whole processes of the ketwarp command, each with empty caches."""
        seconds: list[float] = []
        try:
            while len(seconds) < runs and sum(seconds) < 1:
                start = time.perf_counter()
                output = self._command_line.output([*arguments, "--json"])
                seconds.append(time.perf_counter() - start)
        except ProgramError as error:
            case.problems.append(f"{setting} failed: {error}")
            return
        amplitudes = json.loads(output).get("amplitudes", {})
        values = [float("nan" if part is None else part) for pair in amplitudes.values() for part in pair]
        case.timings.append(Timing(KETWARP, setting, "process", statistics.median(seconds), values))

    def _write(self, workload: Workload, form: str, name: str = "circuit") -> Path:
        path = self._scratch / f"{name}.{form}"
        path.write_text(self._ketwarp.ask({**workload.source, "task": form}))
        return path
