"""Which work counts, what lateness costs, and the files that an instructor edits."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from harness import succeed
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_course import write_repository, zip_of

from grader.cohort.tables import read_table
from grader.course.labs import CourseError

DEADLINES = 'timezone = "Europe/Berlin"\n[due]\n90 = 2025-10-05\n91 = 2025-10-25 12:00:00\n'
PENALTY = DEADLINES + "[late]\npercent_per_day = 10\n"
DUE = datetime(2025, 10, 5, 21, 59, tzinfo=UTC)
HOUR = timedelta(hours=1)


def test_neither_a_starter_nor_an_old_download_displaces_work(term):
    starter = (term.root / "starter/90_toy/toy.c").read_bytes()
    term.run({"ada/toy.c": 3, "bo/toy.c": 1})
    assert term.run({"ada/toy.c": starter, "ada/twin.c": 7, "bo/toy.c": 5})["ada"] == "10"
    assert term.run(term.folder / "download 1")["bo"] == "5" and "--student" in term.said
    assert term.run(term.folder / "download 1", "--student", "bo") == {"ada": "10", "bo": "1"}


def test_an_unreadable_upload_holds_only_the_lab_that_is_awaited(term):
    term.run({"ada/toy.c": 3})
    assert term.run({"ada/lab.rar": b""}, status=1) == {"ada": ""}
    assert term.column("gradebook.csv", "90_toy") == ["3"]
    assert term.run({"ada/twin.c": 1}) == {"ada": "4"}


def test_a_doubt_does_not_hold_full_marks(term):
    files = {
        f"{who}/{n}/toy.c": b"%d%d" % (m, n) for who, m in [("a", 7), ("b", 3)] for n in (1, 2)
    }
    assert term.run(files | {"c/toy.c": 1}, "--lab", 90, status=1) == {"a": "7", "b": "", "c": "1"}


def test_the_wrong_lab_is_refused(term):
    with pytest.raises(CourseError, match="is --lab 91 meant"):
        term.run({"ada/twin.c": 7}, "--lab", 90)


@pytest.mark.parametrize(
    ("more", "date", "total"),
    [
        ("", "2025-10-05 23:59:40", "7"),
        ("", "2025-10-05T22:00Z", "6.3"),
        ("", "Dienstag, 7. Oktober 2025, 00:01", "5.6"),
        ("", "30 Nov 2025", "0"),
        ("max_percent = 25", "30 Nov 2025", "5.25"),
        ("free_days = 2", "8 Oct 2025", "6.3"),
    ],
)
def test_what_lateness_costs(term, more, date, total):
    term.settings(PENALTY + more)
    assert term.run({"ada/toy.c": 7}, "--lab", 90, "--handed-in", date) == {"ada": total}


@pytest.mark.parametrize("text", ["", DEADLINES])
def test_with_no_penalty_lateness_costs_nothing(term, text):
    term.settings(text)
    assert term.run({"a_LATE_1_5_toy.c": 7, "b/toy.c": 7}, "--lab", 90) == {"a": "7", "b": "7"}
    assert ("on time for want of a date" in term.said) == bool(text)


def test_free_days_last_a_term_and_late_work_never_lowers_a_mark(term):
    term.settings(PENALTY + "free_days = 2")
    term.run({"ada/toy.c": 7, "bo/toy.c": 6}, "--handed-in", "1 Oct 2025")
    term.run({"ada/toy.c": 5, "bo/toy.c": 7}, "--handed-in", "6 Oct 2025")
    # The night to the 26th has 25 hours.
    totals = term.run({"ada/twin.c": 7, "bo/twin.c": 7}, "--handed-in", "27 Oct 2025 11:30")
    assert totals == {"ada": "14", "bo": "13.3"}
    assert "2 days late (27 Oct 2025 11:30), 1 free day used, costs 0.7" in term.note("bo")


def test_canvas_does_not_say_how_late(term):
    term.settings(PENALTY)
    files = {"ada_LATE_1_5_toy.c": 7, "bo_2_6_toy.c": 7, "cy_LATE_3_7_toy.c": 7}
    assert term.run(files, "--lab", 90, status=1) == {"ada": "", "bo": "7", "cy": ""}
    assert term.run(None, "--student", "ada", "--handed-in", "7 Oct 2025", status=1)["ada"] == "5.6"
    for setting in ("assumed_days = 1", "max_percent = 10"):
        term.settings(PENALTY + setting)
        assert term.run(None)["cy"] == "6.3"


def test_late_work_that_cannot_win_needs_no_date(term):
    term.settings(PENALTY)
    term.run({"ada_1_5_toy.c": 5}, "--lab", 90)
    assert term.run({"ada_LATE_1_6_toy.c": 3}) == {"ada": "5"}


def test_a_date_that_could_be_for_either_of_two_labs_is_refused(term):
    term.settings(PENALTY)
    term.run({"ada/toy.c": 7, "ada/twin.c": 7})
    dates = term.file("dates.csv", "name,submitted\nada,26 Oct 2025 9:00\n")
    for options in (["--student", "ada", "--handed-in", "26 Oct 2025"], ["--roster", dates]):
        with pytest.raises(CourseError, match="could be for 90_toy or 91_twin"):
            term.run(None, *options)
    assert term.run(None, "--roster", dates, "--lab", 91) == {"ada": "13.3"}


def test_moodles_dates_and_extensions(term):
    term.settings(PENALTY)
    date = '"Tuesday, 7 October 2025, 1:00 PM"'
    sheet = f"""Identifier,Full name,Status,Grade,Maximum,Changed (submission),Changed (grade)
        Participant 1,Ada,Submitted,,7,{date},-
        Participant 2,Bo,"Extension granted until: Tuesday, 7 October 2025, 2:00 PM",,7,{date},-"""
    files = {f"{who}_assignsubmission_file/toy.c": 7 for who in ("Ada_1", "Bo_2")}
    assert term.run(files, "--lab", 90) == {"Ada": "7", "Bo": "7"}
    assert term.run(None, "--roster", term.file("sheet.csv", sheet)) == {"Ada": "5.6", "Bo": "7"}
    assert term.run(None) == {"Ada": "5.6", "Bo": "7"}


@pytest.fixture
def commits(term):
    history = [(-99, {"toy.c": b"1"}), (-1, {"toy.c": b"3"}), (0, {"notes": b""})]
    history += [(1, {"toy.c": b"5"}), (30, {"toy.c": b"7"})]
    return write_repository(term.folder / "in/ada", [(DUE + n * HOUR, f) for n, f in history])


def test_the_last_commit_before_the_deadline_counts(term, commits):
    term.settings(DEADLINES)
    with open(term.folder / "in/ada/.git/config", "a") as config:
        config.write("[damaged")
    paths = filter(lambda path: path.is_file(), (term.folder / "in").rglob("*"))
    packed = zip_of(
        {str(path.relative_to(term.folder / "in")): path.read_bytes() for path in paths}
    )
    (term.folder / "clones.zip").write_bytes(packed)
    assert term.run(term.folder / "clones.zip", "--lab", 90) == {"ada": "3"}
    report = json.loads((term.out / "feedback/ada.json").read_text())
    assert report["labs"][0]["commit"] == commits[2] and commits[2][:10] in term.note("ada")
    term.file("out/adjustments.csv", "student,due\nada,6 Oct 2025\n")
    assert term.run(None) == {"ada": "5"}
    term.settings(PENALTY)
    assert term.run(None) == {"ada": "6.3"}


def test_history_that_was_not_read_holds_the_mark(term, commits):
    assert term.run(term.folder / "in", "--lab", 90) == {"ada": "7"}
    term.settings(DEADLINES)
    assert term.run(None, status=1) == {"ada": ""}
    succeed(
        "git", "clone", "-q", "--depth=1", f"file://{term.folder}/in/ada", term.folder / "in/bo"
    )
    shutil.copytree(term.folder / "in/ada", term.folder / "in/cy")
    shutil.rmtree(term.folder / "in/cy/.git/objects")
    term.file("in/cy/toy.c", "6")
    write_repository(term.folder / "in/di", [(DUE, {"notes": b""})])
    term.file("in/di/toy.c", "6")
    assert term.run(term.folder / "in", status=1) == {"ada": "3", "bo": "", "cy": "", "di": ""}
    assert all(cause in term.said for cause in ("were not read", "no commits", "in no commit"))


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("student,lab,marks\nZoë,90,6", "6"),
        (
            "\ufeffStudent;Lab;Marks;Reason;\r\nzoe ;90;+1,5;a, b, c, d, e, f, g, h;\r\n;;;;\r\n",
            "3.8",
        ),
        ("sep=,\nAppeals,,\nmarks,lab,student\n'+2,Lab 90,Zoë\n\u22120.5,90_toy,ZOË", "3.8"),
        ("student,marks,notes\nZoë,6,mine", "6"),
        ("student\tmarks\nZoë\t-7", "0"),
        ("student,marks\nZoë,5\nZoë,plus 1", "6"),
        *((f"student,due\nZoë,{d}", "3") for d in ("07-Oct-25", "10/13/2025 9:00", "7.10.2025")),
        ("student,lab,marks,due,reason\r\n", "2.3"),
    ],
)
def test_adjustments_as_people_and_excel_write_them(term, text, total):
    term.settings(PENALTY)
    term.file("out/adjustments.csv", text)
    assert term.run({"Zoë/toy.c": 3}, "--lab", 90, "--handed-in", "6 Oct 2025") == {"Zoë": total}


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("adjustments.csv", "student,lab,marks\n\nadda,90,1", "row 3: nobody .* is it 'ada'"),
        ("adjustments.csv", "student,lab,mark\nada,90,1", "unknown column 'mark'"),
        ("adjustments.csv", "student,lab,marks\nada,90,1,5", "column with no title"),
        ("adjustments.csv", "student,marks\nada,1", "names no lab"),
        ("adjustments.csv", "student,lab,marks\nada,90,70", "more than the 7 marks"),
        ("adjustments.csv", "student,lab,marks\nada,90,#NAME?", "not '#NAME"),
        ("adjustments.csv", "student,lab,due\nada,90,10/7/2025", "10 Jul 2025 or 7 Oct 2025"),
        ("adjustments.csv", "student,lab,due\nada,90,45937", "not a date"),
        ("adjustments.csv", "student\nZoë", "save it as CSV UTF-8"),
        ("adjustments.xlsx", "PK", "save it as adjustments.csv"),
        ("people.csv", "name,also\nada,a", "a column called student"),
        ("people.csv", "student,also\nada,x\nbo,x", "also listed for 'ada'"),
    ],
)
def test_a_file_in_doubt_is_refused_and_changes_nothing(term, name, text, says):
    term.run({"ada/toy.c": 3})
    term.file(f"out/{name}", text, "cp1252")
    before = {path: path.read_bytes() for path in term.out.rglob("*") if path.is_file()}
    with pytest.raises(CourseError, match=says):
        term.run({"ada/toy.c": 7})
    assert before == {path: path.read_bytes() for path in term.out.rglob("*") if path.is_file()}


def test_a_plus_that_excel_drops_is_noticed(term):
    term.run({"ada/toy.c": 5, "bo/toy.c": 5}, "--lab", 90)
    term.file("out/adjustments.csv", "student,marks\nada,+2\nbo,2")
    assert term.run(None) == {"ada": "7", "bo": "2"} and "write plus 2" in term.said
    term.file("out/adjustments.csv", "student,marks\nada,2")
    with pytest.raises(CourseError, match=r"\+2 has become 2"):
        term.run(None)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("dew = 1", "unknown key 'dew'"),
        ('[due]\n90 = "Friday"', "without quotes"),
        ("[due]\n07 = 2025-10-05", "no lab '07'"),
        ("[late]\nfree_days = 1.5", "a whole number"),
        ("[late]\npenalty = 1", "there are percent_per_day"),
        ('timezone = "Mars"', "not a time zone"),
        ("[due", "course.toml"),
    ],
)
def test_bad_settings(term, text, says):
    term.settings(text)
    with pytest.raises(CourseError, match=says):
        term.run({"ada/toy.c": 7})


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text(",;\t\"\r\n\0a'="))
def test_a_damaged_table_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_text(f"student,lab\n{text}")
    try:
        assert all(
            list(row) == ["student", "lab"] for _, row in read_table(path, ["student", "lab"])
        )
    except CourseError as error:
        assert "table.csv" in str(error)
