"""Holds folders of the current directory to structure.toml, and names each breach."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

RULES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
C_SUFFIXES = (".c", ".h", ".cu", ".cuh", ".cl")
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)', re.MULTILINE)
INCLUDE_PATH = [Path(name) for name in ("sim", "sim/include", "lib", "labs/common")]
# Without position-independent code a constant table of pointers is read-only data, so these kinds
# of symbol are just what can be written: global, static, local to a function or to a thread.
COMPILE = ["cc", "-std=c11", "-D_GNU_SOURCE", "-fno-pic", "-w", *(f"-I{p}" for p in INCLUDE_PATH)]
WRITABLE = set("bBdDCV")

Symbols = dict[str, str]  # an object file's, each with the letter that nm gives its kind


class Use(NamedTuple):
    user: Path
    how: str
    used: Path

    def __str__(self) -> str:
        return f"{self.user} {self.how} {self.used}"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def is_in(path: Path, folders: Iterable[str]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def imports(files: list[Path]) -> Iterator[Use]:
    if not files:
        return
    # Scripts and tests import their neighbours by name.
    loose = {str(file.parent) for file in files if not file.with_name("__init__.py").exists()}
    roots = f"src={json.dumps(['.', *sorted(loose)])}"
    ruff = [sys.executable, "-m", "ruff", "analyze", "graph", "--quiet", "--config", roots]
    for user, modules in json.loads(output_of(*ruff, *files)).items():
        yield from (Use(Path(user), "imports", Path(module)) for module in modules)


def includes(file: Path) -> Iterator[Use]:
    """Not the system's headers, nor the student's file, which a build hands to the lab."""
    lab = [Path("labs", *file.parts[1:2])]
    for bracket, name in INCLUDE.findall(file.read_text(errors="replace")):
        folders = [file.parent] * (bracket == '"') + INCLUDE_PATH + lab
        if found := next((each / name for each in folders if (each / name).is_file()), None):
            yield Use(file, "includes", Path(os.path.normpath(found)))


def symbols_of(source: Path) -> Symbols:
    with tempfile.TemporaryDirectory() as folder:
        output_of(*COMPILE, "-c", source, "-o", f"{folder}/a.o")
        listing = output_of("nm", "--portability", "--quiet", f"{folder}/a.o")
    return {name: kind for name, kind, *_ in map(str.split, listing.splitlines())}


def references(objects: dict[Path, Symbols]) -> Iterator[Use]:
    homes = defaultdict(list)
    for file, symbols in objects.items():
        for name, kind in symbols.items():
            if kind.isupper() and kind != "U":
                homes[name].append(file)
    for file, symbols in objects.items():
        for name, kind in symbols.items():
            # A name with two homes is in two programs, and only the link tells which is meant.
            if kind == "U" and len(homes[name]) == 1:
                yield Use(file, f"uses {name} of", homes[name][0])


def mutable_statics(objects: dict[Path, Symbols]) -> Iterator[str]:
    for file, symbols in objects.items():
        if not is_in(file, RULES["libraries"][file.parts[0]]):
            for name in (name for name, kind in symbols.items() if kind in WRITABLE):
                yield f"mutable static: {file} has {name.partition('.')[0]}"


def layer_of(file: Path) -> int | None:
    part = Path(file.parts[1]).stem
    layers = enumerate(RULES["layers"].get(file.parts[0], []))
    return next((at for at, parts in layers if part in parts.split()), None)


def unplaced(files: list[Path]) -> Iterator[str]:
    lost = (file for file in files if is_in(file, RULES["layers"]) and layer_of(file) is None)
    for part in sorted({Path(*file.parts[:2]) for file in lost}):
        yield f"no layer: give {part} its place in .ci/structure.toml"


def goes_the_wrong_way(use: Use) -> bool:
    for folder, allowed in RULES["may-use"].items():
        if use.user.is_relative_to(folder) and not is_in(use.used, [folder, *allowed]):
            return True
    upper, lower = layer_of(use.user), layer_of(use.used)
    together = use.user.parts[0] == use.used.parts[0]
    return together and upper is not None and lower is not None and upper > lower


def cycles(uses: list[Use]) -> Iterator[str]:
    """A use joins the two neighbours, files or folders, at which its paths part. x.h is x.c."""
    joins: dict[Path, dict[Path, Use]] = defaultdict(dict)
    for use in uses:
        user, used = use.user.with_suffix(""), use.used.with_suffix("")
        depth = len(Path(os.path.commonpath([user, used])).parts) + 1
        if user != used:
            joins[Path(*user.parts[:depth])].setdefault(Path(*used.parts[:depth]), use)
    while True:
        try:
            TopologicalSorter(joins).prepare()
            return
        except CycleError as error:
            ring = error.args[1][::-1]
        steps = [joins[user].pop(used) for user, used in pairwise(ring)]
        yield "\n    ".join([f"cycle: {' -> '.join(map(str, ring))}", *map(str, steps)])


def breaches(folders: list[Path]) -> Iterator[str]:
    files = sorted(file for folder in folders for file in folder.rglob("*"))
    python = [file for file in files if file.suffix == ".py"]
    c = [file for file in files if file.suffix in C_SUFFIXES]
    compiled = [file for file in c if file.suffix == ".c" and is_in(file, RULES["libraries"])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = dict(zip(compiled, pool.map(symbols_of, compiled), strict=True))

    yield from unplaced(python + c)
    c_uses = [*(use for file in c for use in includes(file)), *references(objects)]
    for uses in list(imports(python)), c_uses:
        yield from (f"wrong direction: {use}" for use in uses if goes_the_wrong_way(use))
        yield from cycles([use for use in uses if not goes_the_wrong_way(use)])
    yield from mutable_statics(objects)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="FOLDER", type=Path)
    folders = parser.parse_args().folders
    for folder in folders:
        if folder.is_absolute() or not folder.is_dir():
            parser.error(f"{folder} is no folder of the current directory")
    try:
        found = list(breaches(folders))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{parser.prog}: this failed: {' '.join(map(str, error.cmd))}")
    for breach in found:
        print(breach)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
