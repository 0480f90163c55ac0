"""The labs and their POINTs, as each labs/NN_name/lab.toml describes them."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

ROOT = Path(__file__).resolve().parents[2]
FORMAT = 1
T = TypeVar("T")


class CourseError(Exception):
    """A fault in the request, the course or the machine, and not in a student's work."""


@dataclass(frozen=True)
class Point:
    number: int
    title: str
    marks: int
    hints: tuple[str, ...]
    needs: tuple[int, ...]
    causes: dict[str, str]
    runner_args: tuple[str, ...]
    timed: bool = False
    speed_marks: int = 0  # of its marks
    speed_within: float = 1.25


@dataclass(frozen=True)
class Lab:
    folder: Path
    title: str
    files: tuple[str, ...]
    runner: str
    runner_args: tuple[str, ...]
    timeout: int
    points: tuple[Point, ...]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def number(self) -> str:
        return self.name.partition("_")[0]

    @property
    def root(self) -> Path:
        return self.folder.parent.parent

    @property
    def starter(self) -> Path:
        return self.root / "starter" / self.name

    @property
    def solution(self) -> Path:
        return self.root / "solutions" / self.name

    @property
    def uses_cuda(self) -> bool:
        return any(name.endswith(".cu") for name in self.files)

    def point(self, number: int) -> Point:
        if not 1 <= number <= len(self.points):
            raise CourseError(f"lab {self.number} has POINTs 1 to {len(self.points)}, not {number}")
        return self.points[number - 1]

    def with_needs(self, number: int) -> set[int]:
        """A POINT's number, and those of all that it builds on."""
        return {number}.union(*(self.with_needs(need) for need in self.point(number).needs))


class _Table:
    """A TOML table whose keys are taken one by one, so that a misspelt one is left over."""

    def __init__(self, items: dict[str, Any], where: str) -> None:
        self.items = dict(items)
        self.where = where

    def require(self, condition: bool, rule: str) -> None:
        if not condition:
            raise CourseError(f"{self.where}: {rule}")

    def take(self, key: str, kind: type[T], default: T | None = None) -> T:
        value: T = self.items.pop(key, default)
        if kind is float and type(value) is int:
            value = cast(T, float(cast(int, value)))
        self.require(value is not None, f"'{key}' is missing")
        self.require(type(value) is kind, f"'{key}' must be of type {kind.__name__}")
        return value

    def take_list(self, key: str, kind: type[T]) -> tuple[T, ...]:
        values: list[T] = self.take(key, list, [])
        self.require(all(type(v) is kind for v in values), f"'{key}' must list {kind.__name__}s")
        return tuple(values)

    def finish(self) -> None:
        self.require(not self.items, f"unknown key '{next(iter(self.items), '')}'")


def _read_point(table: _Table, number: int) -> Point:
    table.require(table.take("number", int) == number, "POINTs must be numbered 1, 2, 3 in order")
    point = Point(
        number=number,
        title=table.take("title", str),
        marks=table.take("marks", int),
        hints=table.take_list("hints", str),
        needs=table.take_list("needs", int),
        causes=table.take("causes", dict, {}),
        runner_args=table.take_list("runner_args", str),
        timed=table.take("timed", bool, False),
        speed_marks=table.take("speed_marks", int, 0),
        speed_within=table.take("speed_within", float, Point.speed_within),
    )
    table.finish()
    table.require(point.marks >= 0, "'marks' must not be negative")
    table.require(0 <= point.speed_marks <= point.marks, "'speed_marks' must be from 0 to 'marks'")
    table.require(point.timed or not point.speed_marks, "'speed_marks' needs 'timed = true'")
    table.require(point.speed_within > 0, "'speed_within' must be positive")
    table.require(len(point.hints) == 3 and all(point.hints), "'hints' must hold three hints")
    table.require(all(1 <= n < number for n in point.needs), "'needs' must name earlier POINTs")
    table.require(all(type(c) is str for c in point.causes.values()), "'causes' must hold text")
    return point


def load_lab(folder: Path) -> Lab:
    path = folder / "lab.toml"
    try:
        table = _Table(tomllib.loads(path.read_text("utf-8-sig")), str(path))
    except (OSError, ValueError) as error:
        raise CourseError(f"{path}: {error}") from error
    table.require(bool(re.fullmatch(r"\d\d_\w+", folder.name)), "the folder must be named NN_name")
    version = table.take("format", int)
    table.require(version == FORMAT, f"this grader reads format {FORMAT}, not {version}")
    lab = Lab(
        folder=folder,
        title=table.take("title", str),
        files=table.take_list("files", str),
        runner=table.take("runner", str),
        runner_args=table.take_list("runner_args", str),
        timeout=table.take("timeout", int, 30),
        points=tuple(
            _read_point(_Table(items, f"{path}: POINT {number}"), number)
            for number, items in enumerate(table.take_list("point", dict), 1)
        ),
    )
    table.finish()
    table.require(bool(lab.points), "there is no [[point]]")
    table.require(lab.timeout > 0, "'timeout' must be positive")
    plain = all(re.fullmatch(r"\w+\.\w+", name) for name in lab.files)
    table.require(plain and bool(lab.files), "'files' must list plain file names")
    return lab


def select_labs(wanted: str | None, root: Path = ROOT) -> list[Lab]:
    """Every lab, or those in a list such as "01,03" or "01 03"."""
    words: list[str | None] = [*(wanted or "").replace(",", " ").split()] or [None]
    chosen = {lab.name: lab for word in words for lab in find_labs(word, root)}
    return [chosen[name] for name in sorted(chosen)]


def find_labs(wanted: str | None = None, root: Path = ROOT) -> list[Lab]:
    """Every lab, or the one that `wanted` names as 3, 03, lab03 or by its folder."""
    folders = [path.parent for path in sorted(root.glob("labs/*/lab.toml"))]
    if wanted is None:
        return [load_lab(folder) for folder in folders]
    for folder in folders:
        if wanted == folder.name or wanted.removeprefix("lab").zfill(2) == folder.name[:2]:
            return [load_lab(folder)]
    numbers = ", ".join(folder.name[:2] for folder in folders)
    raise CourseError(f"there is no lab {wanted!r}; the labs are {numbers}")
