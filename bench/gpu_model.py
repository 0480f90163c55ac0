"""Do the labs teach the same without a GPU? Run their ladders on the GPU and on its model.

Two rungs that the GPU tells clearly apart must come out in the same order, and lab 02's fits for
copies between host and device must agree to 20%.
"""

import argparse
import itertools
import re
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ladders.figures import figures_in
from ladders.parts import column_matrix, seconds_on_device
from ladders.programs import build, output_of

from grader.course.labs import ROOT, CourseError
from grader.run.timing import has_gpu

CLEARLY_APART, FIT_WITHIN = 1.1, 0.2
FITS = "lab 02's fits"
PI_RUNGS = ("scaled", "unscaled", "float-count", "two-states")

Values = dict[tuple[str, str], float]  # by group and name; microseconds, but for a bandwidth


@dataclass(frozen=True)
class Job:
    command: list[str | Path]
    read: Callable[[str], Values]
    option: str  # the simulator's
    runs: int = 3  # on the GPU

    def on_gpu(self) -> Values:
        runs = [self.read(output_of(*self.command)) for _ in range(self.runs)]
        return {key: statistics.median(run[key] for run in runs) for key in runs[0]}

    def on_model(self, card: str) -> Values:
        return self.read(output_of(ROOT / "warpsim", "--card", card, self.option, *self.command))


def fits(printed: str) -> Values:
    found = re.findall(r"^Fit: latency (\S+) us, bandwidth (\S+) GB/s", printed, re.M)
    return {
        (FITS, f"{name} to the {end}"): float(value)
        for end, fit in zip(("device", "host"), found, strict=True)
        for name, value in zip(("latency", "GB/s"), fit, strict=True)
    }


def rungs(printed: str) -> Values:
    found = (figure for figure in figures_in(printed) if figure.role == "rung")
    return {(f.group, f.name): 1e6 * statistics.median(f.seconds) for f in found}


def launching(printed: str) -> Values:
    method = re.findall(r"^Method: (\w+)", printed, re.M)[0]
    return {("map, 20,000 columns", method): 1e6 * seconds_on_device(printed)}


def sampling(printed: str) -> Values:
    rung, time = re.findall(r"^Rung: (\S+).*^  sampling +(\S+) ms", printed, re.M | re.S)[0]
    return {("pi, 4e9 samples", rung): 1e3 * float(time)}


def jobs(folder: Path) -> Iterator[Job]:
    yield Job([build("02"), "host", "0"], fits, "--no-check")
    lab03: list[str | Path] = [build("03"), "0", "10", column_matrix(folder), "--no-write"]
    for method in ("classic", "streams", "single", "packs", "ladder"):
        yield Job([*lab03, "--method", method], launching, "--no-check")
    yield Job([build("03", main="map.cu")], rungs, "--sample", runs=1)
    # A sample of blocks would miss the few long columns.
    yield Job([build("03", main="product.cu", library="cusparse")], rungs, "--no-check", runs=1)
    lab04 = build("04")
    for rung in PI_RUNGS:
        yield Job([lab04, "4e9", "2", "--rung", rung], sampling, "--sample")


def compare(gpu: Values, model: Values) -> bool:
    """Prints both, and returns whether they agree."""
    misses = []
    for group, keys in itertools.groupby(gpu, lambda key: key[0]):
        names = [name for _, name in keys]
        real, modelled = ({name: side[group, name] for name in names} for side in (gpu, model))
        print(f"{group:32}{'GPU':>12}{'model':>12}")
        for name in names:
            error = modelled[name] / real[name] - 1
            print(f"  {name:30}{real[name]:12.2f}{modelled[name]:12.2f}{error:+8.0%}")
            if group == FITS and abs(error) > FIT_WITHIN:
                misses.append(f"{group}: {name} is off by {error:+.0%}")
        for fast, slow in itertools.permutations(names if group != FITS else [], 2):
            if real[slow] >= CLEARLY_APART * real[fast] and modelled[slow] <= modelled[fast]:
                misses.append(f"{group}: {fast} beats {slow} on the GPU, but not on the model")
    print(*misses or ["Every clear pair is in the GPU's order, and the fits agree."], sep="\n")
    return not misses


def card_named(name: str) -> str:
    for path in sorted((ROOT / "sim" / "cards").glob("*.card")):
        if f"name = {name}" in path.read_text().splitlines():
            return path.stem
    raise CourseError(f"no card is named {name}; measure it, and give its file with --card")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--card", help="by default, the one that has this GPU's name")
    arguments = parser.parse_args()
    if not has_gpu():
        print("There is no GPU to compare the model with.")
        return 0
    name = output_of("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines()[0]
    card = arguments.card or card_named(name)
    print(f"{name} beside the card {card}. Times are in microseconds.", flush=True)
    with tempfile.TemporaryDirectory(prefix="warplab-bench-") as folder:
        built = list(jobs(Path(folder)))
        gpu = {key: value for job in built for key, value in job.on_gpu().items()}
        with ThreadPoolExecutor() as pool:
            parts = pool.map(lambda job: job.on_model(card), built)
            model = {key: value for part in parts for key, value in part.items()}
    return 0 if compare(gpu, model) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CourseError as error:
        sys.exit(str(error))
