"""Takes a call's arguments apart into single values, and holds each against its parameter."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.signatures import Signature, Signatures, Variable
from grader.course.labs import Slip, choose
from grader.run.channel import Array


@dataclass(frozen=True)
class Each:
    values: Sequence[Any]


def each(values: Sequence[Any] | Array) -> Each:
    """One call for each of these. For a __device__ function, thread i makes call i."""
    return Each(values.tolist() if isinstance(values, np.ndarray) else values)


def repeated(pattern: Array, count: int) -> Array:
    """A long array of `count` values that takes only its pattern's memory in the grader."""
    if count % pattern.size:
        raise Slip(f"{count} values are no whole number of patterns of {pattern.size}")
    return np.broadcast_to(pattern.ravel(), (count // pattern.size, pattern.size))


@dataclass(frozen=True, eq=False)
class Handle:
    """A stream, an event, or a pointer that a call returned."""

    slot: int


@dataclass(frozen=True)
class Leaf:
    """One value of an argument: all of it, or a field of a struct."""

    position: int  # of the parameter
    path: str  # such as ".maxGridSize[0]"
    name: str  # the parameter's name and the path
    value: Any
    variable: Variable


def _require_fit(name: str, variable: Variable, value: object) -> None:
    """A mismatch that C++ would convert, or that the shim's casts would hide."""
    declared = f"{name} is of type {variable.type}"
    if isinstance(value, np.ndarray):
        if variable.dtype and not variable.is_pointer:
            raise Slip(f"{declared} and takes no array; each(array) makes a call for each value")
        if variable.dtype and value.dtype != variable.dtype:
            raise Slip(f"{declared} and takes an array of {variable.dtype}, not {value.dtype}")
    elif isinstance(value, int | float):
        if variable.is_pointer:
            raise Slip(f"{declared} and takes an array or None, not {value}")
        if variable.dtype and "int" in variable.dtype:
            limits = np.iinfo(variable.dtype)
            if isinstance(value, float) or not limits.min <= value <= limits.max:
                raise Slip(f"{declared}, which cannot hold {value}")
    elif not isinstance(value, str | Handle | None):
        raise Slip(
            f"{name} cannot be given a {type(value).__name__}; docs/new-lab.md lists what can"
        )


def _leaves(
    known: Signatures, name: str, variable: Variable, value: object
) -> Iterator[tuple[str, object, Variable]]:
    if isinstance(value, Mapping):
        if variable.is_pointer or variable.dtype:
            raise Slip(f"{name} is of type {variable.type}, and only a struct takes a dict")
        fields = known.fields(variable)
        for key, part in value.items():
            field = fields[choose(f"field of {name}", key, fields)] if fields else Variable(key, "")
            yield from _leaves(known, f"{name}.{key}", field, part)
    elif isinstance(value, tuple | list) and "." in name:
        element = Variable("", variable.type.partition("[")[0])
        for index, part in enumerate(value):
            yield from _leaves(known, f"{name}[{index}]", element, part)
    else:
        value = value.item() if isinstance(value, np.generic) else value
        _require_fit(name, variable, value)
        yield name, value, variable


def rows_of(known: Signatures, function: Signature, arguments: Sequence[Any]) -> list[list[Leaf]]:
    """The values of each call that these arguments stand for."""
    if len(arguments) != len(function.parameters):
        names = ", ".join(parameter.name for parameter in function.parameters)
        raise Slip(f"{function.name} takes ({names}), and is given {len(arguments)} arguments")
    counts = {len(a.values) for a in arguments if isinstance(a, Each)} or {1}
    if len(counts) > 1 or 0 in counts:
        raise Slip(f"every each() of a call needs the same length above 0, not {sorted(counts)}")
    rows: list[list[Leaf]] = [[] for _ in range(counts.pop())]
    for at, (parameter, argument) in enumerate(zip(function.parameters, arguments, strict=True)):
        spread = isinstance(argument, Each)
        parts = [
            [
                Leaf(at, name.removeprefix(parameter.name), name, part, variable)
                for name, part, variable in _leaves(known, parameter.name, parameter, value)
            ]
            for value in (argument.values if spread else [argument])
        ]
        if any([leaf.path for leaf in part] != [leaf.path for leaf in parts[0]] for part in parts):
            raise Slip(f"all the values of {parameter.name} need the same fields, in one order")
        for index, row in enumerate(rows):
            row += parts[index if spread else 0]
    return rows
