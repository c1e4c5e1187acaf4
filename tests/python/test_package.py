import ast
import enum
import inspect
import re
import subprocess
from importlib import metadata
from pathlib import Path

import pytest

import ketwarp as kw

ROOT = Path(__file__).parents[2]


def test_the_command_the_module_and_the_wheel_have_one_version():
    assert kw.__version__ == metadata.version("ketwarp")
    assert kw.__version__ in subprocess.check_output(["ketwarp", "--version"], text=True)


def test_the_wheel_has_its_notices_and_no_other_projects_library():
    files = {file.name: file for file in metadata.files("ketwarp")}
    for name in ("LICENSE", "eigen.txt", "nanobind.txt", "robin_map.txt"):
        assert "copyright" in files[name].read_text().lower()
    assert [name for name in files if ".so" in name] == [Path(kw._core.__file__).name]
    module = subprocess.check_output(["ldd", kw._core.__file__], text=True)
    command = subprocess.check_output(["ldd", files["_program"].locate()], text=True)
    assert "libnlopt" in command
    assert not re.search("libmpi|libcu", module + command)


def declared(body):
    """For each function of a stub, its number of arguments and its result; for each class, its members."""
    members = {}
    for node in body:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            members[node.name] = declared(node.body)
        elif isinstance(node, ast.FunctionDef):
            result = ast.unparse(node.returns).replace("ketwarp._core.", "").replace("_Keywords", "dict")
            is_array = re.match(r"_[A-Z]|NDArray|numpy\.|ArrayLike", result)
            members[node.name] = (
                len(node.args.posonlyargs + node.args.args),
                "array" if is_array else result,
            )
        elif isinstance(node, ast.Assign):
            members[node.targets[0].id] = "member"
    return members


def compiled(scope):
    """The same from the signatures that nanobind keeps, which mypy's stubtest cannot read."""
    members = {}
    for name, thing in vars(scope).items():
        if isinstance(thing, enum.EnumType):
            members[name] = dict.fromkeys(thing.__members__, "member")
        elif inspect.isclass(thing):
            members[name] = compiled(thing)
        for signature, _, _ in getattr(thing, "__nb_signature__", ()):
            # What nanobind writes in the brackets of an array is not Python.
            members |= declared(
                ast.parse(re.sub(r"(ndarray|ArrayLike)\[.*?\]", r"\1", signature) + ": ...").body
            )
    return members


def test_the_stubs_match_the_module():
    package = Path(kw.__file__).parent
    assert (package / "py.typed").exists()
    assert declared(ast.parse((package / "_core.pyi").read_text()).body) == compiled(kw._core)


def test_every_public_name_has_a_docstring():
    public = [getattr(module, name) for module in (kw, kw.linalg) for name in module.__all__]
    public = [thing for thing in public if callable(thing)]
    members = [
        getattr(thing, name)
        for thing in public
        if inspect.isclass(thing)
        for name, member in vars(thing).items()
        if not name.startswith("_") and not inspect.ismemberdescriptor(member)
        if name not in getattr(thing, "__dataclass_fields__", ())  # Their class describes them.
    ]
    assert [thing for thing in public + members if not thing.__doc__] == []


@pytest.mark.parametrize("page", ["python.md", "chemistry.md"])
def test_the_manuals_examples_run(monkeypatch, page):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    names = {}
    for block in blocks:
        exec(block, names)
