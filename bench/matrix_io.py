"""Time the matrix library beside scipy.io's hb_read and hb_write, on the same files."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy
import scipy.io
import scipy.sparse

ROOT = Path(__file__).resolve().parents[1]
PER_COLUMN = 50


def build(folder: Path) -> Path:
    """Compile the timing program as the Makefile compiles the library."""
    program = folder / "matrix_io"
    sources = [ROOT / "bench/matrix_io.c", *(ROOT / "lib/matrix").glob("*.c")]
    subprocess.run(["cc", "-std=c11", "-O2", *sources, "-lm", "-o", program], check=True)
    return program


def random_matrix(values: int) -> scipy.sparse.csc_array:
    """Values of both signs that need all 17 digits, unlike those of datasets/."""
    random = np.random.default_rng(1)
    columns = max(values // PER_COLUMN, PER_COLUMN)
    stretch = columns // PER_COLUMN
    rows = np.arange(PER_COLUMN) * stretch + random.integers(stretch, size=(columns, PER_COLUMN))
    starts = np.arange(columns + 1) * PER_COLUMN
    data = random.standard_normal(rows.size)
    return scipy.sparse.csc_array((data, rows.ravel(), starts), shape=(columns, columns))


def measure(program: Path, values: int, repeats: int) -> list[float]:
    """Print one size's figures, each the best of `repeats`, and return the library's times."""
    matrix = random_matrix(values)
    theirs, ours = program.with_name("scipy.rua"), program.with_name("ours.rua")
    runs = []
    for _ in range(repeats):
        theirs.unlink(missing_ok=True)
        ours.unlink(missing_ok=True)
        start = time.process_time()
        scipy.io.hb_write(theirs, matrix)
        written = time.process_time()
        scipy.io.hb_read(theirs)
        scipy_times = [time.process_time() - written, written - start]
        runs.append(scipy_times + subprocess_figures(program, theirs, ours))
    if (scipy.io.hb_read(ours) != matrix).nnz:
        raise SystemExit("the library's copy differs from the matrix")

    scipy_read, scipy_write, read, write, replace, _, size = np.min(runs, axis=0)
    peak = max(run[5] for run in runs)
    print(f"{matrix.nnz:,} values")
    for name, time_ours, time_scipy in [
        ("read", read, scipy_read),
        ("write a new file", write, scipy_write),
    ]:
        ratio = time_scipy / time_ours
        print(f"  {name:24}{time_ours:7.3f} s   SciPy {time_scipy:7.3f} s   {ratio:5.1f}x")
    print(f"  {'replace a file':24}{replace:7.3f} s   elapsed, as it waits for the disk")
    print(f"  {'peak memory':24}{peak / 1e6:7.1f} MB  {peak / size:.2f}x the matrix's own")
    return [read, write]


def subprocess_figures(*command: Path) -> list[float]:
    """The numbers that a program prints."""
    return [float(word) for word in subprocess.check_output(command).split()]


def main() -> None:
    """Measure a size and a tenth of it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--values", type=int, default=5_000_000, help="default: 5000000")
    parser.add_argument("--repeats", type=int, default=3, help="default: 3")
    args = parser.parse_args()
    print(f"SciPy {scipy.__version__}, CPU time, best of {args.repeats}")
    with tempfile.TemporaryDirectory(prefix="warplab-bench-") as folder:
        program = build(Path(folder))
        small = measure(program, args.values // 10, args.repeats)
        large = measure(program, args.values, args.repeats)
    read, write = np.divide(large, small)
    print(f"Ten times the values take {read:.1f}x as long to read and {write:.1f}x to write")


if __name__ == "__main__":
    main()
