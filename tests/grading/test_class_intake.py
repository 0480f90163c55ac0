"""Downloads as they come, and the rosters that their marks go back into."""

import csv
import io
import os
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_course import TOY, write_files, zip_of

from grader.cohort.imports import ImportFile
from grader.cohort.marks import Marks
from grader.cohort.roster import parse_roster, read_roster
from grader.cohort.tables import csv_text
from grader.course.labs import CourseError, find_labs
from grader.course.starter import fresh_starter
from grader.intake.names import Owner
from grader.intake.pick import Work, pick_work
from grader.intake.students import Submission, read_class
from grader.intake.tree import Node, on_disk

LABS = find_labs(root=TOY)
FRESH = fresh_starter(LABS[0], "toy.c")
SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)
A, B = b"a\n", b"b\n"


def students_in(source, prefix=""):
    found = read_class(source, LABS, prefix, source / "out", lambda text: None)
    return {each.student: each.work.files.get("90_toy", {}).get("toy.c") for each in found}


DOWNLOADS = {
    "folders and zips": (
        {"Ada L/x/y/starter/90_toy/toy.c": A, "bo.ZIP": zip_of({"toy.c": B}), "list.csv": b""},
        {"Ada L": A, "bo": B},
    ),
    "wrappers and macOS": (
        {
            "all/week 1/" + unicodedata.normalize("NFD", "Zoë/toy.c"): A,
            "all/week 1/bo/toy.c": B,
            "all/week 1/bo/._toy.c": A,
            "__MACOSX/all/bo/toy.c": A,
        },
        {"Zoë": A, "bo": B},
    ),
    "a zip in a folder": ({"all.zip": zip_of({"a/toy.c": A, "b/toy.c": B})}, {"a": A, "b": B}),
    "one student": ({"ada/project/starter/90_toy/toy.c": A}, {"ada": A}),
    "one submission": ({"starter/90_toy/toy.c": A, "Makefile": b"", "mk/x": b""}, {"in": A}),
    "a student called starter": (
        {"starter/90_toy/toy.c": A, "bo/toy.c": B},
        {"starter": A, "bo": B},
    ),
    "downloaded twice": (
        {"a.zip": zip_of({"toy.c": A}), "a (1).zip": zip_of({"toy.c": B}), "s-1/toy.c": A},
        {"a": B, "s-1": A},
    ),
    "canvas": (
        {
            "doejane_LATE_4711_90210_lab.zip": zip_of({"lab/starter/90_toy/toy.c": A}),
            "müllerzoë_12_7_toy.c": A,
            "müllerzoë_12_9_toy-1.c": B,
            "liwei_1_5_toy.c": A,
            "liwei_2_6_toy.c": B,
            "LATE_anon_x7Yz_8_toy.c": A,
            "linker_3_link.html": b"",
        },
        {
            "doejane": A,
            "müllerzoë": B,
            "liwei (1)": A,
            "liwei (2)": B,
            "anon_x7Yz": A,
            "linker": None,
        },
    ),
    "moodle": (
        {
            "Zoë O'Neil_31_assignsubmission_file_/work.zip": zip_of({"toy.c": A}),
            "Zoë O'Neil_31_assignsubmission_onlinetext_/onlinetext.html": b"",
            "Participant_32_assignsubmission_file/toy.c": B,
            "Participant_33_assignsubmission_file_toy.c": A,
        },
        {"Zoë O'Neil": A, "Participant (32)": B, "Participant (33)": A},
    ),
    "names that only look like Canvas's": (
        {"ada_2026_01_final/toy.c": A, "lab_3_1_bo/toy.c": B, "lab_3_1_cy/toy.c": A},
        {"ada_2026_01_final": A, "lab_3_1_bo": B, "lab_3_1_cy": A},
    ),
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", DOWNLOADS)
def test_downloads(name, zipped, tmp_path):
    files, expected = DOWNLOADS[name]
    write_files(tmp_path, {"in.zip": zip_of(files)}) if zipped else write_files(
        tmp_path / "in", files
    )
    assert students_in(tmp_path / ("in.zip" if zipped else "in")) == expected


def test_classroom_repositories_lose_their_prefix(tmp_path):
    files = {"gpu-labs-ada-l/starter/90_toy/toy.c": A, "gpu-labs-bo/toy.c": B, "scores.csv": b""}
    assert students_in(write_files(tmp_path, files), "gpu-labs-") == {"ada-l": A, "bo": B}


def test_names_that_zip_tools_and_disks_garble(tmp_path):
    packed = zip_of({"ZoXX\\toy.c": A, "bo/toy.c": B}).replace(b"XX", "ë".encode())
    assert students_in(write_files(tmp_path, {"in.zip": packed}) / "in.zip") == {"Zoë": A, "bo": B}
    write_files(tmp_path / "in", {os.fsdecode(b"Zo\xeb/toy.c"): A, "b\no/toy.c": B})
    assert students_in(tmp_path / "in") == {"Zo\ufffd": A, "b o": B}


@pytest.mark.parametrize(
    ("files", "expected", "note"),
    [
        ({"toy.c": b"\xef\xbb\xbfa\r\n"}, A, ""),
        ({"toy.c": "a\r\n".encode("utf-16")}, A, ""),
        ({"Toy.C.txt": A, "toy.cpp": B, "toybox.c": B}, A, ""),
        ({"toy.c": A, "toy (2).c": B}, B, "of 2 versions of toy.c, ada/toy (2).c was graded"),
        ({"starter/90_toy/toy.c": A, "starter/90_toy/toy - Copy.c": B}, A, "90_toy/toy.c was"),
        ({"starter/90_toy/toy.c": FRESH, "toy.c": A}, A, ""),
        ({"starter/90_toy/toy.c": FRESH, "solutions/90_toy/toy.c": A}, FRESH, ""),
        ({"solutions/toy.c": A, "build/toy.c": B, ".backup/toy.c": B}, A, ""),
        ({"toy.c": b" " * (2 << 20)}, None, "toy.c is larger than 1 MiB"),
        ({"work.tar.gz": b""}, None, "only zips are"),
        ({"a/" * 40 + "toy.c": A}, None, "nested too deeply"),
    ],
)
def test_which_file_is_graded(files, expected, note, tmp_path):
    work = pick_work([(on_disk(write_files(tmp_path / "ada", files)), 0)], LABS)
    assert work.files.get("90_toy", {}).get("toy.c") == expected
    assert note in " ".join(work.notes) if note else work.notes == []


def test_a_missing_one_of_two_files_is_the_starters(tmp_path):
    root = write_files(tmp_path, {"solutions/90_toy/toy.c": A, "solutions/90_toy/more.c": B})
    lab = replace(LABS[0], folder=root / "labs" / "90_toy", files=("toy.c", "more.c"))
    work = pick_work([(on_disk(write_files(tmp_path / "ada", {"toy.c": b"mine"})), 0)], [lab])
    assert work.files == {"90_toy": {"toy.c": b"mine", "more.c": B}}
    assert work.notes == ["more.c is missing, so the starter's was used"]


def test_links_and_pipes_are_not_followed(tmp_path):
    write_files(tmp_path, {"ada/": b"", "bo/": b"", "cy/": b""})
    (tmp_path / "ada" / "toy.c").symlink_to(LABS[0].solution / "toy.c")
    (tmp_path / "bo" / "90_toy").symlink_to(LABS[0].solution)
    os.mkfifo(tmp_path / "cy" / "toy.c")
    assert students_in(tmp_path) == {"ada": None, "bo": None, "cy": None}


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_never_raises_or_gives_other_text(changes):
    packed = bytearray(zip_of({"x/toy.c": A * 9, "in.zip": zip_of({"toy.c": A * 9})}))
    for at, byte in changes:
        packed[at % len(packed)] = byte
    work = pick_work([(Node("a.zip", opener=lambda: io.BytesIO(packed)), 0)], LABS)
    assert work.files in ({}, {"90_toy": {"toy.c": A * 9}})


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,GPU labs (88),Final Score
,,,,,Manual Posting,
    Points Possible,,,,,100.00,(read only)
"Doe, Jane",4711,s1,jdoe,A,,0
"Müller, Zoë",12,s2,zm@example.org,A,,0
"Li, Wei",1,s3,wl1,B,,0
"Li, Wei",2,s4,wl2,B,55,0
"""
MOODLE = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 31,Zoë O'Neil,zoe@example.org,Submitted,,8.00,-
Participant 32,Bo Yu,bo@example.org,No submission,3.00,8.00,-
"""


def filled_in(text, column, owners):
    lab = {"lab": "90_toy", "score": 6, "max_score": 8, "points": []}
    everyone = [Marks(Submission(owner.name, owner, Work()), [lab]) for owner in owners]
    file = ImportFile(parse_roster(Path("roster.csv"), text), column, 8)
    rows = list(csv.reader(io.StringIO(file.text(everyone, lambda text: None))))
    return rows, [marks.student for marks in everyone if marks.roster_notes]


def test_canvas_import():
    owners = [Owner("liwei", "canvas", "1"), Owner("zoe_muller"), Owner("JDoe"), Owner("Wei Li")]
    rows, unmatched = filled_in(CANVAS, "GPU labs", [*owners, Owner("doejane", "canvas", "99")])
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "GPU labs (88)"],
        ["Points Possible", "", "", "", "", "100"],
        ["Doe, Jane", "4711", "s1", "jdoe", "A", "75"],
        ["Müller, Zoë", "12", "s2", "zm@example.org", "A", "75"],
        ["Li, Wei", "1", "s3", "wl1", "B", "75"],
    ]
    assert unmatched == ["Wei Li", "doejane"]
    rows, unmatched = filled_in(CANVAS, None, [Owner("zm"), Owner("jdoe"), Owner("Jane Doe")])
    assert [row[-1] for row in rows] == ["Warplab", "8", "6"] and unmatched == ["jdoe", "Jane Doe"]


