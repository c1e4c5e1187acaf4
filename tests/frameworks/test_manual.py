"""What docs/frameworks.md shows and promises."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

PAGE = (Path(__file__).parents[2] / "docs/frameworks.md").read_text(encoding="utf-8")


def test_the_examples_print_what_they_say(capsys):
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) >= 2
    names = {}
    for example in examples:
        exec(example, names)
        assert capsys.readouterr().out.splitlines() == re.findall(
            r"^print\(.*\)  # (.*)", example, re.MULTILINE
        )


@pytest.mark.parametrize(
    ("module", "absent"),
    [("ketwarp", {"qiskit", "pennylane"}), ("ketwarp.qiskit", {"qiskit_aer", "pennylane"})],
)
def test_imports_no_framework_unasked(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert module in loaded
    assert absent.isdisjoint(loaded)


@pytest.mark.parametrize("shots", [None, 20000])
def test_pennylanes_device_suite_passes_with_each_skip_explained(shots, tmp_path):
    command = ["pl-device-test", "--device=ketwarp.qubit", f"--shots={shots}", "--junitxml=report.xml"]
    command += ["-q", "-p", "no:cacheprovider", "--disable-warnings", "--tb=short"]
    # Seeds that are not given come from NumPy's generator, which the suite seeds.
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr

    table = PAGE.partition("| reason given |")[2].partition("\n\n")[0]
    explained = re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE)))
    cases = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase")
    skips = [f"{skip.get('message')} {skip.text}" for case in cases for skip in case.findall("skipped")]
    assert [skip for skip in skips if not any(reason in skip for reason in explained)] == []
    assert len(cases) - len(skips) >= 360
