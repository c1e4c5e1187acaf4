"""The simulators' programs. Each does one job, given as NAME=VALUE, and prints a line for each timing."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .results import Case, Timing

ROOT = Path(__file__).resolve().parents[2]
TIME_LIMIT = 900  # Seconds, for one process.

Job = Mapping[str, object]


class ProgramError(Exception):
    def __init__(self, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.output = output


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str]
    threads: int
    starts_cold: bool = False  # With empty caches of compiled code, its own and NVRTC's.

    def output(self, arguments: Iterable[str]) -> str:
        threads = ("OMP_NUM_THREADS", "QULACS_NUM_THREADS")
        caches = ("KETWARP_CACHE_DIR", "CUDA_CACHE_PATH") if self.starts_cold else ()
        with tempfile.TemporaryDirectory() as cache:
            variables = os.environ | dict.fromkeys(threads, str(self.threads)) | dict.fromkeys(caches, cache)
            variables["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's idle threads would compete with a peer's own.
            try:
                done = subprocess.run(
                    [*self.command, *arguments],
                    capture_output=True,
                    text=True,
                    errors="replace",
                    cwd=ROOT,
                    env=variables,
                    timeout=TIME_LIMIT,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise ProgramError(str(error)) from error
        if done.returncode != 0:
            last_lines = " ".join(done.stderr.splitlines()[-1 if "Traceback" in done.stderr else -3 :])
            raise ProgramError(f"status {done.returncode}: {last_lines}", done.stdout)
        return done.stdout

    def ask(self, job: Job) -> str:
        def text(value: object) -> str:
            return ",".join(map(str, value)) if isinstance(value, list) else str(value)

        return self.output(f"{name}={text(value)}" for name, value in job.items())

    def measure(self, job: Job, case: Case) -> list[int]:
        """Adds timings or a problem to the case, and returns the basis indices that the program chose."""
        try:
            output = self.ask(job)
        except ProgramError as error:
            case.problems.append(f"{self.name} failed: {error}")
            output = error.output
        indices: list[int] = []
        for line in output.splitlines():
            if line.startswith('{"setting"'):  # Libraries print too.
                fields = json.loads(line)
                indices += fields.pop("indices", [])
                fields["values"] = [float(word) for word in fields["values"].split()]
                case.timings.append(Timing(self.name, **fields))
        return indices
