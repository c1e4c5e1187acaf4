import os
import subprocess
from pathlib import Path

import pytest

from tests.interop.program import PROGRAM, ROOT


@pytest.fixture
def shell(tmp_path):
    """Runs a command that must succeed, in a scratch folder that has the program and the examples."""
    programs = tmp_path / "build/bin"
    programs.mkdir(parents=True)
    (programs / "ketwarp").symlink_to(Path(PROGRAM).resolve())
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}

    def run(command, text=""):
        outcome = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", command],
            cwd=tmp_path,
            env=environment,
            input=text,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert outcome.returncode == 0, f"{command}\n{outcome.stderr}"
        return outcome.stdout

    return run
