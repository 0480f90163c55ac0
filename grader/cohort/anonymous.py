"""Takes out of a student's code and messages whatever could say whose they are."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from grader.cohort.work import Work
from grader.course.functions import read_files
from grader.course.labs import Lab
from grader.similar.given import given_prose, given_sources

# So many students must have written a word, for it to point to none of them.
ENOUGH_AUTHORS = 3
# A name or a long number. An escape is matched too, so that it is no part of the next word.
WORD = re.compile(r"\\[a-z]|([^\W\d]\w+|\d{5,}\w*)|0x\w+")
STRING = r'"(?:\\.|[^"\\\n])*"?'
PIECE = re.compile(
    rf"(?P<hidden>//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z)|#\s*(?:include|error|warning)[^\n]*)"
    rf"|'(?:\\.|[^'\\\n])'|{STRING}",
    re.DOTALL,
)
PATH = re.compile(r"(?<![\w)\]])(?:~|\.{0,2}|[A-Z]:)[/\\][\w.-]+[/\\][^\s:,]*")
LIBRARY = re.compile(
    r"(?:cuda|cublas|cl|atomic)[A-Z]\w+|(?:curand|omp|get|CL|CLK|__)_?\w+|u?int\d+_t|"
    r"auto|break|case|char|continue|delete|do|else|goto|long|new|nullptr|short|switch|volatile|while"
)
C_LIBRARY = ctypes.CDLL(None)


def _without_comments(code: str) -> str:
    """Every line stays where it was."""
    return PIECE.sub(lambda m: "\n" * m[0].count("\n") if m["hidden"] else m[0], code)


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text) if word}


def _written_by(work: Work) -> set[str]:
    return _words(_without_comments(work.text(file)) for file in work.files)


class Vocabulary:
    """The words that say nothing about who wrote them."""

    def __init__(self, lab: Lab, works: Sequence[Work]) -> None:
        self.lab, self.works = lab, works

    @cached_property
    def given(self) -> set[str]:
        sources = [*given_sources(self.lab), *read_files(self.lab, self.lab.solution).values()]
        return _words(_without_comments(code.decode(errors="replace")) for code in sources)

    @cached_property
    def usual(self) -> set[str]:
        by_author = {work.author: work for work in self.works}
        authors = Counter(word for work in by_author.values() for word in _written_by(work))
        common = {word for word, count in authors.items() if count >= ENOUGH_AUTHORS}
        return common | _words(given_prose(self.lab))

    @cached_property
    def names(self) -> re.Pattern[str]:
        """A word that is, or holds, a part of anyone's name or id."""
        everyone = " ".join(name for work in self.works for name in work.names)
        parts = sorted(set(re.findall(r"[^\W\d_]{2,}|\d{4,}", everyone)))
        either = (part if len(part) > 3 else rf"(?<![^\W\d_]){part}(?![^\W\d_])" for part in parts)
        return re.compile("|".join(either) or "$^", re.IGNORECASE)

    def __contains__(self, word: str) -> bool:
        is_usual = word in self.usual or LIBRARY.fullmatch(word) or hasattr(C_LIBRARY, word)
        return word in self.given or bool(is_usual and not self.names.search(word))


class Disguise:
    """For one student's example. A word of their own has one stand-in throughout."""

    def __init__(self, work: Work, vocabulary: Vocabulary) -> None:
        written = _written_by(work) | _words(work.names)
        self.private = {word for word in written if word not in vocabulary}
        self.stand_ins: dict[str, str] = {}

    def _stand_in(self, found: re.Match[str]) -> str:
        if (word := found[0]) not in self.private:
            return word
        return self.stand_ins.setdefault(word, f"own{len(self.stand_ins) + 1}")

    def _string(self, found: re.Match[str]) -> str:
        is_private = self.private & _words([found[0]]) or PATH.search(found[0])
        return '"..."' if is_private else found[0]

    def words(self, text: str) -> str:
        return WORD.sub(self._stand_in, PATH.sub("...", text))

    def bare(self, code: str) -> str:
        """Without comments and private strings, which may span lines. `words` does the rest."""
        return PIECE.sub(self._string, _without_comments(code))
