"""Who gets which mark in the import files, and feedback on its way back."""

import csv
import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_course import read_csv, zip_of

from grader.cohort.roster import parse_roster
from grader.cohort.tables import csv_text
from grader.course.labs import CourseError

SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)
ROSTERS = Path(__file__).parent / "rosters"
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,GPU labs (88),Final Score
,,,,,Manual Posting,
    Points Possible,,,,,70.00,(read only)
"Doe, Jane",4711,s1,jdoe,A,,0
"Müller, Zoë",12,s2,zm@example.org,A,,0
"Li, Wei",1,s3,wl1,B,,0
"Li, Wei",2,s4,wl2,B,,0
"""
MOODLE = """Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission),\
Last modified (grade),Feedback comments
Participant 31,Zoë O'Neil,zoe@example.org,,14.00,-,-,
Participant 32,Bo Yu,bo@example.org,3.00,14.00,-,-,See me
"""
ZOE, BO = "Zoë O'Neil_31_assignsubmission_file_/toy.c", "Bo Yu_32_assignsubmission_file/toy.c"


def on_canvas(term, files, *options, roster=CANVAS, status=0):
    path = term.file("roster.csv", roster)
    term.run(files, "--roster", path, "--column", "GPU labs", *options, status=status)
    return {row["ID"]: row["GPU labs (88)"] for row in read_csv(term.out / "canvas.csv")[1:]}


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_matches_by_id_login_or_name_and_never_by_a_guess(term):
    names = ["liwei_1_5_toy.c", "zoe_muller/toy.c", "JDoe/toy.c", "Wei Li/toy.c"]
    files = dict(zip([*names, "doejane_99_6_toy.c"], range(1, 6), strict=True))
    assert on_canvas(term, files, "--lab", 90) == {"1": "10", "12": "20", "4711": "30"}
    assert "for want of a sure match: doejane; Wei Li" in term.said
    assert (term.out / "canvas.csv").read_text().splitlines()[:2] == [
        "Student,ID,SIS User ID,SIS Login ID,Section,GPU labs (88)",
        "Points Possible,,,,,70",
    ]


def test_two_folders_for_one_roster_entry_are_held_until_one_is_chosen(term):
    files = {"jdoe/toy.c": 7, "Jane Doe/toy.c": 3, "zm/toy.c": 1}
    assert on_canvas(term, files, "--lab", 90, status=1) == {"12": "10"}
    assert "Jane Doe and jdoe are one student's, and differ" in term.said
    assert on_canvas(term, files, "--lab", 90, "--student", "jdoe") == {"4711": "70", "12": "10"}


def test_one_student_on_three_platforms(term):
    term.run({"doejane_4711_5_toy.c": 7}, "--lab", 90)
    term.run({"octo/twin.c": 3}, "--lab", 91)
    term.file("out/people.csv", "student,also\nJane Doe,octo\n")
    assert on_canvas(term, None) == {"4711": "50"}
    assert term.column("gradebook.csv", "student") == ["Jane Doe"]
    assert [path.name[:8] for path in term.out.glob("feedback/*.html")] == ["Jane_Doe"]


def test_moodles_namesakes_stay_apart_and_others_together(term):
    name = "{}_assignsubmission_file/{}.c"
    term.run({name.format("Wei Li_1", "toy"): 1, name.format("Ada_2", "toy"): 2}, "--lab", 90)
    term.run({name.format("Wei Li_3", "toy"): 4}, "--lab", 90)
    totals = term.run({name.format("Ada_9", "twin"): 3}, "--lab", 91)
    assert totals == {"Ada": "5", "Wei Li": "1", "Wei Li (3)": "4"}


@pytest.mark.parametrize(
    ("files", "title", "says"),
    [
        ({"jdoe/toy.c": 7}, "GPU labs", "the work is for 90"),
        ({"jdoe/toy.c": 7, "jdoe/twin.c": 7}, "Lab 91", "its title names lab 91"),
        ({"jdoe/twin.c": 7} | {f"s{n}/toy.c": 7 for n in range(9)}, "Work", "--lab 90"),
    ],
)
def test_a_column_that_would_get_labs_not_meant_stops_the_run(term, files, title, says):
    roster = term.file("roster.csv", CANVAS.replace("GPU labs", title))
    with pytest.raises(CourseError, match=says):
        term.run(files, "--roster", roster, "--column", title)
    assert not term.out.exists()


def test_a_retyped_canvas_export(term):
    roster = CANVAS.replace("Student,ID", "student,Id").replace("s P", "s\xa0P")
    roster = term.file("r.csv", roster.replace("4711", "4711.0"))
    term.run({"doejane_4711_5_toy.c": 7}, "--lab", 90, "--roster", roster, "--column", "gpu Labs")
    assert term.column("canvas.csv", "GPU labs (88)") == ["70", "70"]


def test_a_maximum_in_doubt_is_refused(term):
    with pytest.raises(CourseError, match=r"Points Possible of 'GPU labs' .* not 'n/a'"):
        on_canvas(term, {"jdoe/toy.c": 7}, roster=CANVAS.replace("70.00", "n/a"))


def test_a_grade_typed_on_the_platform_is_kept_and_our_own_is_renewed(term):
    sheet = term.file("sheet.csv", MOODLE)
    term.run({ZOE: 3, BO: 7}, "--lab", 90, "--roster", sheet)
    assert term.column("moodle.csv", "Grade") == ["6", "3.00"]
    assert "Bo Yu (3.00 there, 14 here)" in term.said
    term.file("sheet.csv", (term.out / "moodle.csv").read_text().replace(",6,", ",6.00,"))
    term.run({ZOE: 5}, "--roster", sheet)
    assert term.column("moodle.csv", "Grade") == ["10", "3.00"]
    term.run(None, "--roster", sheet, "--overwrite")
    assert term.column("moodle.csv", "Grade") == ["10", "14"]
    assert term.column("moodle.csv", "Feedback comments") == [
        "<p>Warplab: 5/7 marks. lab 90: POINT 2: wrong result.</p>",
        "See me<p>Warplab: 7/7 marks.</p>",
    ]


def test_moodle_in_german_as_a_spreadsheet_saves_it(term):
    text = "Kurs\r\nID;Name;Bewertung;Bestwertung\r\n\r\nTeilnehmer/in31;Zoë;;70,00\r\n;;;\r\n"
    files, options = {"Zoë_31_assignsubmission_file/toy.c": 6}, ["--lab", 90, "--roster"]
    with pytest.raises(CourseError, match="save it as CSV UTF-8"):
        term.run(files, *options, term.file("r.csv", text, "cp1252"))
    with pytest.raises(CourseError, match=r"give --column with one of: ID, Name, Bewertung"):
        term.run(files, *options, term.file("r.csv", text, "utf-8-sig"))
    term.run(files, *options, term.folder / "r.csv", "--column", "Bewertung")
    assert term.column("moodle.csv", "Bewertung") == ["60"]


@pytest.mark.parametrize(
    ("name", "grade"), [("Participant", "6"), ("zo Zoë ONeil", "6"), ("Team Red", "")]
)
def test_a_moodle_id_counts_only_with_a_name_that_fits(term, name, grade):
    files = {f"{name}_31_assignsubmission_file/toy.c": 3}
    term.run(files, "--lab", 90, "--roster", term.file("r.csv", MOODLE))
    assert term.column("moodle.csv", "Grade")[0] == grade


def test_blind_marking(term):
    sheet = "Identifier,Status,Grade,Maximum grade\nParticipant 5,,,7\nParticipant 6,,,7\n"
    files = {"Participant_6_assignsubmission_file/toy.c": 6}
    term.run(files, "--lab", 90, "--roster", term.file("r.csv", sheet))
    assert term.column("moodle.csv", "Grade") == ["", "6"]


def test_a_moodle_groups_mark_goes_to_its_members(term):
    term.file("out/adjustments.csv", "student,marks,reason\nStudent Three,-7,Absent\n")
    files = {"Team Red_31_assignsubmission_file/toy.c": 7}
    term.run(files, "--lab", 90, "--roster", ROSTERS / "moodle_groups_worksheet.csv")
    assert term.column("moodle.csv", "Grade") == ["", "100", "0"]
    ((name, page),) = unzipped(term.out / "moodle-feedback.zip").items()
    assert name == "Team Red_31_assignsubmission_file_/feedback.html"
    assert b"Team Red:\n7/7" in page and b"Absent" not in page


@pytest.mark.parametrize("sender", ["teamred_4711_5_", "doejane_4711_5_", "Team Red/", "jdoe/"])
def test_a_groups_work_counts_for_all_who_are_listed(term, sender):
    term.file("out/people.csv", "student,group\nJane Doe,Team Red\nwl2,team red\nwl1,Blue\n")
    assert on_canvas(term, {f"{sender}toy.c": 6}, "--lab", 90) == {"4711": "60", "2": "60"}


def test_own_work_and_individual_labs_are_not_shared(term):
    term.settings('group_labs = ["90"]')
    term.file("out/people.csv", "student,group\nada,A\nbo,A\ncy,A\n")
    files = {"ada/toy.c": 7, "ada/twin.c": 7, "bo/toy.c": 3}
    assert term.run(files, status=1) == {"ada": "14", "bo": "3", "cy": ""}
    assert "ada and bo of their group differ" in term.said


def test_a_lab_that_seems_done_alone_is_not_shared_unasked(term):
    starter = (term.root / "starter/90_toy/toy.c").read_bytes()
    term.file("out/people.csv", "student,group\nada,A\nbo,A\n")
    files = {"ada/toy.c": 7, "bo/toy.c": starter}
    assert term.run(files, "--lab", 90, status=1) == {"ada": "7", "bo": ""}
    for labs, total in [("[]", "0"), ("[90]", "7")]:
        term.settings(f"group_labs = {labs}")
        assert term.run(None)["bo"] == total


def test_a_canvas_group_that_is_not_listed_is_pointed_out(term):
    on_canvas(term, {"teamred_4711_5_toy.c": 6}, "--lab", 90)
    assert "list their members in people.csv: teamred" in term.said


def test_canvas_with_split_names(term):
    term.run({"mac/toy.c": 7}, "--lab", 90, "--roster", ROSTERS / "canvas_split_names.csv")
    assert (term.out / "canvas.csv").read_text().endswith('"One, Student",11,s1,mac,A,20\n')


@pytest.mark.parametrize(
    "text",
    [
        "name,id,email\nStudent One,007,one@example.org\nStudent Two,8,two@example.org\n",
        "ID;Surname;First name;E-mail\ns7;One;Student;one@x.org\ns8;Two;Student;two@x.org\n",
        "identifier,github_username,name\n7,one,\n8,octo,Student Two\n",
    ],
)
def test_a_plain_roster(term, text):
    files = {"One/toy.c": 7, "student_two/toy.c": 3}
    term.run(files, "--lab", 90, "--roster", term.file("list.csv", text))
    assert term.column("filled-roster.csv", "Warplab") == ["7", "3"]


def test_canvas_gets_feedback_that_opens_under_the_uploads_name(term):
    files = {
        "ada_1_5_toy.c": 3,
        "bo_LATE_2_6_lab.zip": zip_of({"toy.c": b"7"}),
        "cy_3_7_a.rar": b"",
    }
    term.run(files, "--lab", 90, status=1)
    returned = unzipped(term.out / "canvas-feedback.zip")
    assert list(returned) == list(files)[:2]
    assert returned["ada_1_5_toy.c"].startswith(b"ada: 3/7 marks\n")
    assert b"<h1>bo:" in unzipped(io.BytesIO(returned["bo_LATE_2_6_lab.zip"]))["feedback.html"]


@SEEDED
@given(st.sampled_from([CANVAS, MOODLE]), st.integers(0, 300), st.integers(0, 40), st.text())
def test_a_damaged_roster_is_read_or_refused(text, at, cut, insert):
    try:
        roster = parse_roster(Path("roster.csv"), text[:at] + insert + text[at + cut :])
    except CourseError as error:
        assert "roster.csv" in str(error)
    else:
        assert {len(person.row) for person in roster.people} == {len(roster.header)}


@SEEDED
@given(st.text('=+-@ \t\r\n,;"a1'))
def test_a_cell_is_never_a_formula_and_loses_nothing(text):
    ((cell, after),) = csv.reader(io.StringIO(csv_text([[text, 1]]), newline=""))
    assert cell in (text, f"'{text}") and after == "1"
    assert not cell.strip().startswith(("=", "+", "@", "-a"))
