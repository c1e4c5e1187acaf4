"""Runs the tutorials in Python. With KETWARP_REDRAW=1, their pictures replace those in the manual."""

import os
import re

import matplotlib.pyplot as plt
import pytest

from tests.docs.pages import ROOT, blocks


@pytest.mark.parametrize("name", ["molecule", "training", "qaoa"])
def test_a_tutorial_prints_what_it_says_and_draws(name, capsys, monkeypatch, tmp_path):
    folder = ROOT / "docs/tutorials" if os.environ.get("KETWARP_REDRAW") else tmp_path
    monkeypatch.chdir(folder)
    code = "".join(block.text for block in blocks(f"docs/tutorials/{name}.md", "python"))
    plt.close("all")
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": name, "figure.figsize": (6, 4)}):
        exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE)
    assert "<svg" in (folder / f"{name}.svg").read_text(encoding="utf-8")
