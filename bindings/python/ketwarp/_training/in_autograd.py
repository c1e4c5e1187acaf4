"""An `Operation` as a primitive of Autograd."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from autograd import builtins, extend, tracer

from .operation import Arrays, Operation, pull_back, push_forward

_primitive = extend.primitive(lambda *arguments, operation: tuple(operation(*arguments)))


def apply(operation: Operation, arguments: Arrays) -> Sequence[Any]:
    return list(_primitive(*arguments, operation=operation))


def _backward(places: Any, _: Any, arguments: Arrays, keywords: Any) -> Any:
    wanted = [place in places for place in range(len(arguments))]

    def products(cotangents: Any) -> list[Any]:
        found = pull_back(apply, keywords["operation"], tuple(arguments), tuple(cotangents), wanted)
        return [found[place] for place in places]

    return products


def _forward(places: Any, changes: Any, _: Any, arguments: Arrays, keywords: Any) -> Any:
    tangents = tuple(map(dict(zip(places, changes, strict=True)).get, range(len(arguments))))
    found = push_forward(
        apply,
        keywords["operation"],
        tuple(arguments),
        tangents,
        lambda each: np.zeros_like(tracer.getval(each)),
    )
    return builtins.tuple(found)


extend.defvjp_argnums(_primitive, _backward)
extend.defjvp_argnums(_primitive, _forward)
