"""What a lab gives to everyone, and is therefore no sign of copying."""

import re
from dataclasses import dataclass

from grader.course.labs import Lab
from grader.course.starter import fresh_starter
from grader.similar.statements import fixed_names, read_statements

SOURCES = (".c", ".h", ".cu", ".cuh", ".cl")
CODE_IN_PROSE = re.compile(r"```\w*\n(.*?)```|`([^`]+)`", re.DOTALL)
# Between the pieces of code that a hint has in its sentences, with no backquotes.
PLAIN_WORDS = re.compile(
    r"(?<![\w.>])[A-Za-z]+ (?=[A-Za-z])|[.;:](?: |$)|, (?=and|or|then)|`[^`]*`"
)
# The little that stands around an expression from a hint, once it is made a statement.
AROUND = re.compile(r"(?:return|if|while) (.*)|\(\$ = (.*)\)|\([A-Z_]+ \(\( (.*) \)\)\)")


@dataclass(frozen=True)
class Given:
    fixed: frozenset[str]
    shapes: frozenset[str]

    def holds(self, shape: str) -> bool:
        inner = AROUND.fullmatch(shape)
        return shape in self.shapes or bool(inner and "".join(inner.groups("")) in self.shapes)


def given_sources(lab: Lab) -> list[bytes]:
    sources = [path.read_bytes() for path in lab.folder.iterdir() if path.suffix in SOURCES]
    return sources + [fresh_starter(lab, name) for name in lab.files]


def given_prose(lab: Lab) -> list[str]:
    pages = [page.read_text("utf-8-sig", "replace") for page in lab.folder.glob("*.md")]
    return pages + [hint for point in lab.points for hint in point.hints]


def given_by(lab: Lab) -> Given:
    """Its starters and given sources, and the code in its hints and its handout."""
    fixed = frozenset(name for file in lab.files for name in fixed_names(fresh_starter(lab, file)))
    pieces = ["".join(found) for text in given_prose(lab) for found in CODE_IN_PROSE.findall(text)]
    hints = (hint for point in lab.points for hint in point.hints)
    pieces += [piece for hint in hints for piece in PLAIN_WORDS.split(hint) if piece.strip()]
    sources = given_sources(lab) + [f"void hint() {{ {piece}\n; }}".encode() for piece in pieces]
    found = (each for code in sources for each in read_statements(code, fixed))
    return Given(fixed, frozenset(shape for each in found for shape in (each.shape, *each.parts)))
