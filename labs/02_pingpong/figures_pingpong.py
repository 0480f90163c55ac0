"""This lab's picture in `make report`."""

import re

import numpy as np

from grader.report.figures import Figure, Trial, figure

SWEEP = r"^Sweep (from .*):\n.*\n((?:(?: +\S+){4}\n)+)Fit: (.*)"


@figure("The time of a hop against its size")
def hops(trial: Trial, canvas: Figure) -> str:
    printed = trial.run()
    trial.find(SWEEP, printed)
    axes, fits = canvas.subplots(), []
    for route, rows, fit in re.findall(SWEEP, printed, re.MULTILINE):
        size, measured, predicted, _ = np.array(rows.split(), float).reshape(-1, 4).T
        (dots,) = axes.loglog(size, measured, "o", label=route)
        axes.loglog(size, predicted, color=dots.get_color(), linewidth=1)
        fits.append(f"{route.capitalize()}: {fit}.")
    simulated = "(simulator)" in printed
    axes.set(xlabel="bytes", ylabel="microseconds" + (", modelled" if simulated else ""))
    axes.legend(frameon=False)
    device = trial.find(r"^Device \d+ \(\w+\): (.*),", printed)[1]
    whose = f"Modelled for {device}." if simulated else f"Measured on the {device}."
    legend = "The dots are your time_hop, and the lines your sweep's fit."
    return " ".join([legend, whose, *fits])
