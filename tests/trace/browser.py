"""Drives headless Chromium through its DevTools pipe."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

CONTROL, SHIFT = 2, 8
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "PageUp": 33, "PageDown": 34, "End": 35,
             "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    def __init__(self):
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        if not program:
            print("chromium is not installed")
            sys.exit(77)
        flags = ("--headless --disable-gpu --disable-quic --no-first-run --disable-sync "
                 "--disable-background-networking --disable-component-update "
                 "--remote-debugging-pipe --user-data-dir=chromium").split()
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >chromium.log 2>&1', "sh", program, *flags,
             "about:blank"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.session, self.events = b"", {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log":
            self.send(f"{domain}.enable")
        self.resize(1280, 900)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.terminate()
        self.process.wait()

    def read(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            assert more, Path("chromium.log").read_text()
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        assert "error" not in message, message
        assert message.get("method") != "Runtime.exceptionThrown", message
        assert message.get("params", {}).get("entry", {}).get("level") != "error", message
        self.events.append(message.get("method"))
        return message

    def send(self, method, **parameters):
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.read()):
            pass
        return message["result"]

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=Path(path).resolve().as_uri())
        while "Page.loadEventFired" not in self.events:
            self.read()

    def evaluate(self, code):
        """After any drawing that is due."""
        result = self.send("Runtime.evaluate", awaitPromise=True, returnByValue=True,
                           expression=f"new Promise(requestAnimationFrame).then(() => {code})")
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def text(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').innerText").replace("\xa0", " ")

    def mouse(self, kind, x, y, **details):
        self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **details)

    def drag(self, x, y, to_x):
        self.mouse("Pressed", x, y, button="left", clickCount=1)
        self.mouse("Moved", to_x, y, button="left")
        self.mouse("Released", to_x, y, button="left", clickCount=1)

    def click(self, x, y):
        self.drag(x, y, x)

    def press(self, *keys):
        """Each is a key's name or its character, perhaps after "Shift+"."""
        for key in keys:
            name = key.replace("Shift+", "")
            event = {"key": name, "modifiers": SHIFT * (name != key),
                     "windowsVirtualKeyCode": KEY_CODES.get(name, 0)}
            text = "\r" if name == "Enter" else name if len(name) == 1 else ""
            self.send("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.send("Input.dispatchKeyEvent", type="keyUp", **event)

    def wait_until(self, condition):
        """For what the browser does in its own time, such as scrolling."""
        deadline = time.monotonic() + 30
        while not self.evaluate(condition):
            assert time.monotonic() < deadline, condition

    def box(self, selector):
        return self.evaluate(
            f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
