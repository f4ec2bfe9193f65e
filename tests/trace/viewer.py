"""The timeline page in a browser, with what the tests ask of it."""

import os
import subprocess
from pathlib import Path

from browser import Browser

FOLDER = Path(os.environ["SRCDIR"])
COMPUTING, WAITING, TROUBLE, PATH = [221, 226, 231], [230, 159, 0], [163, 59, 0], [75, 31, 168]


def build(*names):
    for name in names:
        subprocess.run(["mpicc", "-pthread", FOLDER / f"{name}.c", "-o", name], check=True)


def place(name, comment):
    """The file and line that have this comment."""
    lines = (FOLDER / f"{name}.c").read_text().splitlines()
    return next(f"{name}.c:{n}" for n, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def check_has(text, *parts):
    for part in parts:
        assert part in text, (part, text)


class Viewer(Browser):
    def show(self, arguments, status=0):
        """Traces a job and opens its page."""
        command = ["mpiexec", "--trace", "run.html", *arguments.split()]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert result.returncode == status, (command, result)
        self.open("run.html")

    def find(self, name, lane, which=0):
        """Zooms to a call. Returns its middle, on the canvas."""
        return self.evaluate(f"""{{
            const {{run: {{calls, spots}}, view}} = timeline;
            const call = [...calls.spot.keys()].filter(each => calls.lane[each] === {lane})
                .filter(each => spots[calls.spot[each]].name === "{name}")[{which}];
            timeline.reveal(call);
            timeline.setSelection(null);
            scrollTo(0, 0);
            return [view.x((calls.start[call] + calls.end[call]) / 2), view.barMiddle({lane})];
        }}""")

    def on_screen(self, x, y):
        box = self.box("#timeline")
        return box["x"] + x, box["y"] + y

    def inspect(self, name, lane, which=0):
        """Clicks a call. Returns the details."""
        self.click(*self.on_screen(*self.find(name, lane, which)))
        return self.text("#selection")

    def click_on(self, selector, words=""):
        self.click(*self.evaluate(f"""{{
            const target = [...document.querySelectorAll("{selector}")]
                .find(each => each.textContent.includes("{words}"));
            target.scrollIntoView({{block: "nearest"}});
            const box = target.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }}"""))

    def colour_at(self, x, y):
        return self.evaluate(f"[...timeline.canvas.getContext('2d').getImageData({x}, {y}, 1, 1)"
                             ".data.slice(0, 3)]")

    def view(self):
        return self.evaluate("[timeline.view.from, timeline.view.to]")

    def selected(self):
        return self.text("#selection h2")

    def is_in_window(self, selector):
        box, (width, height) = self.box(selector), self.evaluate("[innerWidth, innerHeight]")
        return min(box["top"], box["left"]) > -1 and (
            box["bottom"] < height + 1 and box["right"] < width + 1)

    def shows_selection(self):
        """On the canvas and in the details, without scrolling."""
        return (self.evaluate("timeline.showsSelection()") and self.is_in_window("#timeline") and
                self.is_in_window("#selection h2"))
