"""Generates the C++ through which the kit's driver calls a lab's functions.

It is built from labs/common/kit/shim.cuh. Each piece carries the line of the check file that asked
for it, which the compiler and the simulator then name.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from grader.checks.signatures import Signature, Variable

Site = tuple[str, int]  # a file, and a line of it


@dataclass(frozen=True)
class Stub:
    """One way to call a function. Calls that differ only in their values share it."""

    function: Signature
    space: str  # "global", "device" or "host"
    inputs: tuple[tuple[int, str], ...]  # a parameter's position, and a path in it
    outputs: tuple[str, ...]  # paths in the result

    @cached_property
    def key(self) -> str:
        return hashlib.sha256("".join(self._members()).encode()).hexdigest()[:12]

    def _members(self) -> list[str]:
        """The call has a short line to itself: a student who changes its parameters is shown it."""
        function, on_device = self.function, self.space == "device"
        names = [f"kit_arg_{p.name or i}" for i, p in enumerate(function.parameters)]
        variables = list(map(_declared, function.parameters, names))
        shape = "<<<kit.grid, kit.block, kit.shared_bytes>>>" if self.space == "global" else ""
        call = f"{function.name}{shape}({', '.join(names)});"
        if self.outputs:
            variables.append(_declared(function.result, "kit_result"))
            call = f"kit_result = {call}"
        return [
            *variables,
            f"static constexpr bool kit_on_device = {str(on_device).lower()};",
            "void kit_fill() {",
            *(f"kit_take({names[position]}{path});" for position, path in self.inputs),
            "}",
            "__device__ void kit_call() {" if on_device else "void kit_call(kit_launch kit) {",
            call,
            "}",
            "void kit_send_all(int kit_count) const {",
            *(
                f'kit_give("{result_name(path)}", &kit_result{path}, sizeof *this, kit_count);'
                for path in self.outputs
            ),
            "}",
        ]

    def lines(self) -> list[str]:
        return [f"struct kit_{self.key} {{", *self._members(), "};"]


def _declared(variable: Variable, name: str) -> str:
    """Without kit_plain where it is not needed, as the compiler's messages spell it out."""
    plain = re.fullmatch(r"[\w ]+\*+|(?!.*const)[\w ]+", variable.type)
    return f"{variable.type} {name};" if plain else f"kit_plain<{variable.type}> {name};"


def result_name(path: str) -> str:
    return path.removeprefix(".") or "result"


def _at(site: Site, *lines: str) -> list[str]:
    return [f"#line {site[1]} {json.dumps(site[0])}\n{line}" for line in lines]


def shim_source(stubs: Mapping[Stub, Site], symbols: Mapping[str, Site]) -> str:
    lines = [line for stub, site in stubs.items() for line in _at(site, *stub.lines())]
    lines.append("const struct kit_symbol kit_symbols[] = {")
    for name, site in symbols.items():
        lines += _at(site, f"{{{json.dumps(name)}, (uint64_t)({name})}},")
    lines += ["{}};", "const struct kit_function kit_functions[] = {"]
    for stub, site in stubs.items():
        lines += _at(site, f'kit_entry<kit_{stub.key}>("{stub.key}"),')
    return "\n".join([*lines, "{}};", ""])
