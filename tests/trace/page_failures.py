"""The timeline page of a job that failed opens on the failure."""

from viewer import TROUBLE, Viewer, build, check_has, place


def open_failure(way, status, options="-n 4"):
    page.show(f"{options} ./mishaps {way}", status)
    assert page.shows_selection() and page.is_in_window("#trouble"), way
    report = page.evaluate("timeline.run.report")
    assert page.text("#report").strip() == report.strip() and page.text("#headline") in report
    assert page.evaluate("byId('report').scrollHeight <= byId('report').clientHeight")
    return page.text("#selection")


def check_marked(fate):
    (badge,) = page.evaluate("timeline.drawn.badges.filter(badge => badge.lane.fate)"
                             ".map(({lane, text, box}) => ({name: lane.name, text, box}))")
    assert badge["name"] == "rank 2" and fate in badge["text"], badge
    x, y = badge["box"][0] + 3, badge["box"][1] + 3
    assert page.colour_at(x + 10, y - 2) == TROUBLE
    page.click_on("#timeline")
    page.press("Escape")
    page.click(*page.on_screen(x, y))
    assert page.selected() == "The end of rank 2"


build("mishaps")
with Viewer() as page:
    details = open_failure("deadlock", 120)
    assert page.selected() in ("MPI_Recv on rank 0", "MPI_Recv on rank 2"), "those in the cycle"
    check_has(details, "it never returned")

    for way, status, call in (("error", 121, "MPI_Send"), ("truncation", 121, "MPI_Recv"),
                              ("MPI_Abort", 3, "MPI_Abort")):
        check_has(open_failure(way, status), f"{call} on rank 2", place("mishaps", way))
        assert "outside MPI" not in page.text("#selection")
        check_marked("abort" if way == "MPI_Abort" else "error")

    last_call = f"Its last call was MPI_Barrier at {place('mishaps', 'went well')}"
    for way, status, fate in (("segfault", 139, "crash"), ("abort", 134, "crash"),
                              ("exit", 1, "early exit"), ("kill", 137, "killed by SIGKILL")):
        check_has(open_failure(way, status), "The end of rank 2", fate, "outside MPI", last_call)
        check_marked(fate)
        page.press("ArrowLeft")
        assert page.selected() == "MPI_Barrier on rank 2"

    check_has(open_failure("hang", 124, "-n 4 --timeout 3"), "rank 2 was outside MPI", last_call)

    # Among many ranks, the lanes are enlarged so that the one that matters can be read.
    open_failure("kill", 137, "-n 100")
    assert page.evaluate("timeline.view.barHeight") >= 13
    check_marked("SIGKILL")
