"""Ranks pairs of answers to one lab by the uncommon code that they share."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grader.similar.given import Given
from grader.similar.statements import read_statements

Line = tuple[str, int]  # a file's name, and a number from 1
Traits = dict[str, list[Line]]  # each with its lines, if it is a whole statement's

# A trait that more than half of a class has is how the exercise is done.
COMMON_SHARE = 0.5
# So is an answer that more than a tenth of it has. Up to five may be one copy handed round.
CROWD_SHARE, LARGEST_RING = 0.1, 5
NEARLY_THE_SAME = 0.9
# About three statements. An answer with fewer traits is not compared, and with these scores half.
FEW_TRAITS = 10
LOWEST_SCORE = 0.3


@dataclass(frozen=True)
class Pair:
    names: tuple[str, str]
    score: float  # from 0 to 1
    lines: tuple[set[Line], set[Line]]  # of the uncommon statements that both have


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]  # the likeliest first
    crowd: list[str]  # whose answers so many have that they make no pair


def _traits(files: Mapping[str, bytes], given: Given) -> tuple[Traits, Traits]:
    """All of them, and those that the lab did not give. None depends on the order of statements."""
    whole: Traits = {}
    own: Traits = {}
    seen: Counter[str] = Counter()
    for file, code in files.items():
        for each in read_statements(code, given.fixed):
            lines = [(file, line) for line in each.lines]
            found = [
                (f"{each.function}: {each.wording}", lines),
                (f"{each.within}: {each.shape}", lines),
            ]
            # Parts outlast small edits, and a move to a helper.
            for trait, where in [*found, *((part, []) for part in each.parts)]:
                is_own = not given.holds(each.shape) and trait not in given.shapes
                seen[key := f"{is_own} {trait}"] += 1
                for traits in (whole, own) if is_own else (whole,):
                    traits[f"{key} #{seen[key]}"] = where
    return whole, own


def _uncommon(traits: dict[str, Traits]) -> dict[str, Traits]:
    holders = Counter(trait for own in traits.values() for trait in own)
    most = max(LARGEST_RING, COMMON_SHARE * sum(map(bool, traits.values())))
    left = {name: {t: own[t] for t in own if holders[t] <= most} for name, own in traits.items()}
    return {name: own for name, own in left.items() if len(own) >= FEW_TRAITS}


def _likeness(everyone: list[Traits]) -> NDArray[np.float64]:
    """Of each two answers. The rarer a trait, the more it weighs."""
    # It takes a second to load, which a run with nothing to compare is spared.
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    return np.asarray(cosine_similarity(TfidfVectorizer(analyzer=list).fit_transform(everyone)))


def _pair(names: tuple[str, str], score: float, traits: dict[str, Traits]) -> Pair:
    shared = traits[names[0]].keys() & traits[names[1]].keys()
    left, right = ({line for trait in shared for line in traits[name][trait]} for name in names)
    return Pair(names, score, (left, right))


def compare(answers: Mapping[str, Mapping[str, bytes]], given: Given) -> Comparison:
    """From each author's files. A class of more than 20 gives no more pairs than it has authors."""
    read = {name: _traits(files, given) for name, files in sorted(answers.items())}
    traits = _uncommon({name: own for name, (_, own) in read.items()})
    if len(names := list(traits)) < 2:
        return Comparison([], [])
    # Given and common code can tell two answers apart, but never makes them alike.
    likeness = np.minimum(_likeness([*traits.values()]), _likeness([read[n][0] for n in names]))
    # Only what goes beyond an answer's likeness to the whole crowd that is nearest to it counts.
    crowd = max(LARGEST_RING, int(CROWD_SHARE * len(answers)))
    usual = np.sort(likeness)[:, -crowd - 1] if len(names) > crowd else np.zeros(len(names))
    floor = np.add.outer(usual, usual) / 2
    beyond = np.where(floor < NEARLY_THE_SAME, likeness - floor, 0) / np.maximum(1 - floor, 0.01)
    sizes = [len(own) for own in traits.values()]
    shorter = np.minimum.outer(sizes, sizes)
    scores = np.triu(beyond * shorter / (shorter + FEW_TRAITS), 1).round(6)
    best = np.argsort(-scores, axis=None, kind="stable")[: max(20, len(answers))]
    pairs = [
        _pair((names[one], names[other]), float(scores[one, other]), traits)
        for one, other in zip(*np.unravel_index(best, scores.shape), strict=True)
        if scores[one, other] >= LOWEST_SCORE
    ]
    return Comparison(pairs, [names[at] for at in np.flatnonzero(usual >= NEARLY_THE_SAME)])
