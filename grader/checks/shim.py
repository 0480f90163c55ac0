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
        return hashlib.sha256(repr(self).encode()).hexdigest()[:12]

    def lines(self) -> list[str]:
        """A row's struct and its three functions, which use few templates, to compile quickly.

        The call has a short line to itself: a student who changes its parameters is shown it.
        """
        function, row = self.function, f"kit_{self.key}"
        names = [f"arg_{p.name or i}" for i, p in enumerate(function.parameters)]
        members = list(map(_declared, function.parameters, names))
        shape = "<<<kit_at->grid, kit_at->block, kit_at->shared_bytes>>>"
        arguments = ", ".join(f"kit->{name}" for name in names)
        call = f"{function.name}{shape if self.space == 'global' else ''}({arguments});"
        if self.outputs:
            members.append(_declared(function.result, "kit_result"))
            call = f"kit->kit_result = {call}"
        first = f"{row} *kit = ({row} *)kit_rows;"
        run = f"void {row}_run(void *kit_rows, int kit_count, const kit_launch *kit_at) {{ {first}"
        if self.space == "device":
            calls = [
                f"__global__ void {row}_each({row} *kit, int kit_count) {{",
                "int kit_thread = blockIdx.x * blockDim.x + threadIdx.x;",
                "if (kit_thread >= kit_count) return;",
                "kit += kit_thread;",
                call,
                "}",
                f"{run} {row}_each{shape}(kit, kit_count); }}",
            ]
        else:
            calls = [f"{run} for (; kit_count-- > 0; kit++)", call, "}"]
        return [
            f"struct {row} {{ {' '.join(members)} }};",
            f"void {row}_fill(void *kit_rows) {{ [[maybe_unused]] {first}",
            *(f"kit_take(kit->{names[position]}{path});" for position, path in self.inputs),
            "}",
            *calls,
            f"void {row}_send(void *kit_rows, int kit_count) {{ [[maybe_unused]] {first}",
            *(
                f'kit_give("{result_name(path)}", &kit->kit_result{path}, sizeof *kit, kit_count);'
                for path in self.outputs
            ),
            "}",
        ]

    def entry(self) -> str:
        """Its struct kit_function."""
        row, on_device = f"kit_{self.key}", int(self.space == "device")
        return f'{{"{self.key}", sizeof({row}), {on_device}, {row}_fill, {row}_run, {row}_send}},'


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
    lines += [stub.entry() for stub in stubs]
    return "\n".join([*lines, "{}};", ""])
