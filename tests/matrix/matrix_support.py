"""Builds the matrix library into small commands, and runs them for the tests."""

import fcntl
import functools
import struct
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import ROOT, succeed

HERE = Path(__file__).resolve().parent
TYPED = HERE / "typed"
UNSYMMETRIC, SYMMETRIC, SKEW = range(3)

_SANITIZERS = "-g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover"


@functools.cache
def build(source: str, sanitized: bool = True) -> Path:
    """A program of this folder with the library, whose objects all programs and workers share."""
    folder = Path("build/tests/matrix", "sanitized" if sanitized else "plain")
    program = folder / Path(source).stem
    (ROOT / folder).mkdir(parents=True, exist_ok=True)
    with open(ROOT / folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        flags = _SANITIZERS if sanitized else ""
        succeed("make", "-f", "tests/matrix/tests.mk", f"TO={folder}", f"FLAGS={flags}", program)
    return ROOT / program


def run(
    *arguments: str | Path, stdin: bytes = b"", limits: str = ""
) -> subprocess.CompletedProcess[bytes]:
    """Run matrix_tool under the sanitizers, or without them after the shell commands `limits`."""
    command = [build("matrix_tool.c", not limits), *arguments]
    if limits:
        command = ["sh", "-c", f'{limits}; exec "$@"', "sh", *command]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=60, check=False)


def bits_of(values: Iterable[float]) -> list[int]:
    return [struct.unpack("<Q", struct.pack("<d", value))[0] for value in values]


@dataclass
class Matrix:
    """What the library read. Values are kept as bits, so that NaN and -0 compare exactly."""

    rows: int
    cols: int
    symmetry: int
    col_start: list[int]
    row_index: list[int]
    bits: list[int]
    title: bytes = field(compare=False, default=b"")
    key: bytes = field(compare=False, default=b"")

    @property
    def values(self) -> list[float]:
        return [struct.unpack("<d", struct.pack("<Q", bits))[0] for bits in self.bits]


def _show(
    source: Path | bytes | str, limits: str = ""
) -> tuple[str, subprocess.CompletedProcess[bytes]]:
    if isinstance(source, Path):
        return str(source), run("show", source, limits=limits)
    data = source.encode() if isinstance(source, str) else source
    return "/dev/stdin", run("show", "/dev/stdin", stdin=data, limits=limits)


def attempt(source: Path | bytes | str, limits: str = "") -> Matrix | str:
    """Read a file, or contents sent through a pipe: the matrix, or the message after its path."""
    name, result = _show(source, limits)
    if result.returncode != 0:
        message = result.stderr.decode()
        assert result.returncode == 1 and message.count("\n") == 1, message
        assert message.startswith(f"{name}:"), message
        return message[len(name) + 1 :].strip()
    assert result.stderr == b""
    title, key, size, starts, indices, bits, _ = result.stdout.split(b"\n")
    rows, cols, symmetry = map(int, size.split())
    lists = [int(n) for n in starts.split()], [int(n) for n in indices.split()]
    return Matrix(rows, cols, symmetry, *lists, [int(n, 16) for n in bits.split()], title, key)


def read(source: Path | bytes | str) -> Matrix:
    outcome = attempt(source)
    assert isinstance(outcome, Matrix), outcome
    return outcome


def refusal(source: Path | bytes | str, limits: str = "") -> str:
    outcome = attempt(source, limits)
    assert isinstance(outcome, str), outcome
    return outcome


def column_file(value_format: str, count: int, lines: Sequence[str], title: str = "Column") -> str:
    """A Harwell-Boeing file of one full column, whose values are the given lines."""
    indices = "".join(f"{row + 1:8}\n" for row in range(count))
    return (
        f"{title}\n{1 + count + len(lines):14}{1:14}{count:14}{len(lines):14}{0:14}\n"
        f"{'RUA':14}{count:14}{1:14}{count:14}{0:14}\n"
        f"{'(2I8)':16}{'(I8)':16}{value_format}\n"
        f"{1:8}{count + 1:8}\n{indices}" + "".join(f"{line}\n" for line in lines)
    )
