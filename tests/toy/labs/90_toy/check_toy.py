from grader.checks import Case, expect_close, expect_equal, point


@point(3)
def twice(case: Case) -> None:
    expect_equal(case, "y", "it is not doubled", given="x")


@point(1)
def half(case: Case) -> None:
    expect_close(case, "y", 1e-15, "it is not halved", given="x")


@point(2)
def quarter(case: Case) -> None:
    expect_equal(case, "y", "it is not quartered", given="x")
