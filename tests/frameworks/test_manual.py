"""What docs/frameworks.md shows and promises."""

import re
import subprocess
import sys
from pathlib import Path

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
