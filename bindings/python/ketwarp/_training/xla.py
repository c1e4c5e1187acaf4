"""The library's models as foreign functions of XLA, which hands them its buffers and its stream."""

import re
import secrets
import weakref
from pathlib import Path
from typing import Any

import jax

from .. import _core
from .operation import Model

NAME = "ketwarp"
_header = Path(jax.ffi.include_dir(), "xla/ffi/api/c_api.h").read_bytes()
(_minor_version,) = map(int, re.findall(rb"#define XLA_FFI_API_MINOR (\d+)", _header))
for _platform in ("cpu", "CUDA"):
    jax.ffi.register_ffi_target(NAME, _core.xla_handler(_platform == "CUDA", _minor_version), _platform)

_targets: weakref.WeakValueDictionary[tuple[int, bool], "_Target"] = weakref.WeakValueDictionary()
_retired: set[int] = set()


class _Target:
    """Keeps a model for the programs that name its key. No other process has that key."""

    def __init__(self, model: Model, backward: bool) -> None:
        self.model, self.key = model, secrets.randbits(63)
        _core.add_xla_target(self.key, model.native, backward)
        weakref.finalize(self, _retire, self.key).atexit = False


def _retire(key: int) -> None:
    """A program may have been dropped while a run of it still waits. Then a later call frees its model."""
    _retired.add(key)
    due = _retired.copy()
    if all(array.is_ready() for array in jax.live_arrays()):
        for each in due:
            _core.remove_xla_target(each)
        _retired.difference_update(due)


def lowered(context: Any, arguments: Any, model: Model, backward: bool) -> Any:
    target = _targets.get((id(model), backward)) or _Target(model, backward)
    _targets[id(model), backward] = target
    context.module_context.add_keepalive(target)
    return jax.ffi.ffi_lowering(NAME)(context, *arguments, key=target.key)
