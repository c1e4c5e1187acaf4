import inspect
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import ketwarp as kw

ROOT = Path(__file__).parents[2]


def test_the_command_the_module_and_the_wheel_have_one_version():
    assert kw.__version__ == metadata.version("ketwarp")
    assert kw.__version__ in subprocess.check_output(["ketwarp", "--version"], text=True)


def test_the_stubs_match_the_module(tmp_path):
    assert (Path(kw.__file__).parent / "py.typed").exists()
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "ketwarp._core"], cwd=tmp_path, check=True)


def test_every_public_name_has_a_docstring():
    public = [getattr(module, name) for module in (kw, kw.linalg) for name in module.__all__]
    public = [thing for thing in public if callable(thing)]
    members = [
        getattr(thing, name)
        for thing in public
        if inspect.isclass(thing)
        for name, member in vars(thing).items()
        if not name.startswith("_") and not inspect.ismemberdescriptor(member)
    ]
    assert [thing for thing in public + members if not thing.__doc__] == []


def test_the_manuals_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    names = {}
    for block in blocks:
        exec(block, names)
