import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

PAGE = (Path(__file__).parents[2] / "docs/frameworks.md").read_text()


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
