"""Reads the signatures of a lab's functions, and the fields of its structs, from its sources."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from grader.course.functions import only_code
from grader.course.labs import Slip, choose

NESTED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
DECORATION = re.compile(rf"\b(?:__launch_bounds__|__attribute__|__align__|alignas)\s*{NESTED}")
HEADING = re.compile(
    rf"\s*(?:template\s*<(?P<template>[^>]*)>)?(?P<head>[^()=]*?)(?P<name>\w+)\s*"
    rf"(?P<parameters>{NESTED})\s*(?:noexcept\s*)?"
)
SPECIFIER = re.compile(
    r"\b(?:static|extern|inline|constexpr|__(?:global|device|host|forceinline|noinline)__)\b"
)
STRUCT = re.compile(r"\bstruct\s*(\w*)\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*(\w*)")
# The name in `float *x`, `int x[3]` or `void (*x)(int)`.
NAME = re.compile(r"(?<=\*)\s*\w+(?=\s*\)\s*[(\[])|(?<=[\s*&])\w+(?=\s*(?:\[[^\]]*\]\s*)*$)")
DTYPES = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "__half": "float16",
    "int": "int32",
    "unsigned": "uint32",
    "unsigned int": "uint32",
    "unsigned char": "uint8",
    "long long": "int64",
    "unsigned long long": "uint64",
    "size_t": "uint64",
    **{f"{u}int{bits}_t": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
}


@dataclass(frozen=True)
class Variable:
    """A parameter, or a field of a struct."""

    name: str
    type: str

    @cached_property
    def base(self) -> str:
        """The type without its pointers and qualifiers."""
        plain = re.sub(r"\b(?:const|volatile|struct|enum|__restrict__)\b|\[.*|[*&]", " ", self.type)
        return " ".join(plain.split())

    @cached_property
    def dtype(self) -> str | None:
        """NumPy's name for the base type, if it is one of the usual ones."""
        return DTYPES.get(self.base)

    @cached_property
    def is_pointer(self) -> bool:
        return "*" in self.type or "[" in self.type

    @cached_property
    def is_read_only(self) -> bool:
        return "const" in self.type.partition("*")[0].split()


@dataclass(frozen=True)
class Signature:
    name: str
    spaces: tuple[str, ...]  # of "global", "device" and "host"
    result: Variable
    parameters: tuple[Variable, ...]
    template: tuple[str, ...]  # the names of the template's parameters


def _split(text: str) -> list[str]:
    """At the commas that no bracket encloses."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "(<[{") - (letter in ")>]}")
        if letter == "," and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return [" ".join(part.split()) for part in parts if part.strip() not in ("", "void")]


def _variable(declaration: str) -> Variable:
    declaration = declaration.partition("=")[0].strip()
    found = NAME.search(declaration)
    if not found:
        return Variable("", declaration)
    rest = declaration[: found.start()] + declaration[found.end() :]
    return Variable(found[0].strip(), rest.strip())


def _fields(body: str) -> Iterator[Variable]:
    for statement in re.sub(r"\)[\s\w]*\{[^{}]*\}", ");", body).split(";"):
        is_method = re.search(r"\w\s*\((?!\s*\*)", statement)
        if (parts := _split(statement)) and not is_method and not SPECIFIER.search(statement):
            first = _variable(parts[0])
            yield first
            yield from (_variable(f"{first.base} {part}") for part in parts[1:])


def _definitions(code: str) -> Iterator[Signature]:
    """The functions that are defined outside any braces."""
    depth = start = 0
    for mark in re.finditer(r"[{};]", code):
        if mark[0] == "{" and not depth and (found := HEADING.fullmatch(code, start, mark.start())):
            spaces = tuple(re.findall(r"__(global|device|host)__", found["head"]) or ["host"])
            result = Variable("result", " ".join(SPECIFIER.sub("", found["head"]).split()))
            parameters = tuple(map(_variable, _split(found["parameters"][1:-1])))
            template = tuple(_variable(part).name for part in _split(found["template"] or ""))
            yield Signature(found["name"], spaces, result, parameters, template)
        depth += (mark[0] == "{") - (mark[0] == "}")
        start = mark.end()


class Signatures:
    def __init__(self, sources: Iterable[bytes]) -> None:
        self.functions: dict[str, Signature] = {}
        self.structs: dict[str, list[Variable]] = {}
        self.find = cache(self._find)
        for source in sources:
            code = DECORATION.sub("", only_code(source).decode("utf-8-sig", "replace"))
            for signature in _definitions(code):
                self.functions.setdefault(signature.name, signature)
            for tag, body, alias in STRUCT.findall(code):
                self.structs |= {name: list(_fields(body)) for name in (tag, alias) if name}

    def _find(self, wanted: str) -> Signature:
        """Takes `name` or `name<float, 16>`. The result's name is what C++ calls it by."""
        name, _, rest = wanted.partition("<")
        found = self.functions[choose("function", name.strip(), self.functions)]
        given = _split(rest.rstrip().removesuffix(">"))
        if len(given) != len(found.template):
            shape = f"{found.name}<{', '.join(found.template)}>" if found.template else found.name
            raise Slip(f"{wanted!r} does not match {shape}")
        meaning = dict(zip(found.template, given, strict=True))

        def filled(variable: Variable) -> Variable:
            text = re.sub(r"\w+", lambda word: meaning.get(word[0], word[0]), variable.type)
            return replace(variable, type=text)

        # Where C++ can deduce the arguments, a student's overloads serve as well as a template.
        deduced = set(found.template) <= {p.base for p in found.parameters}
        return replace(
            found,
            name=found.name if deduced else wanted,
            result=filled(found.result),
            parameters=tuple(map(filled, found.parameters)),
        )

    def fields(self, variable: Variable) -> dict[str, Variable]:
        """Empty unless it is one of the lab's own structs."""
        known = [] if variable.is_pointer else self.structs.get(variable.base.partition("<")[0], [])
        return {field.name: field for field in known}

    def result_fields(self, result: Variable) -> list[str]:
        """Paths from the result, such as "" for a number or ".blocks" for a struct's field."""
        if result.type == "void":
            return []
        fields = self.fields(result).values()
        return [f".{f.name}{path}" for f in fields for path in self.result_fields(f)] or [""]
