"""A quantum state-vector simulator for GPUs and CPUs.

Qubit 0 is the least significant bit of a basis index. Lists of parameter values and of derivatives are in
the order in which the circuit declares its parameters.
"""

from . import linalg
from ._circuits import Circuit, Expression, Gate, Modifiers, list_gates
from ._commands import (
    Entanglement,
    PlanSummary,
    RunResult,
    Sweep,
    Verification,
    entropy,
    fidelity_kernel,
    gradient,
    plan,
    run,
    sweep,
    verify,
)
from ._core import __version__
from ._devices import DeviceInfo, Options, list_devices
from ._errors import DeviceError, InputError
from ._evolution import TimeSeries, evolve, time_series
from ._molecules import Molecule
from ._noise import Channel, NoiseModel
from ._objectives import Batch, Objective
from ._observables import PauliSum
from ._qaoa import QaoaResult, qaoa
from ._searches import Search, SearchPoint
from ._shots import ShotResults, has_final_state, run_shots
from ._states import Plan, State, simulate
from ._vqe import Level, Levels, Sector, VqeResult, exact, vqe

__all__ = [
    "Batch",
    "Channel",
    "Circuit",
    "DeviceError",
    "DeviceInfo",
    "Entanglement",
    "Expression",
    "Gate",
    "InputError",
    "Level",
    "Levels",
    "Modifiers",
    "Molecule",
    "NoiseModel",
    "Objective",
    "Options",
    "PauliSum",
    "Plan",
    "PlanSummary",
    "QaoaResult",
    "RunResult",
    "Search",
    "SearchPoint",
    "Sector",
    "ShotResults",
    "State",
    "Sweep",
    "TimeSeries",
    "Verification",
    "VqeResult",
    "__version__",
    "entropy",
    "evolve",
    "exact",
    "fidelity_kernel",
    "gradient",
    "has_final_state",
    "linalg",
    "list_devices",
    "list_gates",
    "plan",
    "qaoa",
    "run",
    "run_shots",
    "simulate",
    "sweep",
    "time_series",
    "verify",
    "vqe",
]
