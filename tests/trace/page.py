"""--trace FILE.html, in a browser: what it draws and says, and how it answers the mouse."""

import subprocess

from browser import Browser
from scenes import place, run

COMPUTING, WAITING = [221, 226, 231], [230, 159, 0]


def show(options, scene, status=0):
    run(f"--trace run.html {options}", scene, status)
    browser.open("run.html")


def find(name, lane, which=0):
    """The middle of a call, on the canvas."""
    return browser.evaluate(f"""{{
        const {{run: {{calls, spots}}, view}} = timeline;
        const call = [...calls.spot.keys()].filter(each => calls.lane[each] === {lane})
            .filter(each => spots[calls.spot[each]].name === "{name}")[{which}];
        timeline.reveal(call);
        timeline.select(-1);
        return [view.x((calls.start[call] + calls.end[call]) / 2), view.barMiddle({lane})];
    }}""")


def on_screen(x, y):
    box = browser.evaluate("timeline.canvas.getBoundingClientRect().toJSON()")
    return box["x"] + x, box["y"] + y


def inspect(name, lane, which=0):
    browser.click(*on_screen(*find(name, lane, which)))
    return browser.text("#selection")


def colour_at(x, y):
    return browser.evaluate(
        f"[...timeline.canvas.getContext('2d').getImageData({x}, {y}, 1, 1).data.slice(0, 3)]")


def check_has(text, *parts):
    for part in parts:
        assert part in text, (part, text)


def view():
    return browser.evaluate("[timeline.view.from, timeline.view.to]")


def matrix_at(row, column, side):
    box = browser.evaluate("{ const box = byId('matrix'); box.scrollIntoView(); "
                           "return box.getBoundingClientRect().toJSON(); }")
    browser.mouse("Moved", box["right"] - 300 * (1 - (column + 0.5) / side),
                  box["bottom"] - 300 * (1 - (row + 0.5) / side))
    return browser.text("#matrix-note")


with Browser() as browser:
    show("-n 2", "sender")
    check_has(browser.text("#losses"), "A late sender. Rank 1 waited", place("receive"),
              f"(rank 0) reached MPI_Send at {place('late send')}")
    check_has(browser.text("#sites"), f"MPI_Send\t{place('late send')}\t1\t16 B")
    x, y = find("MPI_Recv", 1)
    assert colour_at(x, y + 10) == WAITING and colour_at(x, y - 30) == COMPUTING
    check_has(inspect("MPI_Recv", 1), "MPI_Recv on rank 1", place("receive"), "tag\t42",
              "MPI_STATUS_IGNORE); /* receive */", "16 B from rank 0", "for rank 0 to send")
    start, end = view()
    x, y = on_screen(500, 50)
    browser.mouse("Wheel", x, y, deltaX=0, deltaY=-600)
    while view() == [start, end]:
        pass
    zoomed = view()
    assert start < zoomed[0] < zoomed[1] < end
    browser.drag(x, y, x - 100)
    assert view()[0] > zoomed[0] and round(view()[1] - view()[0]) == round(zoomed[1] - zoomed[0])
    assert matrix_at(0, 1, 2) == "From rank 0 to rank 1: 16 B"
    assert matrix_at(1, 0, 2) == "From rank 1 to rank 0: 0 B"

    show("-n 2", "messages")
    check_has(inspect("MPI_Startall", 0), "8 B to rank 1, tag 9, taken by MPI_Startall")
    show("-n 2", "receiver")
    check_has(browser.text("#losses"), "A late receiver. Rank 0 waited", "(rank 1)")
    show("-n 4", "imbalance")
    check_has(browser.text("#losses"), "Imbalance before a collective", place("sum"), "rank 2)")
    inspect("MPI_Allreduce", 0)
    assert browser.evaluate("new Set(timeline.selection.calls).size") == 4
    show("-n 5 --network 50ms,1GB/s", "loop")
    check_has(browser.text("#losses"), "A loop of sends", "(rank 0)")
    show("-n 5", "chain")
    check_has(browser.text("#losses"), "A serialised chain")

    show("-n 3", "windows")
    check_has(browser.text("#losses"), "A contended lock")
    check_has(inspect("MPI_Put", 2), "40 B to rank 0")
    assert matrix_at(2, 1, 3) == "From rank 2 to rank 1: 12 B", "a get's data goes to its caller"

    show("-n 2", "deadlock", status=120)
    check_has(browser.text("#report"), "deadlock")
    check_has(browser.text("#selection"), "MPI_Recv on rank 0", "it never returned")
    check_has(inspect("MPI_Send", 0), "never received")
    show("-n 2", "crash", status=134)
    assert browser.evaluate("timeline.run.lanes.map(lane => lane.fate)") == [None, "crash"]

    show("-n 1", "names 0 <h1>")
    check_has(inspect("MPI_Barrier", 0, 1), '</script><b id="bold">', "</script><img src=x")
    assert browser.evaluate("[document.title, document.querySelectorAll('#bold, img, h1').length]"
                            ) == ["./scenes names 0 <h1>", 1]

    show("-n 64 -x CHALK_TRACE_MEMORY=4M", "halo 2000")
    check_has(browser.text("#cut"), "cut off")
    check_has(browser.text("#hint"), "Zoom in to see single calls and arrows")
    check_has(browser.text("#sites"), "128,000")

    for program in "true", "./missing":
        subprocess.run(["mpiexec", "--trace", "run.html", program], stderr=subprocess.DEVNULL)
        browser.open("run.html")
        check_has(browser.text("#summary"), "0 MPI calls")
