"""What the model says of a POINT's large case: its longest kernel, and that on the roofline."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from grader.judge.results import PointResult
from grader.record import Event
from grader.report.figures import Figure, Picture, drawn
from grader.run.modelled import Modelled

# The simulator's words for the limit that binds a kernel, where they need explaining.
BOUNDS = {
    "issue": "the number of instructions",
    "fp32": "single-precision arithmetic",
    "fp64": "double-precision arithmetic",
    "l1": "shared memory and the first cache",
    "l2": "the second cache's bandwidth",
    "dram": "the memory's bandwidth",
    "blocks": "starting blocks",
    "latency": "waiting, with too little else to do meanwhile",
    "launch": "being started, as it has little to do",
}


@dataclass(frozen=True)
class Kernel:
    launch: Event  # as in the simulator's report, with a profile

    @property
    def bound(self) -> str:
        word = str(self.launch["bound"])
        return BOUNDS.get(word, word)

    @property
    def bytes_per_second(self) -> float:
        return float(self.launch["profile"]["dram_bytes"] / self.launch["modelled_seconds"])

    @property
    def flops_per_second(self) -> float:
        return float(self.launch["flops"] / self.launch["modelled_seconds"])

    @property
    def is_on_roofline(self) -> bool:
        """It computes with floats, reaches the card's memory, and takes longer than its start."""
        works = self.flops_per_second > 0 and self.bytes_per_second > 0
        return works and self.launch["bound"] != "launch"

    @property
    def advice(self) -> list[Event]:
        pieces = self.launch["profile"]["advice"]
        return [piece | {"file": Path(piece["file"] or "").name} for piece in pieces]


def longest_kernel(modelled: Modelled | None) -> Kernel | None:
    launches = modelled.activity.launches if modelled else []
    profiled = (launch for launch in launches if "profile" in launch)
    longest = max(profiled, key=lambda launch: launch["modelled_seconds"], default=None)
    return Kernel(longest) if longest else None


def _draw_roofline(canvas: Figure, card: Event, kernels: dict[str, Kernel]) -> str:
    bandwidth, peak = card["bytes_per_second"], card["flops_per_second"]
    places = [kernel.flops_per_second / kernel.bytes_per_second for kernel in kernels.values()]
    ridge = peak / bandwidth
    span = np.array([min(*places, ridge) / 4, ridge, max(*places, ridge) * 4])
    axes = canvas.subplots()
    axes.loglog(span, np.minimum(span * bandwidth, peak) / 1e9, color="grey", label="the roof")
    for index, (name, kernel) in enumerate(kernels.items()):
        marker = "os^Dv"[index % 5]
        axes.plot(
            places[index], kernel.flops_per_second / 1e9, marker, fillstyle="none", label=name
        )
    axes.set(xlabel="FLOP/byte of memory traffic", ylabel="GFLOP/s, modelled")
    axes.legend(frameon=False)
    return (
        f"Modelled for {card['name']}, whose roof is {bandwidth / 1e9:,.0f} GB/s and "
        f"{peak / 1e9:,.0f} GFLOP/s. Under the slope, only moving fewer bytes lifts a kernel that "
        "has reached the roof."
    )


def modelled_roofline(results: list[PointResult]) -> Iterator[Picture]:
    """Nothing if no kernel has a place on it."""
    kernels, card = {}, {}
    for result in results:
        kernel = longest_kernel(result.modelled)
        if result.modelled and kernel and kernel.is_on_roofline:
            kernels[f"POINT {result.point.number} {result.point.title}"] = kernel
            card = result.modelled.card
    if kernels:
        title = "Your kernels on the modelled roofline"
        yield drawn(title, lambda canvas: _draw_roofline(canvas, card, kernels))
