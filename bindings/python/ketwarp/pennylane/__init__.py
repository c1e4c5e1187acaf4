"""The PennyLane device `ketwarp.qubit`."""

from ._device import Device

__all__ = ["Device"]
