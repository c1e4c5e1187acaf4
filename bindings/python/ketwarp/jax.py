"""Circuits as differentiable functions of JAX."""

from typing import Any

import jax.numpy as jnp

from ._training import in_jax
from ._training.function import Function

__all__ = ["function"]


class function(Function):
    __doc__ = Function.__doc__
    _apply = in_jax.apply
    _arrays = jnp

    def _converted(self, data: Any, weights: Any) -> tuple[Any, Any]:
        arrays = [
            jnp.zeros(0, jnp.float32) if each is None else jnp.asarray(each) for each in (data, weights)
        ]
        real = jnp.result_type(*(each.real.dtype for each in arrays), jnp.float32)
        data, weights = (each.astype(jnp.result_type(each.dtype, real)) for each in arrays)
        return data, weights
