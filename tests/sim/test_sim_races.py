"""The race check against random kernels. RACE_SEEDS=5000 makes a longer run by hand."""

import os

from random_races import Script
from sim_support import scene, simulate


def test_a_random_kernel_has_a_finding_if_and_only_if_it_has_a_race(tmp_path):
    program, file, wrong, kinds = scene("scripted"), tmp_path / "script", {}, set()
    for seed in range(int(os.environ.get("RACE_SEEDS", "100"))):
        script = Script(seed)
        file.write_text(script.text())
        found = {kind for kind, _ in simulate(program, file).found}
        kinds.add(script.race)
        if found != {script.race} - {None}:
            wrong[seed] = script.race, found
    assert not wrong
    assert kinds == {None, "shared-race", "global-race"}
