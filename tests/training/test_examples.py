import re
import subprocess
import sys

import pytest

from tests.docs.pages import ROOT, blocks


@pytest.mark.parametrize("framework", ["torch", "jax", "pennylane"])
def test_digits_are_learnt(framework):
    printed = subprocess.check_output(
        [sys.executable, ROOT / "examples/python/digits.py", framework], text=True
    )
    assert float(printed.split("%")[0]) > 90


def test_the_manuals_examples_print_what_they_say(capsys):
    code = "".join(block.text for block in blocks("docs/training.md", "python"))
    exec(code, {})
    said = re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE)
    assert said
    assert capsys.readouterr().out.splitlines() == said
