"""A quantum state-vector simulator for GPUs and CPUs.

Qubit 0 is the least significant bit of a basis index. Lists of parameter values and of derivatives are in
the order in which the circuit declares its parameters.
"""

from . import linalg
from ._circuits import Circuit, Expression, Gate, Modifiers, list_gates
from ._core import __version__
from ._devices import DeviceInfo, Options, list_devices
from ._errors import DeviceError, InputError
from ._noise import Channel, NoiseModel
from ._objectives import Batch, Objective
from ._observables import PauliSum
from ._shots import ShotResults, has_final_state, run_shots
from ._states import Plan, State, simulate

__all__ = [
    "Batch",
    "Channel",
    "Circuit",
    "DeviceError",
    "DeviceInfo",
    "Expression",
    "Gate",
    "InputError",
    "Modifiers",
    "NoiseModel",
    "Objective",
    "Options",
    "PauliSum",
    "Plan",
    "ShotResults",
    "State",
    "__version__",
    "has_final_state",
    "linalg",
    "list_devices",
    "list_gates",
    "run_shots",
    "simulate",
]
