"""A `Function` as a primitive of Autograd."""

from typing import TYPE_CHECKING, Any

from autograd import extend, numpy, tracer  # type: ignore[import-untyped]

if TYPE_CHECKING:
    from ._derivatives import Function


def apply(function: "Function", angles: Any) -> Any:
    return _call(angles, function)


def _jacobian(angles: Any, function: "Function") -> Any:
    return numpy.reshape(apply(function.derivative(), angles), (*angles.shape[:-1], function.size, -1))


def _backward(_: Any, angles: Any, function: "Function") -> Any:
    kept: list[Any] = []  # `qml.jacobian` comes back for each output.

    def product(weights: Any) -> Any:
        if function.products is not None and not tracer.isbox(angles) and not tracer.isbox(weights):
            return function.product(angles, weights)
        if not kept:
            kept.append(_jacobian(angles, function))
        return numpy.einsum("rs,rsa->ra", weights, kept[0])

    return product


def _forward(tangents: Any, _: Any, angles: Any, function: "Function") -> Any:
    return numpy.einsum("ra,rsa->rs", tangents, _jacobian(angles, function))


_call = extend.primitive(lambda angles, function: function(angles))
extend.defvjp(_call, _backward)
extend.defjvp(_call, _forward)
