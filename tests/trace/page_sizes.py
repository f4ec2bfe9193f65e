"""The timeline page in narrow and in low windows."""

from viewer import Viewer, build, check_has


def check_fits_across():
    assert page.evaluate("[...document.querySelectorAll('html, pre, #selection')]"
                         ".every(each => each.scrollWidth <= each.clientWidth)")


build("scenes", "crowds")
with Viewer() as page:
    page.show("-n 64 --simulate ./crowds line " + "x" * 200)
    for width, height in (1280, 600), (880, 700), (360, 640):
        page.resize(width, height)
        page.open("run.html")
        check_has(page.inspect("MPI_Bcast", 40), "no_place_to_break_it")
        assert page.shows_selection() and page.is_in_window("#selection mark"), (width, height)
        check_fits_across()
    page.show("-n 2 ./scenes deadlock", status=120)
    assert page.shows_selection()
    check_fits_across()

    page.resize(1280, 600)
    page.show("-n 64 --simulate ./scenes halo 5")
    assert page.is_in_window("#timeline")
    view = page.view()
    page.mouse("Wheel", *page.on_screen(400, 200), deltaX=0, deltaY=200)
    page.wait_until("scrollY > 0")
    assert page.view() == view, "the wheel scrolls the page, and leaves the timeline as it is"
