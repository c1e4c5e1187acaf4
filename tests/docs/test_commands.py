"""Runs the `ketwarp` commands and reads the files that the manual and --help show."""

import json
import re
import subprocess

import pytest

from tests.docs.pages import PAGES, blocks, pages_with
from tests.interop.program import PROGRAM, ROOT


def help_of(*command):
    return subprocess.check_output([PROGRAM, *command, "--help"], encoding="utf-8")


def ketwarp_commands(text):
    return re.findall(r"^ *((?:build/bin/)?ketwarp .*)", text.replace("\\\n", ""), re.MULTILINE)


COMMANDS = re.findall(r"^  (\w+)  ", help_of(), re.MULTILINE)
SHOWN = {
    page: commands
    for page in PAGES
    if (commands := [command for block in blocks(page, "sh") for command in ketwarp_commands(block.text)])
}


@pytest.mark.parametrize("page", SHOWN)
def test_the_commands_of_a_page_run(page, shell):
    for command in SHOWN[page]:
        shell(command)


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_has_examples_that_run(name, shell):
    examples = ketwarp_commands(help_of(*name.split()).partition("\nExample")[2])
    assert examples
    for example in examples:
        assert example.startswith(f"ketwarp {name}")
        if example not in SHOWN["docs/commands.md"]:
            shell(example)


@pytest.mark.parametrize("page", pages_with("console"))
def test_output_is_as_shown(page, shell):
    def untimed(output):
        return re.sub(r", [\d.]+ m?s$", "", output.rstrip())

    for block in blocks(page, "console"):
        command, _, shown = block.text.removeprefix("$ ").partition("\n")
        assert untimed(shell(command)) == untimed(shown)


def test_the_manual_has_every_command_and_option():
    assert re.findall(r"^## ([a-z]+)$", PAGES["docs/commands.md"], re.MULTILINE) == COMMANDS
    offered = set(re.findall(r"^  (--[\w-]+)", "".join(map(help_of, COMMANDS)), re.MULTILINE))
    described = set(re.findall(r"--[a-z][\w-]*", PAGES["docs/commands.md"]))
    assert offered | {"--help"} == described


def test_the_version_is_that_of_the_build(shell):
    version = re.search(r"project\(ketwarp VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert shell("ketwarp --version") == f"ketwarp {version}\n"


def test_the_shown_circuits_and_noise_model_run(shell):
    own, dynamic, qclojure, _ = (block.text for block in blocks("docs/formats.md", "json"))
    (noise,) = (block.text for block in blocks("docs/noise.md", "json"))

    def outcomes(arguments, text):
        return json.loads(shell(f"ketwarp run {arguments} --shots 4000 --seed 1 --json", text))[
            "counts"
        ].keys()

    assert outcomes("- --param theta=1", own) == {"00", "01", "10", "11"}
    assert outcomes("-", dynamic) == {"00", "01"}
    assert outcomes("-", qclojure) == {"100", "110"}
    assert outcomes("examples/bell.qasm --noise -", noise) == {"00", "01", "10", "11"}


def test_the_shown_hamiltonians_have_their_energies(shell):
    _, pauli, openfermion, labels = blocks("docs/formats.md", "text")
    qiskit = blocks("docs/formats.md", "json")[-1]
    fcidump, fermions = blocks("docs/chemistry.md", "text")

    def energy(block, options=""):
        return json.loads(shell(f"ketwarp exact --hamiltonian - --json {options}", block.text))["energy"]

    found = [energy(pauli), energy(openfermion), energy(qiskit), energy(labels, "--first-qubit left")]
    assert found == pytest.approx([-0.25] * 4, abs=1e-9)
    assert energy(fcidump) == pytest.approx(1.5, abs=1e-9)
    assert energy(fermions) == pytest.approx(0.7 - 0.625 - (0.625**2 + 0.25) ** 0.5, abs=1e-9)
