"""--trace FILE.html, in a browser: what it draws and says, and how it answers the mouse."""

import os
import re
import shutil
import subprocess

from browser import CONTROL
from viewer import COMPUTING, FOLDER, WAITING, Viewer, build, check_has, place


def matrix_at(row, column, side):
    page.evaluate("byId('matrix').scrollIntoView()")
    box = page.box("#matrix")
    page.mouse("Moved", box["right"] - 300 * (1 - (column + 0.5) / side),
               box["bottom"] - 300 * (1 - (row + 0.5) / side))
    return page.text("#matrix-note")


def times_of(name):
    """When the calls of a function began."""
    return page.evaluate(f"""{{
        const {{calls, spots}} = timeline.run;
        return [...calls.start].filter((start, call) => spots[calls.spot[call]].name === "{name}");
    }}""")


build("scenes", "crowds")
with Viewer() as page:
    page.show("-n 2 --simulate ./scenes sender")
    check_has(page.text("#sites"), f"MPI_Send\t{place('scenes', 'late send')}\t1\t16 B")
    x, y = page.find("MPI_Recv", 1)
    assert page.colour_at(x, y + 10) == WAITING and page.colour_at(x, y - 30) == COMPUTING
    check_has(page.inspect("MPI_Recv", 1), "MPI_Recv on rank 1", place("scenes", "receive"),
              "tag\t42", "MPI_STATUS_IGNORE); /* receive */", "16 B from rank 0")
    start, end = page.view()
    x, y = page.on_screen(500, 50)
    page.mouse("Wheel", x, y, deltaX=0, deltaY=-400, modifiers=CONTROL)
    page.wait_until(f"timeline.view.from > {start}")
    zoomed = page.view()
    assert start < zoomed[0] < zoomed[1] < end
    page.drag(x, y, x - 100)
    dragged = page.view()
    assert dragged[0] > zoomed[0] and abs(dragged[1] - dragged[0] - zoomed[1] + zoomed[0]) < 1
    assert matrix_at(0, 1, 2) == "From rank 0 to rank 1: 16 B"
    assert matrix_at(1, 0, 2) == "From rank 1 to rank 0: 0 B"

    page.show("-n 2 --simulate ./scenes messages")
    check_has(page.inspect("MPI_Startall", 0), "8 B to rank 1, tag 9, taken by MPI_Startall")
    began = re.search(r"began at\t(\d+\.\d{6}) ms", page.text("#selection"))
    assert round(float(began[1]) * 1e6) == times_of("MPI_Startall")[0], "to the nanosecond"

    page.show("-n 3 ./scenes windows")
    check_has(page.inspect("MPI_Put", 2), "40 B to rank 0")
    assert matrix_at(2, 1, 3) == "From rank 2 to rank 1: 12 B", "a get's data goes to its caller"

    page.show("-n 2 ./scenes deadlock", status=120)
    check_has(page.inspect("MPI_Send", 0), "never received")

    page.show("-n 1 ./scenes names 0 <h1>")
    check_has(page.inspect("MPI_Barrier", 0, 1), '</script><b id="bold">', "</script><img src=x")
    assert page.evaluate("[document.title, document.querySelectorAll('#bold, img, h1').length]"
                         ) == ["./scenes names 0 <h1>", 1]

    shutil.copy(FOLDER / "crowds.c", "gone.c")
    subprocess.run(["mpicc", "gone.c", "-o", "gone"], check=True)
    os.remove("gone.c")
    page.show("-n 2 --simulate ./gone line")
    note = page.evaluate("timeline.run.spots.find(spot => spot.name === 'MPI_Bcast').sourceNote")
    assert note and note in page.inspect("MPI_Bcast", 1)

    # The page opens on the messages, and not on the long sleeps around them.
    page.show("-n 4 --network 50us,1GB/s ./crowds burst")
    (start, end), times = page.view(), times_of("MPI_Sendrecv")
    assert start <= min(times) and max(times) <= end and max(times) - min(times) > (end - start) / 2
    check_has(page.text("#hint"), "This is a part of the run")
    page.click_on("#zoom-all")
    assert page.view()[0] == 0 and page.view()[1] > 6e8 and "part" not in page.text("#hint")

    page.show("-n 64 -x CHALK_TRACE_MEMORY=4M ./scenes halo 2000")
    check_has(page.text("#cut"), "cut off")
    check_has(page.text("#sites"), "128,000")
    page.show("-n 16 --network 50us,1GB/s ./scenes halo 2000")
    check_has(page.text("#hint"), "Zoom in to see single calls and arrows")

    # No zoom would thin out these arrows, so the hint must offer something else.
    page.show("-n 64 --simulate ./crowds tangle")
    page.click_on("#zoom-all")
    for _ in range(2):
        assert not re.search("Zoom.*arrows", page.text("#hint"))
        check_has(page.text("#hint"), "select a call to see its own")
        page.evaluate("timeline.zoom(1e-9)")
    check_has(page.inspect("MPI_Isend", 5, 7), "4 B to rank 7")

    for program in "true", "./missing":
        subprocess.run(["mpiexec", "--trace", "run.html", program], stderr=subprocess.DEVNULL)
        page.open("run.html")
        check_has(page.text("#summary"), "0 MPI calls")
        page.click_on("#timeline")
        page.press("ArrowRight", "ArrowDown", "ArrowLeft", "End", "Enter", "w", "f", "b", "c", ">")
