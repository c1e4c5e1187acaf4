"""Compiles the manual's C++ in one translation unit, and its C in another."""

import re
import shutil
import subprocess

from tests.docs.pages import blocks, pages_with
from tests.interop.program import ROOT

# What each page takes for granted. A snippet also sees those above it.
GIVEN = {
    "docs/c.md": "int steps, kw_array* a, kw_array* b, kw_array* x, kw_array* product, kw_array* next",
    "docs/clusters.md": "int argc, char** argv, Circuit circuit, Numbers parameters, PauliSum hamiltonian",
    "docs/converting.md": "Circuit circuit",
    "docs/noise.md": "Circuit circuit, PauliSum hamiltonian",
    "docs/optimizers.md": "Circuit circuit, PauliSum hamiltonian, std::string path, Numbers start",
    "docs/physics.md": "Circuit circuit, PauliSum hamiltonian, State other",
    "docs/variational.md": "Circuit circuit, PauliSum hamiltonian, PauliSum z0, PauliSum z1, Numbers points, "
    "Numbers values, Numbers jacobians, Numbers weights, Numbers products, Numbers parameters",
}
# A whole program, which scripts/test-package builds and runs.
TUTORIAL = "docs/tutorials/embedding.md"
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def as_functions(pages, language):
    """One function for each page, with line numbers that point into it."""
    includes, functions = [], []
    for number, page in enumerate(pages):
        snippets = blocks(page, language)
        includes += [line for snippet in snippets for line in INCLUDE.findall(snippet.text)]
        body = "".join(f'{{\n#line {line} "{page}"\n{INCLUDE.sub("", text)}' for line, text in snippets)
        functions.append(f"void page{number}({GIVEN.get(page, '')}) {{{body}{'}' * len(snippets)}}}")
    assert functions
    return "\n".join(includes + functions)


def check(compiler, source):
    folders = [*ROOT.glob("*/include"), ROOT / "bindings/c/include"]
    options = ["-fsyntax-only", "-Wall", "-Wno-unused", "-Werror", *(f"-I{folder}" for folder in folders)]
    outcome = subprocess.run([*compiler, *options, "-"], input=source, capture_output=True, encoding="utf-8")
    assert outcome.returncode == 0, outcome.stderr


def test_cpp_compiles():
    with_mpi = shutil.which("mpicxx")
    left_out = {TUTORIAL, *([] if with_mpi else ["docs/clusters.md"])}
    pages = [page for page in pages_with("cpp") if page not in left_out]
    # The README's must stand alone, so it comes before the rest is declared.
    assert pages[0] == "README.md"
    source = f"""{as_functions(pages[:1], "cpp").replace("page0", "readme")}
        #include <algorithm>
        #include <filesystem>
        #include <iostream>
        using namespace ketwarp;
        using Numbers = std::vector<double>;
        {as_functions(pages[1:], "cpp")}"""
    check([with_mpi or "c++", "-std=c++20", "-DOMPI_SKIP_MPICXX", "-x", "c++"], source)


def test_c_compiles():
    source = f"#include <stdio.h>\n#include <ketwarp.h>\n{as_functions(pages_with('c'), 'c')}"
    check(["cc", "-std=c99", "-x", "c"], source)
