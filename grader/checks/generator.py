"""Random inputs that depend on the seed and a case's name alone, whatever NumPy's version."""

import math

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from grader.run.channel import Array

Shape = int | tuple[int, ...]
STEP = 0x9E3779B97F4A7C15
PERIOD = 1009  # a prime, so that no index that wraps at a power of two finds the same value


class Generator:
    """Vigna's SplitMix64. It gives the numbers that check_random gives in C."""

    def __init__(self, seed: int, name: str) -> None:
        self._state = seed
        for letter in name.encode():
            self._state = (self._state * 1099511628211 + letter) % 2**64

    def bits(self, shape: Shape) -> Array:
        """Words of 64 random bits."""
        count = shape if isinstance(shape, int) else math.prod(shape)
        bits = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(STEP) + np.uint64(self._state)
        self._state = (self._state + count * STEP) % 2**64
        bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
        return np.reshape(bits ^ (bits >> 31), shape)

    def doubles(self, shape: Shape, least: ArrayLike = 1, most: ArrayLike = 2) -> Array:
        """Uniform from `least` up to `most`, each of which may be an array."""
        low, high = np.asarray(least, np.float64), np.asarray(most, np.float64)
        return np.asarray(low + (high - low) * ((self.bits(shape) >> 11) * 2.0**-53))

    def floats(self, shape: Shape, least: ArrayLike = 1, most: ArrayLike = 2) -> Array:
        return self.doubles(shape, least, most).astype(np.float32)

    def ints(
        self, shape: Shape, least: ArrayLike, most: ArrayLike, dtype: DTypeLike = np.int32
    ) -> Array:
        """From `least` to `most` - 1."""
        return np.asarray(np.floor(self.doubles(shape, least, most)), dtype)

    def many_floats(self, count: int, least: float = 1, most: float = 2) -> Array:
        """The same few again and again, so that the record of a large case stays small."""
        return np.resize(self.floats(min(count, PERIOD), least, most), count)

    def real(self, least: float, most: float) -> float:
        return float(self.doubles(1, least, most)[0])

    def integer(self, least: int, most: int) -> int:
        """From `least` to `most` - 1."""
        return math.floor(self.real(least, most))
