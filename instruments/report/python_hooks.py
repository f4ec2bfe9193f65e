"""Runs in each Python rank as MPI starts, and tells python.c what reports should know.

It imports nothing that the program has not: a file of the user's may have a standard module's name.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, TracebackType
    from typing import Any, Callable

    Frames = tuple[tuple[bytes, int, bytes], ...]  # file, line and function; innermost first

    # These come from python.c.
    note_uncaught: Callable[[bytes, bool, Frames], None]
    note_failed_test: Callable[[bytes, bytes, Frames], None]
    note_thread: Callable[[int, int], None]
    note_exit: Callable[[], None]

THREAD_ORDINARY, THREAD_DAEMON, THREAD_PROGRESS_BAR = range(3)
OWN_PID = os.getpid()
imports_threading = False


def printable(text: str) -> bytes:
    """The program's text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text[:2000]).encode()


def frames_of(traceback: TracebackType | None) -> Frames:
    frames = []
    while traceback:
        code = traceback.tb_frame.f_code
        frames.append((os.fsencode(code.co_filename), traceback.tb_lineno or code.co_firstlineno,
                       printable(code.co_name)))
        traceback = traceback.tb_next
    return tuple(reversed(frames))


def is_mpi_error(error: BaseException) -> bool:
    return type(error).__module__ == "mpi4py.MPI"


def name_of(error: BaseException) -> str:
    return ("MPI." if is_mpi_error(error) else "") + type(error).__name__


def script_ends(error: BaseException, traceback: TracebackType | None) -> None:
    if not hasattr(sys, "ps1"):  # there is no prompt to return to
        note_uncaught(printable(name_of(error)), is_mpi_error(error), frames_of(traceback))


def noting_exit(original: Callable[..., Any]) -> Any:
    def exit(*arguments: Any, **keywords: Any) -> None:
        note_exit()
        original(*arguments, **keywords)
    exit.__doc__ = original.__doc__
    return exit


def watch_exit() -> None:
    """No event tells of a SystemExit, and its frames are gone by the time that mpi4py finalizes."""
    sys.exit = noting_exit(sys.exit)
    quitter = getattr(sys.modules.get("_sitebuiltins"), "Quitter", None)  # exit and quit
    if quitter:
        quitter.__call__ = noting_exit(quitter.__call__)


# ---- Tests: a runner prints its failures at the end, which a rank that has failed may not reach

def test_fails(test: object, error: BaseException, traceback: TracebackType | None) -> None:
    try:
        message = f"{name_of(error)}: {error}".strip().removesuffix(":")
        if os.getpid() == OWN_PID:
            note_failed_test(printable(str(test).replace("\n", " ")), printable(message),
                             frames_of(traceback))
    except Exception:  # from a __str__ of the program's
        pass


class PytestPlugin:
    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        test_fails(node.nodeid, call.excinfo.value, call.excinfo.tb)


def watch_pytest() -> None:
    frame: FrameType | None = sys._getframe() if "_pytest" in sys.modules else None
    while frame:
        if frame.f_globals.get("__name__", "").startswith("_pytest."):
            plugins = getattr(frame.f_locals.get("config"), "pluginmanager", None)
            if plugins:
                if not plugins.has_plugin("chalk-mpi"):
                    plugins.register(PytestPlugin(), "chalk-mpi")
                return
        frame = frame.f_back


def telling(add: Callable[..., None]) -> Callable[..., None]:
    """The last argument is what sys.exc_info() gave, and the one before it the test or subtest."""
    def add_and_tell(*arguments: Any, **keywords: Any) -> None:
        if len(arguments) > 2 and isinstance(arguments[-1], tuple):
            test_fails(arguments[-2], *arguments[-1][1:])
        add(*arguments, **keywords)
    return add_and_tell


def watch_unittest() -> None:
    result = getattr(sys.modules.get("unittest.result"), "TestResult", None)
    if result and result.addError.__module__ != __name__:
        for name in ("addError", "addFailure", "addSubTest"):
            setattr(result, name, telling(getattr(result, name)))


# ---- Threads

def note_role(thread: Any, number: int) -> None:
    is_bar = (type(thread).__module__, type(thread).__name__) == ("tqdm._monitor", "TMonitor")
    note_thread(number, THREAD_PROGRESS_BAR if is_bar else
                THREAD_DAEMON if thread.daemon else THREAD_ORDINARY)


def watch_threads() -> None:
    threading: Any = sys.modules.get("threading")
    if not hasattr(threading, "main_thread"):  # it is not all there yet
        return
    original = threading.Thread._bootstrap_inner

    def bootstrap(thread: Any) -> None:
        note_role(thread, threading.get_native_id())
        try:
            original(thread)
        finally:
            note_thread(threading.get_native_id(), THREAD_ORDINARY)

    if original.__module__ != __name__:
        threading.Thread._bootstrap_inner = bootstrap
        for thread in threading.enumerate():
            note_role(thread, thread.native_id or 0)


def module_is_wanted(name: str) -> None:
    """Before 3.12, no event tells that a thread starts, and none that an import is over."""
    global imports_threading
    if name == "threading" and sys.version_info < (3, 12) and not imports_threading:
        imports_threading = True
        __import__(name)
    watch_unittest()
    watch_threads()


def hear(event: str, arguments: tuple[Any, ...]) -> None:
    """Gets a few of Python's audit events. A surprise here must not fail the program."""
    try:
        if event == "sys.excepthook":
            script_ends(*arguments[2:])
        elif event == "import":
            module_is_wanted(arguments[0])
        elif event == "os.putenv":  # pytest names each test in a variable as it begins
            watch_pytest()
        elif event.startswith("_thread."):
            watch_threads()
        else:
            watch_exit()
            watch_pytest()
            watch_unittest()
            watch_threads()
    except Exception:
        pass


hear("MPI starts", ())
