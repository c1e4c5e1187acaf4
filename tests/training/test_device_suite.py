import subprocess
from xml.etree import ElementTree

import pytest

EXPLAINED = [
    # The test is for the other of the two runs.
    *("analytic", "Shots must be specified", "If shots", "when shots is not None"),
    # It is for PennyLane's legacy devices.
    *("old interface", "old device interface"),
    # It is for one method only, and shots have no backpropagation.
    *("does not support diff_method", "only works with backprop", "only works with parameter-shift"),
    # QubitDensityMatrix prepares a mixed state.
    "operation not supported on the device",
    # These templates are not for qubits.
    *("qutrit devices", "do not support CV"),
    # As on default.qubit, a MeasurementTransform is refused.
    "custom measurement transforms",
]


@pytest.mark.parametrize("shots", [None, 20000])
def test_pennylanes_device_suite_passes_with_each_skip_explained(shots, tmp_path):
    command = ["pl-device-test", "--device=ketwarp.qubit", f"--shots={shots}", "--junitxml=report.xml"]
    command += ["-q", "-p", "no:cacheprovider", "--disable-warnings", "--tb=short"]
    # Seeds that are not given come from NumPy's generator, which the suite seeds.
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr

    cases = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase")
    skips = [f"{skip.get('message')} {skip.text}" for case in cases for skip in case.findall("skipped")]
    assert [skip for skip in skips if not any(reason in skip for reason in EXPLAINED)] == []
    assert len(cases) - len(skips) >= 360
