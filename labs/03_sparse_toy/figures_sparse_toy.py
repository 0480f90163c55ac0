"""This lab's pictures in `make report`."""

import shutil
import subprocess
import sys

import numpy as np

from grader.report.figures import Figure, Trial, figure

MOST_CELLS = 200  # across the picture of a matrix
OPERATIONS = [1, 4, 16, 64, 256, 1024]


def take_matrix(trial: Trial) -> str:
    """Copies the student's in.rua, or else the sample, and says which."""
    name = "in.rua" if (trial.lab.root / "in.rua").is_file() else "datasets/sample.rua"
    shutil.copyfile(trial.lab.root / name, trial.folder / "in.rua")
    return name


@figure("The matrix")
def pattern(trial: Trial, canvas: Figure) -> str:
    name = take_matrix(trial)
    trial.run(0, 1, "in.rua", "out.rua")
    # The lab's own writer puts a blank before every number.
    _, _, sizes, _, numbers = (trial.folder / "out.rua").read_bytes().split(b"\n", 4)
    rows, cols, entries = map(int, sizes.split()[1:4])
    indices = np.array(numbers.split()[: cols + 1 + entries], int) - 1
    lengths, row = np.diff(indices[: cols + 1]), indices[cols + 1 :]
    cells = [min(size, MOST_CELLS) for size in (rows, cols)]
    filled, _, _ = np.histogram2d(
        row, np.repeat(np.arange(cols), lengths), cells, [[0, rows], [0, cols]]
    )
    left, right = canvas.subplots(1, 2)
    left.imshow(
        filled > 0, "Blues", vmin=0, vmax=1, interpolation="none", extent=(0, cols, rows, 0)
    )
    left.set(xlabel="column", ylabel="row")
    right.hist(lengths, min(int(lengths.max()) + 1, 64), range=(0, lengths.max() + 1))
    right.set(xlabel="values in a column", ylabel="columns")
    return (
        f"The {entries:,} stored values that your program wrote for {name}, which is {rows:,} x "
        f"{cols:,}. {np.count_nonzero(lengths < 32):,} columns have too few to fill one warp."
    )


@figure("The roofline")
def roofline(trial: Trial, canvas: Figure) -> str:
    shutil.copyfile(trial.lab.root / "datasets" / "sample.rua", trial.folder / "in.rua")
    printed = trial.run(0, 1, "in.rua", "--no-write")
    trial.find(r"^Work: ", printed)
    kind, device = trial.find(r"^Device \d+ \((\w+)\): (.*),", printed).groups()
    simulated = kind == "simulator"
    generate = [sys.executable, str(trial.lab.root / "datasets" / "generate.py"), "uniform"]
    shape = ["--columns", "2000", "--per-column", "2000"]
    subprocess.run([*generate, "big.rua", *shape], cwd=trial.folder, capture_output=True)
    runs = [
        trial.run(0, operations, "big.rua", "--no-write", sample=simulated)
        for operations in OPERATIONS
    ]
    rates = (trial.find(r"(\S+) FLOP/byte\nGFLOP/s.*: (\S+)", printed) for printed in runs)
    intensity, rate = np.array([found.groups() for found in rates], float).T
    bandwidth, peak = max(rate / intensity), max(rate)
    axes, span = canvas.subplots(), np.geomspace(min(intensity) / 2, max(intensity) * 2, 200)
    axes.loglog(span, np.minimum(span * bandwidth, peak), color="grey")
    axes.loglog(intensity, rate, "o")
    axes.set(xlabel="FLOP/byte", ylabel="GFLOP/s" + (", modelled" if simulated else ""))
    method = trial.find(r"^Method: (\w+)", runs[0])[1]
    where = f", modelled for {device}" if simulated else f" on the {device}"
    return (
        f"Your method '{method}'{where}, with 1 to {OPERATIONS[-1]} operations on each of "
        f"4 million values. The roof is drawn from your own best rates, {bandwidth:,.0f} GB/s and "
        f"{peak:,.0f} GFLOP/s. Each time includes the launch, so the card's limits lie "
        "well above it."
    )
