"""Runs the ketwarp program, and compares its results with other tools'."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("KETWARP_PROGRAM", ROOT / "build/bin/ketwarp")
SHOTS = 4000


def attempt(command, text, *options):
    return subprocess.run(
        [PROGRAM, command, "-", *options], input=text, capture_output=True, encoding="utf-8", timeout=120
    )


def ketwarp(command, text, *options):
    outcome = attempt(command, text, *options)
    assert outcome.returncode == 0, f"{outcome.stderr}\n{text}"
    return outcome.stdout


def bindings(values):
    return [f"--param={name}={float(value)!r}" for name, value in values.items()]


def run(text, *options):
    return json.loads(ketwarp("run", text, "--json", "--backend=cpu", "--threads=1", *options))


def state(text, qubits, values=None):
    indices = range(2**qubits)
    result = run(text, *bindings(values or {}), *(f"--amplitude={index}" for index in indices))
    assert result["qubits"] == qubits
    return np.array([complex(*result["amplitudes"][str(index)]) for index in indices])


def counts(text):
    return run(text, f"--shots={SHOTS}", "--seed=1")["counts"]


def assert_same_up_to_phase(found, expected, tolerance=1e-10):
    overlap = np.vdot(found, expected)
    np.testing.assert_allclose(found * np.exp(1j * np.angle(overlap)), expected, rtol=0, atol=tolerance)


def assert_same_distribution(found, expected):
    """Two samples of SHOTS each: the counts of every key agree to five standard deviations."""
    assert sum(found.values()) == sum(expected.values()) == SHOTS
    for key in found.keys() | expected.keys():
        ours, theirs = found.get(key, 0), expected.get(key, 0)
        assert abs(ours - theirs) <= 5 * np.sqrt(ours + theirs), (key, found, expected)
