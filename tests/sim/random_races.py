"""Seeded random kernels for scenes/scripted.cu, whose races are known by construction.

Each thread has a vector clock. An access that would race with an earlier one is left out, but for
one that an odd seed lets through.
"""

import random
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

ACTIONS = [("read", 1), ("read", 4), ("read", 8), ("write", 1), ("write", 4), ("write", 8)]
ACTIONS += [("add", 4)]
BARRIER, SYNCWARP, SIGNAL, AWAIT = range(2 * len(ACTIONS), 2 * len(ACTIONS) + 4)
IDLE, BYTES, STEPS = (-1, 0), 1024, 40
USUAL_VALUE, RACING_VALUE = 1, 2  # stores of one value would not count as a race


@dataclass
class Access:
    thread: int
    time: int
    does: str


class Script:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.blocks, self.width = chance.choice([1, 1, 2, 3]), chance.choice([8, 32, 40, 64])
        self.threads = range(self.blocks * self.width)
        self.clocks = np.identity(len(self.threads), dtype=int)
        self.past = defaultdict(list)  # by byte
        self.steps = []
        self.race = None
        self.reach = chance.choice([16, 64, BYTES])
        self.actions = chance.sample(range(2 * len(ACTIONS)), chance.randint(3, 8))
        wants_race = seed % 2
        # warpsim takes a flag to order all that was fenced before it, so it may miss a race there.
        meetings = [self.barrier, self.syncwarp, self.syncwarp if wants_race else self.hand_over]
        race_from = chance.randrange(STEPS) if wants_race else STEPS
        for step in range(STEPS):
            if chance.random() < 0.3:
                chance.choice(meetings)()
            else:
                self.access(may_race=step >= race_from)

    def meet(self, threads):
        self.clocks[threads] = self.clocks[threads].max(axis=0)
        self.clocks[threads, threads] += 1

    def barrier(self):
        for block in range(self.blocks):
            self.meet(list(self.threads[block * self.width :][: self.width]))
        self.steps.append((BARRIER, {}))

    def syncwarp(self):
        group, parts = self.chance.choice([2, 4, 16, 32, 32, 32]), {}
        turn = self.chance.randrange(group)
        groups = defaultdict(list)
        for thread in self.threads:
            block, index = divmod(thread, self.width)
            groups[block, index // 32, (index + turn) % 32 // group].append(thread)
        for members in groups.values():
            self.meet(members)
            mask = sum(1 << thread % self.width % 32 for thread in members)
            parts |= dict.fromkeys(members, (0, mask))
        self.steps.append((SYNCWARP, parts))

    def hand_over(self):
        giver, taker = self.chance.sample(self.threads, 2)
        flag = sum(action == SIGNAL for action, _ in self.steps)
        self.clocks[taker] = np.maximum(self.clocks[taker], self.clocks[giver])
        self.clocks[giver, giver] += 1
        self.steps += [(SIGNAL, {giver: (flag, 0)}), (AWAIT, {taker: (flag, 0)})]

    def races(self, thread, does, places):
        return any(
            (does != old.does or does == "write") and old.time > self.clocks[thread, old.thread]
            for place in places
            for old in self.past[place]
        )

    def access(self, may_race):
        chance, parts = self.chance, {}
        action = chance.choice(self.actions)
        is_shared, (does, size) = action >= len(ACTIONS), ACTIONS[action % len(ACTIONS)]
        first, stride = chance.randrange(self.reach), chance.choice([0, 1, 1, 1, 3])
        some = chance.sample(self.threads, chance.choice([1, 3, len(self.threads)]))
        for thread in some:
            offset = (first + stride * thread) * size % self.reach
            owner = thread // self.width if is_shared else None
            places = [(owner, offset + i) for i in range(size)]
            value = USUAL_VALUE
            if self.races(thread, does, places):
                if self.race or not may_race or chance.random() > 3 / len(some):
                    continue
                self.race, value = "shared-race" if is_shared else "global-race", RACING_VALUE
            for place in places:
                self.past[place].append(Access(thread, self.clocks[thread, thread], does))
            parts[thread] = offset, value
        self.steps.append((action, parts))

    def text(self):
        lines = [f"{self.blocks} {self.width} {len(self.steps)}"]
        for action, parts in self.steps:
            pairs = (parts.get(thread, IDLE) for thread in self.threads)
            lines.append(" ".join([str(action), *(f"{a} {b}" for a, b in pairs)]))
        return "\n".join(lines)
