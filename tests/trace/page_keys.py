"""The timeline page by keyboard alone."""

from viewer import Viewer, build, check_has, place

FOCUS = """{
    const {id, tagName} = document.activeElement, around = document.activeElement.closest("[id]");
    return id || (around ? `${around.id} ${tagName}` : "outside");
}"""


def tab_to(stop):
    for _ in range(40):
        if page.evaluate(FOCUS) == stop:
            return
        page.press("Tab")
    raise AssertionError(f"Tab never reached {stop}")


def walk(key, other_end):
    """The stops from here until the focus leaves the page. Each must show that it has the focus."""
    stops = []
    while len(stops) < 40:
        page.press(key)
        # A browser without a toolbar may go round to the other end of the page at once.
        if page.evaluate(FOCUS) in ("outside", other_end) and stops:
            return stops
        stops.append(page.evaluate(FOCUS))
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") != "none"
    raise AssertionError(f"{key} is trapped: {stops}")


def selection(field):
    return page.evaluate(f"timeline.selection.{field}")


def span():
    start, end = page.view()
    return round(end - start)


build("scenes")
with Viewer() as page:
    page.show("-n 3 --simulate ./scenes windows")
    stops = walk("Tab", "zoom-in")
    assert [stop for stop in stops if not stop.startswith("losses")] == [
        "zoom-in", "zoom-out", "zoom-all", "show-arrows", "show-path", "timeline", "sites TR",
        "flow", "matrix"], stops
    page.open("run.html")
    tab_to("matrix")
    back = walk("Shift+Tab", "matrix")
    assert back == stops[-2::-1], back

    page.open("run.html")
    tab_to("sites TR")
    page.press("End", "Home", "ArrowDown", "ArrowDown", "ArrowUp")
    name = page.text("#sites tbody tr:nth-child(2) td")
    page.press("Enter")
    assert page.selected().startswith(f"{name} on") and page.shows_selection()
    assert page.evaluate(FOCUS) == "timeline", "the keys go on from the call"

    tab_to("matrix")
    page.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight")
    assert page.text("#matrix-note") == "From rank 2 to rank 1: 12 B"
    assert page.box("#matrix-cursor")["width"] > 90

    # Epochs are read from the calls that open them and that are in them.
    page.open("run.html")
    tab_to("timeline")
    page.press("ArrowRight", "End")
    for _ in range(30):
        if not page.selected().startswith("MPI_Win_lock"):
            page.press("ArrowLeft")
    check_has(page.text("#selection"), "opens\texclusive lock")
    page.press("ArrowRight")
    check_has(page.text("#selection"), "MPI_Fetch_and_op", "within\texclusive lock")

    page.show("-n 64 --network 50us,1GB/s ./scenes halo 100")
    tab_to("timeline")
    whole = span()
    page.press("+", "+", "+", "-")
    assert abs(span() - whole / 4) < 2
    before = page.view()
    page.press("Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowLeft")
    start, end = page.view()
    assert start > before[0] and abs(span() - whole / 4) < 2
    page.press("n")
    assert page.view() == [start, end] and page.shows_selection(), "it selects a call in view"
    call = selection("call")
    page.press("ArrowRight", "n", "p")
    assert selection("call") == call + 1
    page.press("ArrowLeft", "ArrowDown", "ArrowDown", "PageDown", "ArrowUp")
    assert page.selected().endswith("on rank 11") and page.shows_selection()
    height = page.evaluate("timeline.view.laneHeight")
    page.press(">", ">")
    assert page.evaluate("timeline.view.laneHeight") == 4 * height and page.shows_selection()
    page.press(*["PageDown"] * 6)
    assert page.selected().endswith("on rank 63") and page.shows_selection()
    top = page.evaluate("timeline.view.top")
    page.press("Shift+ArrowUp")
    assert page.evaluate("timeline.view.top") < top
    page.press("<", "<", "Home")
    assert page.selected() == "MPI_Init_thread on rank 63" and page.shows_selection()
    page.press("End", "ArrowRight", "ArrowLeft", "Enter")
    assert page.selected() == "MPI_Recv on rank 63" and span() < whole / 20
    page.press("f")
    assert page.selected() == "MPI_Send on rank 62" and page.shows_selection()
    page.press("b")
    assert page.selected() == "MPI_Recv on rank 63"
    assert page.evaluate("timeline.drawn.arrows.length")
    page.press("a")
    assert not page.evaluate("timeline.drawn.arrows.length")
    page.press("Escape", "0")
    assert page.selected() == "Selected call" and page.view()[0] == 0 and span() >= whole

    # A link in the details replaces itself, and must hand the focus on.
    page.show("-n 2 --simulate ./scenes sender")
    tab_to("timeline")
    page.press("ArrowDown", "ArrowDown", "End", "ArrowLeft")
    assert page.selected() == "MPI_Recv on rank 1"
    page.press("Tab", "Enter")
    check_has(page.text("#selection"), "MPI_Send on rank 0", place("scenes", "late send"))
    assert page.evaluate(FOCUS) == "timeline"
