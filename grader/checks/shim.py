"""Generates the C++ through which the kit's driver calls a lab's functions.

It is built from labs/common/kit/shim.cuh. Each piece carries the line of the check file that asked
for it, which the compiler and the simulator then name.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.checks.signatures import Signature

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
        return hashlib.sha256(self._members().encode()).hexdigest()[:12]

    def _members(self) -> str:
        function, on_device = self.function, self.space == "device"
        arguments = [f"kit_{i}" for i in range(len(function.parameters))]
        members = [
            f"kit_plain<{parameter.type}> {argument};"
            for parameter, argument in zip(function.parameters, arguments, strict=True)
        ]
        shape = "<<<kit.grid, kit.block, kit.shared_bytes>>>" if self.space == "global" else ""
        call = f"{function.name}{shape}({', '.join(arguments)});"
        if self.outputs:
            members.append(f"kit_plain<{function.result.type}> kit_result;")
            call = f"kit_result = {call}"
        head = "__device__ void kit_call()" if on_device else "void kit_call(const kit_launch &kit)"
        takes = (f"kit_take(kit_{position}{path});" for position, path in self.inputs)
        gives = (
            f'kit_give("{result_name(path)}", &kit_result{path}, sizeof *this, kit_count);'
            for path in self.outputs
        )
        members += [
            f"static constexpr bool kit_on_device = {str(on_device).lower()};",
            f"void kit_fill() {{ {' '.join(takes)} }}",
            f"{head} {{ {call} }}",
            f"void kit_send_all(int kit_count) const {{ {' '.join(gives)} }}",
        ]
        return " ".join(members)

    def source(self) -> str:
        return f"struct kit_{self.key} {{ {self._members()} }};"


def result_name(path: str) -> str:
    return path.removeprefix(".") or "result"


def _at(site: Site, code: str) -> Sequence[str]:
    return f"#line {site[1]} {json.dumps(site[0])}", code


def shim_source(stubs: Mapping[Stub, Site], symbols: Mapping[str, Site]) -> str:
    lines = [line for stub, site in stubs.items() for line in _at(site, stub.source())]
    lines.append("const struct kit_symbol kit_symbols[] = {")
    for name, site in symbols.items():
        lines += _at(site, f"{{{json.dumps(name)}, (uint64_t)({name})}},")
    lines += ["{}};", "const struct kit_function kit_functions[] = {"]
    for stub, site in stubs.items():
        lines += _at(site, f'kit_entry<kit_{stub.key}>("{stub.key}"),')
    return "\n".join([*lines, "{}};", ""])
