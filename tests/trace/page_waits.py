"""The timeline page shows mpiexec's analysis: losses, whom a call waited for, the critical path."""

import json
from pathlib import Path

from viewer import PATH, Viewer, build, check_has, place


def reopen_with(**findings):
    start = '<script id="run" type="application/json">'
    head, data = Path("run.html").read_text().split(start)
    run = {**json.loads(data.rsplit("</script>", 1)[0]), **findings}
    Path("run.html").write_text(f"{head}{start}{json.dumps(run)}</script>")
    page.open("run.html")


build("scenes")
with Viewer() as page:
    page.show("-n 2 --simulate ./scenes sender")
    loss = page.evaluate("timeline.run.losses[0]")
    assert page.text("#losses b") == "A late sender."
    check_has(page.text("#losses"), f"{loss['text']} {loss['advice']}".replace("\xa0", " "))
    page.click_on("#losses button", "Show the longest wait")
    assert page.selected() == "MPI_Recv on rank 1" and page.shows_selection()
    check_has(page.text("#selection .wait"),
              f"waited for rank 0 to send: MPI_Send at {place('scenes', 'late send')}")
    page.click_on("#selection .wait button")
    assert page.selected() == "MPI_Send on rank 0" and page.shows_selection()
    page.click_on("#losses button", "Show the cause")
    assert page.selected() == "A late sender: the cause on rank 0" and page.shows_selection()
    check_has(page.text("#selection"), "usleep(NAP_US);")
    start, end = page.view()
    assert start <= loss["cause"]["from"] < loss["cause"]["to"] <= end

    # The path runs through the sender's sleep, and not through the wait for it.
    x, y = page.find("MPI_Recv", 1)
    sender = page.evaluate("timeline.view.barMiddle(0)")
    check_has(page.text("#tools"), "critical path")
    assert page.colour_at(x, sender) != PATH
    page.click_on("#show-path")
    assert page.colour_at(x, sender) == PATH and page.colour_at(x, y) != PATH
    page.press("c")
    assert page.colour_at(x, sender) != PATH

    plain = {"kind": 0, "text": "<i>Text.", "advice": "", "call": -1, "cause": None, "spots": []}
    reopen_with(losses=[{**plain, "title": f"Loss {number}"} for number in range(5)])
    assert page.text("#losses").count("<i>Text.") == 3 and "Show" not in page.text("#losses")
    page.click_on("#losses summary", "and 2 more")
    check_has(page.text("#losses"), "Loss 4. <i>Text.")
    reopen_with(losses=[])
    check_has(page.text("#losses"), "No line lost much time")

    page.show("-n 4 --simulate ./scenes imbalance")
    check_has(page.inspect("MPI_Allreduce", 0),
              f"waited for rank 2 to arrive: MPI_Allreduce at {place('scenes', 'sum')}")
    assert page.evaluate("timeline.selection.members.length") == 4
    page.press("w")
    assert page.selected() == "MPI_Allreduce on rank 2"

    # Whichever rank gets the lock first, two wait for it.
    page.show("-n 3 --simulate ./scenes windows")
    waiters = [rank for rank in range(3)
               if "to release the lock: MPI_Win_unlock at" in page.inspect("MPI_Win_lock", rank)]
    assert len(waiters) == 2, waiters
    page.inspect("MPI_Win_lock", waiters[0])
    page.press("w")
    assert page.selected().startswith("MPI_Win_unlock on") and page.shows_selection()
    assert page.evaluate("timeline.selection.lane") != waiters[0]

    # One key follows a chain to its start, and another comes back.
    page.show("-n 4 --simulate ./scenes chain")
    page.inspect("MPI_Recv", 3)
    for step in ("Send on rank 2", "Recv on rank 2", "Send on rank 1", "Recv on rank 1",
                 "Send on rank 0"):
        page.press("w")
        assert page.selected() == f"MPI_{step}" and page.shows_selection()
    page.press(*"bbbbb")
    assert page.selected() == "MPI_Recv on rank 3"

    # Too many pieces to draw one by one still leave a mark.
    step = page.evaluate("timeline.run.logEnd") // 200000
    reopen_with(criticalPath=[number for piece in range(200000)
                              for number in (1 + piece % 2, piece * step, (piece + 1) * step)])
    gaps = page.evaluate("[1, 2, 3].map(lane => timeline.view.barTop(lane) - 3)")
    before = [page.colour_at(500, y) for y in gaps]
    page.click_on("#show-path")
    assert [page.colour_at(500, y) != old for y, old in zip(gaps, before)] == [False, True, False]

    assert "had no core" not in page.text("#losses")
    reopen_with(starvedPercent=45)
    check_has(page.text("#losses"), "45% of their time", "--simulate")
