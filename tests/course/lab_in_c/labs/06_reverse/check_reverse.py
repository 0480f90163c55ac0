from grader.checks import Case, expect, expect_equal, point


@point(1)
def reverse(case: Case) -> None:
    expect_equal(case, "values", likely="thread t must take slot TILE - 1 - t")
    used = case.activity.total("shared_requests") > 0
    expect(used, "use of shared memory", "none", likely="there is no __shared__ array")
