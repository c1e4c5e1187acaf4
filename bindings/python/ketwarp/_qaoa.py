"""The optimum of a graph's cut or of a diagonal cost, by QAOA."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack

from . import _core, _plots
from ._arguments import Reals, existing, is_foreign, real
from ._circuits import Circuit
from ._devices import Options, native_options
from ._observables import Observable, native_hamiltonian
from ._searches import Callback, Search, SearchResult, ended, native_callback
from ._workflow import take_options, working


class _Keywords(Options, Search, total=False):
    mixer: Literal["x", "xy"]
    ones: int
    maximize: bool
    cvar: float
    shots: int
    seed: int | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Values:
    expected: float
    best: float | None = None
    best_bits: str | None = None
    optimal: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QaoaResult(SearchResult, _Values):
    """What `qaoa` found: the `expected` value, the `best` of the shots, and the `optimal` one of all.

    Bits have qubit 0 on the right, and qubit k is `vertices[k]`. The `circuit`, at the `parameters`, makes
    the last state. `landscape` is [gamma][beta], at depth 1. If the state does not fit, what needs shots
    or the optimum is None.
    """

    optimal_probability: float | None = None
    optimal_bits: str | None = field(default=None, repr=False)
    cvar: float = field(repr=False)
    parameters: Reals = field(repr=False)
    circuit: Circuit = field(repr=False)
    vertices: list[Hashable] = field(repr=False)
    expected_by_depth: Reals = field(repr=False)
    gammas: Reals = field(repr=False)
    betas: Reals = field(repr=False)
    landscape: Reals = field(repr=False)
    seed: int = field(repr=False)

    @property
    def chosen(self) -> list[Hashable]:
        """The vertices or qubits that are 1 in the best shot."""
        if self.best_bits is None:
            raise ValueError("the state did not fit, so there are no shots")
        return [
            vertex for vertex, bit in zip(self.vertices, reversed(self.best_bits), strict=True) if bit == "1"
        ]

    def plot(self, axes: Any = None) -> Any:
        """The landscape."""
        return _plots.landscape(axes, self.gammas, self.betas, self.landscape.T)


def qaoa(
    problem: Observable | Any,
    depth: int = 1,
    *,
    callback: Callback | None = None,
    progress: bool | None = None,
    **keywords: Unpack[_Keywords],
) -> QaoaResult:
    """As `ketwarp qaoa`. Ctrl-C ends it with the depths so far, and a warning.

    problem: a graph, whose cut is maximised: NetworkX's, a list of (u, v) or (u, v, weight), or the
        pathlib.Path of a file. Or a cost of products of Z, which is minimised unless `maximize` is True.
    ones: only strings with so many ones count, and the mixer is "xy".

    Other keywords are those of `vqe`'s search, of Options, and as the command's options: cvar, shots and
    seed.
    """
    options, given = take_options(keywords)
    graph = _cut_of(problem)
    cost, vertices = (native_hamiltonian(problem), []) if graph is None else graph
    given = {"maximize": graph is not None, "depth": depth} | given
    with working("qaoa", progress) as bar:
        report = _core.qaoa(cost, given, native_options(options), native_callback(callback), bar)
    report["circuit"] = Circuit._of(report["circuit"])
    return QaoaResult(**ended(report), vertices=vertices or list(range(report["circuit"].qubits)))


def _cut_of(graph: Any) -> tuple[_core.Hamiltonian, list[Any]] | None:
    if isinstance(graph, os.PathLike):
        return _core.cut_of_file(existing(graph))
    if is_foreign(graph, "networkx", "Graph"):
        if graph.is_directed():
            raise ValueError("a cut needs an undirected graph; to_undirected() makes one")
        edges, vertices = list(graph.edges(data="weight", default=1)), list(graph)
    elif isinstance(graph, list | tuple):
        if not all(isinstance(edge, list | tuple) and len(edge) in (2, 3) for edge in graph):
            raise TypeError("each edge must be (u, v) or (u, v, weight)")
        edges = [(*edge, 1)[:3] for edge in graph]
        vertices = list(dict.fromkeys(vertex for edge in edges for vertex in edge[:2]))
    else:
        return None
    if set(vertices) == set(range(len(vertices))):
        vertices = list(range(len(vertices)))
    qubit = {vertex: k for k, vertex in enumerate(vertices)}
    numbered = [(qubit[u], qubit[v], real(weight, "a weight")) for u, v, weight in edges]
    return _core.cut_of_edges(len(vertices), numbered), vertices
