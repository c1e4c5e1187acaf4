"""The comparison with other simulators: that it runs, and that it can fail. Nothing here looks at a time."""

import json
import math
import subprocess
import sys

import pytest
from program import ROOT

from bench.compare.results import KETWARP, Case, Timing


def test_aer_agrees_on_the_cpu_workloads(tmp_path):
    command = [sys.executable, "-m", "bench.compare", "--sections=cpu", "--cpu-qubits=8", "--effort=0"]
    outcome = subprocess.run(
        [*command, "--threads=1", f"--out={tmp_path}"], cwd=ROOT, capture_output=True, text=True, timeout=600
    )
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    cases = {case["name"]: case for case in json.loads((tmp_path / "results.json").read_text())["cases"]}
    for name in ("qv8", "qft8", "hea8", "qaoa8", "small15"):
        differences = [t["difference"] for t in cases[name]["timings"] if "Aer" in t["simulator"]]
        assert max(differences) < 1e-10


@pytest.mark.parametrize(
    ("simulator", "setting", "values"),
    [
        ("peer", "best", [0.5, 0.25 + 1e-9]),
        ("peer", "best", [0.5, math.nan]),
        ("peer", "best", [0.5]),
        (KETWARP, "compiled", [0.5, math.nextafter(0.25, 1)]),
    ],
)
def test_a_different_result_is_a_problem(simulator, setting, values):
    ours = Timing(KETWARP, "interpreted", "dense", 1, [0.5, 0.25])
    case = Case("standard", "qv", 2, 1, [ours, Timing(simulator, setting, "dense", 1, values)])
    case.check_agreement()
    assert len(case.problems) == 1
