"""A class of honest answers, and disguised copies among them, from the ways in honest/.

There `== N` starts a way to answer POINT N, `a~b` in backquotes is a choice, `@` starts a call that
some students check, and neighbouring lines that start with `&` may stand in any order. Earlier ways
and choices are the more popular, so much of the class writes the same.
"""

import itertools
import random
import re
from pathlib import Path

from grader.course.starter import replace_answers

TYPES = r"(?:int|unsigned|long|float|double|bool|auto|dim3|\w+_t|curandState|T|T>|\*)"
DECLARED = re.compile(rf"(?<![\w]){TYPES} \*?([a-z]\w*)(?= =|[;,\[)])")
# What a careful copier changes as well.
REWRITES = [
    (r"\b(\w+)\+\+\)", r"\1 += 1)"),
    (r"; (\w+) < (\w+);", r"; \2 > \1;"),
    (r"blockIdx\.(\w) \* blockDim\.\w", r"blockDim.\1 * blockIdx.\1"),
    (r"(\w+) == 0\b", r"0 == \1"),
    (r"(?m)^(int|uint64_t) (\w+) = ([^,;]*);$", r"\1 \2; \2 = \3;"),
]


def ways_of(lab):
    ways = {}
    text = (Path(__file__).parent / "honest" / f"{lab.name}.txt").read_text()
    for number, way in re.findall(r"(?ms)^== (\d+)\n(.*?)(?=^==|\Z)", text):
        ways.setdefault(int(number), []).append(way)
    return ways


def pick(rng, choices):
    return rng.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]


def honest(rng, ways, variety):
    """By POINT. `variety` is the chance that a choice is made, and not left at the first."""
    checks, before = rng.random() < 0.6, rng.random() < 0.25 * variety

    def choose(found):
        choices = found[1].split("~")
        return pick(rng, choices) if rng.random() < variety else choices[0]

    def answer(way):
        way = re.sub(r"`([^`]*)`", choose, way)
        way = re.sub(r"@(.*?);", r"CUDA_CHECK(\1);" if checks else r"\1;", way)
        return re.sub(r"\b(\w+)\+\+\)", r"++\1)", way) if before else way

    return {number: answer(pick(rng, choices)) for number, choices in ways.items()}


def reordered(rng, answer):
    runs = itertools.groupby(answer.splitlines(), lambda line: line.startswith("&"))
    lists = [(is_free, list(lines)) for is_free, lines in runs]
    mixed = (rng.sample(lines, len(lines)) if is_free else lines for is_free, lines in lists)
    return "\n".join(line for lines in mixed for line in lines)


def written(lab, answers):
    def body(number, indent, _):
        lines = filter(None, answers[number].replace("\n& ", "\n").removeprefix("& ").splitlines())
        return "\n".join(indent + line for line in lines)

    return replace_answers((lab.solution / lab.files[0]).read_text(), body)


def disguised(rng, lab, answers):
    """Renamed, parameters too; statements and functions reordered; and reformatted."""
    text = written(lab, {number: reordered(rng, each) for number, each in answers.items()})
    top, *functions = re.split(r"(?=// POINT \d+ \()", text)
    functions = [re.sub(r"//.*\n", "", function) for function in functions]
    prototypes = [f"{function.partition(' {')[0]};\n" for function in functions]
    text = "".join(prototypes + rng.sample(functions, len(functions)))
    for number, name in enumerate(sorted(set(DECLARED.findall(text)))):
        text = re.sub(rf"(?<![\w.%\\])(?<!->){name}\b", f"{rng.choice('pqrs')}{number}", text)
    text = re.sub(r"(?m)^( *if \(.*\)) (return[^;]*;)$", r"\1 { \2 }", text)
    return top + re.sub(r" ([=+<*]|\+=) (?!%)", r"\1", text).replace(" {", "\n{").replace(
        "    ", "\t"
    )


def make_class(lab, seed, size=100, copies=10, variety=1.0, careful=False):
    """Each student's files, and the pairs that are copies.

    A careful copier also rewrites expressions, and answers two POINTs alone.
    """
    rng, ways = random.Random(seed), ways_of(lab)
    answers = [honest(rng, ways, variety) for _ in range(size)]
    for each in rng.sample(answers, size // 6):  # who did not finish
        each |= {number: f"NOT_WRITTEN({number});" for number in list(ways)[-rng.randint(1, 3) :]}
    texts, planted = [written(lab, each) for each in answers], []
    for source in rng.sample(range(size), copies):
        taken = dict(answers[source])
        if careful:
            for old, new in REWRITES:
                taken = {number: re.sub(old, new, each) for number, each in taken.items()}
            taken |= rng.sample(sorted(honest(rng, ways, variety).items()), 2)
        planted.append((source, len(texts)))
        texts.append(disguised(rng, lab, taken))
    names = [f"student{number:03}" for number in rng.sample(range(len(texts)), len(texts))]
    files = {name: {lab.files[0]: text.encode()} for name, text in zip(names, texts, strict=True)}
    return files, {frozenset((names[a], names[b])) for a, b in planted}