def test_a_roster_whose_maximum_is_in_doubt_is_refused():
    with pytest.raises(CourseError, match=r"Points Possible of 'GPU labs' .* not 'n/a'"):
        filled_in(CANVAS.replace("100.00", "n/a"), "GPU labs", [])
    retyped = CANVAS.replace("Student,ID", "student,Id").replace("s P", "s\xa0P")
    assert filled_in(retyped, "GPU labs", [Owner("jdoe")])[0][2][-1] == "75"


@pytest.mark.parametrize("owner", [Owner("Participant", "moodle", "31"), Owner("zoe")])
def test_moodle_import_changes_the_grade_alone(owner):
    rows, unmatched = filled_in(MOODLE, None, [owner])
    assert rows == list(csv.reader(io.StringIO(MOODLE.replace("Submitted,,", "Submitted,6,"))))
    assert unmatched == []


def test_moodle_in_german_as_a_spreadsheet_saves_it(tmp_path):
    text = "Kurs\r\nID;Name;Bewertung;Bestwertung\r\n\r\nTeilnehmer/in31;Zoë;;100,00\r\n;;;\r\n"
    with pytest.raises(CourseError, match=r"give --column with one of: ID, Name, Bewertung"):
        filled_in(text, None, [])
    assert filled_in(text, "Bewertung", [Owner("x", "moodle", "31")])[0][1][2] == "75"
    (tmp_path / "r.csv").write_text(text, "utf-8-sig")
    assert read_roster(tmp_path / "r.csv").header[0] == "ID"
    (tmp_path / "r.csv").write_text(text, "cp1252")
    with pytest.raises(CourseError, match="save it as CSV UTF-8"):
        read_roster(tmp_path / "r.csv")


@SEEDED
@given(st.sampled_from([CANVAS, MOODLE]), st.integers(0, 300), st.integers(0, 40), st.text())
def test_a_damaged_roster_is_read_or_refused(text, at, cut, insert):
    try:
        rows, _ = filled_in(text[:at] + insert + text[at + cut :], None, [Owner("zoe")])
    except CourseError as error:
        assert "roster.csv" in str(error)
    else:
        assert len({len(row) for row in rows}) == 1


@SEEDED
@given(st.text('=+-@ \t\r\n,;"a1'))
def test_a_cell_is_never_a_formula_and_loses_nothing(text):
    ((cell, after),) = csv.reader(io.StringIO(csv_text([[text, 1]]), newline=""))
    assert cell in (text, f"'{text}") and after == "1"
    assert not cell.strip().startswith(("=", "+", "@", "-a"))
