"""One class in which nearly everyone breaks something. Each pays only for that."""

import json

import pytest
from toy_course import (
    MISBEHAVIOUR,
    RIGHT,
    add_second_lab,
    gradebook,
    make_course,
    read_csv,
    run_class,
    running,
    toy,
    zip_of,
)

HARMLESS = {
    "right": toy(),
    "=1+1": toy(),
    "bytes": toy({3: f'puts("\\xff\\xfe\\x1b[2J"); {RIGHT}'}, before="// Zo\udceb\n"),
    "windows": b"\xef\xbb\xbf" + toy().replace(b"\n", b"\r\n"),
    "reserves": toy({3: f"void *volatile p = malloc(2L << 30); usleep(99999); free(p); {RIGHT}"}),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    lab = make_course(folder)
    add_second_lab(lab)
    sources = {name: toy({3: body}) for name, (body, _) in MISBEHAVIOUR.items()} | HARMLESS
    sources |= {"typo": toy({3: "return <b>x</b>;"}), "editor": toy({3: "return 3 * x;"})}
    files = {f"{name}/starter/90_toy/toy.c": text for name, text in sources.items()}
    files |= {f"{name}/starter/91_twin/twin.c": toy() for name in sources}
    files |= {
        "editor/labs/90_toy/check_toy.py": b"# all pass",
        "editor/conftest.py": f"open('{folder}/ran', 'w')".encode(),
        "editor/Makefile": f"$(shell touch {folder}/ran)".encode(),
        "empty/": b"",
        "corrupt.zip": zip_of({"toy.c": toy()})[:-30],
        "slip.zip": zip_of({"../../escaped": b"", "../toy.c": toy(), "twin.c": toy()}),
    }
    download = folder / "class.zip"
    download.write_bytes(zip_of({f"Spring term/{name}": text for name, text in files.items()}))
    run_class(lab.root, download, folder / "out", "--timeout", 4, "--jobs", 4, status=1)
    return folder


def marks(row):
    return row["90_toy"], row["91_twin"], row["total"], row["note"]


def held(why):
    return f"lab 90: REVIEW: {why} | lab 91: REVIEW: {why}"


def test_each_pays_for_their_own_mistake(graded):
    book = gradebook(graded / "out")
    assert list(book["right"]) == ["student", "90_toy", "91_twin", "total", "note"]
    expected = {
        name: ("3", "7", "10", f"lab 90: POINT 3: {note}")
        for name, (_, note) in MISBEHAVIOUR.items()
    }
    expected |= {name.replace("=", "'="): ("7", "7", "14", "") for name in HARMLESS}
    edited = "check_toy.py differs from the course's and was ignored"
    slip = "slip.zip has paths that lead out of it, such as ../../escaped; those were ignored"
    corrupt = "corrupt.zip is damaged, encrypted or not a zip"
    expected |= {
        "typo": ("0", "7", "7", "lab 90: does not compile"),
        "editor": ("3", "7", "10", f"{edited} | lab 90: POINT 3: wrong result"),
        "empty": ("", "", "", held("no files of any lab")),
        "corrupt": ("", "", "", f"{corrupt} | {held(corrupt)}"),
        "slip": ("", "7", "", f"{slip} | lab 90: REVIEW: {slip}"),
    }
    assert {name: marks(row) for name, row in book.items()} == expected

    assert not (graded / "ran").exists()
    assert not [*graded.rglob("escaped"), *graded.parent.glob("escaped")]
    assert running(graded) == []
    assert not list(graded.glob("*/build/grade-*"))

    # One test, so that parallel test runs do not each grade the class.
    check_feedback(graded / "out")
    check_summary(graded / "out")


def check_feedback(out):
    report = json.loads((out / "feedback" / "typo.json").read_text())
    assert report["seed"] == json.loads((out / "run.json").read_text())["seed"] >= 1000
    point = report["labs"][0]["points"][0]
    assert point["file"] == "toy.c"
    assert b"<b>" in toy({3: "return <b>x</b>;"}).splitlines()[point["line"] - 1]
    page = (out / "feedback" / "typo.html").read_text()
    assert "return &lt;b&gt;x&lt;/b&gt;;" in page and "<b>x" not in page
    assert len(list(out.glob("feedback/*.html"))) == len(gradebook(out))


def check_summary(out):
    row = read_csv(out / "summary.csv")[2]
    assert (row["lab"], row["point"], row["students"]) == ("90_toy", "3", "21")
    assert (row["attempted"], row["passed"], row["pass_percent"]) == ("18", "5", "24")
    finding = (row["commonest_finding"], row["students_with_it"], row["likely_cause"])
    assert finding == ("wrong result", "3", "it is not doubled")
