"""Layers of random rotations and cx gates, with measurement and feedback between them, or with noise."""

import random
from dataclasses import dataclass

DEPOLARIZING = 0.02
DAMPING = 0.05
READOUT = (0.01, 0.03)


@dataclass
class Workload:
    name: str
    declarations: list[str]
    lines: list[str]
    is_noisy: bool

    def qasm(self) -> str:
        return "\n".join(["OPENQASM 2.0;", 'include "qelib1.inc";', *self.declarations, *self.lines, ""])

    @staticmethod
    def noise_model() -> dict[str, object]:
        channels = [
            {"after": ["h", "rx"], "kind": "depolarizing", "p": DEPOLARIZING},
            {"after": ["cx"], "kind": "amplitude_damping", "p": DAMPING},
        ]
        return {"format": 1, "channels": channels, "readout": READOUT}


def layer(qubits: int, number: int, angles: random.Random) -> list[str]:
    lines = [f"{gate}({angles.uniform(0, 1.5)}) q[{k}];" for k in range(qubits) for gate in ("rx", "rz")]
    return lines + [f"cx q[{k}], q[{k + 1}];" for k in range(number % 2, qubits - 1, 2)]


def final_measurements(qubits: int) -> list[str]:
    return [f"measure q[{k}] -> c[{k}];" for k in range(qubits)]


def dynamic_workload(qubits: int, layers: int, angles: random.Random) -> Workload:
    """After each layer, two qubits are measured and reset, and their outcomes steer their neighbours."""
    declarations, lines = [f"qreg q[{qubits}];", f"creg c[{qubits}];"], []
    for number in range(layers):
        lines += layer(qubits, number, angles)
        for half in range(2):
            qubit, bit = (number + half * qubits // 2) % qubits, f"m{number}_{half}"
            declarations.append(f"creg {bit}[1];")
            lines += [f"measure q[{qubit}] -> {bit}[0];", f"reset q[{qubit}];"]
            lines.append(f"if ({bit} == 1) x q[{(qubit + 1) % qubits}];")
    return Workload("dynamic", declarations, lines + final_measurements(qubits), is_noisy=False)


def noisy_workload(qubits: int, layers: int, angles: random.Random) -> Workload:
    lines = [f"h q[{k}];" for k in range(0, qubits, 3)]
    for number in range(layers):
        lines += layer(qubits, number, angles)
    declarations = [f"qreg q[{qubits}];", f"creg c[{qubits}];"]
    return Workload("noisy", declarations, lines + final_measurements(qubits), is_noisy=True)
