"""Runs inside the gdb that mpiexec --gdb starts. mpiexec has this file built in."""

import os
import re
from typing import Any, Dict, Iterator, List

import gdb  # type: ignore

LIBRARIES = re.compile(r"libmpi|libchalk|timers\.so|allocator\.so|"
                       r"lib(c|m|pthread|gfortran|stdc\+\+|gcc_s)[.-]|ld-")
MPI_CALL = re.compile(r"P?MPI_[A-Z][a-z_0-9]*$|p?mpi_\w+_$")
EXITS = ("_exit", "_Exit", "__GI__exit")
SIGINT, SIGTRAP = 2, 5

processes: Dict[int, Any] = {}  # gdb's inferiors by rank, if it has several
last_stop: List[Any] = []  # the thread and frame that on_stop has gone to


def frames() -> Iterator[Any]:
    frame = gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def is_in_library(frame: Any) -> bool:
    return bool(LIBRARIES.match(os.path.basename(gdb.solib_name(frame.pc()) or "")))


def is_call(frame: Any) -> bool:
    return bool(MPI_CALL.match(frame.name() or ""))


def has_own_source(frame: Any) -> bool:
    source = frame.find_sal().symtab
    return source is not None and not source.filename.startswith("/usr/include/")


def select_own_frame(skips_call: bool) -> None:
    """The innermost frame of the program's own code, with a source line if there is one."""
    stack: List[Any] = []
    for frame in frames():
        stack.append(frame)
        if len(stack) == 200:  # a stack that has overflowed takes long to read
            break
    # A static library shows only by the names of its calls.
    if skips_call and any(map(is_call, stack)):
        stack = stack[[is_call(frame) for frame in stack].index(True):]
    own = [frame for frame in stack if not is_in_library(frame) and not is_call(frame)]
    own = [frame for frame in own if has_own_source(frame)] or own
    if own:
        own[0].select()


def select_thread_in_mpi() -> None:
    """Any thread may have taken the signal."""
    first = gdb.selected_thread()
    for thread in [first, *sorted(gdb.selected_inferior().threads(), key=lambda t: int(t.num))]:
        thread.switch()
        if any(is_call(frame) for frame, _ in zip(frames(), range(200))):
            return
    first.switch()


def live_ranks() -> List[int]:
    return [rank for rank, process in processes.items() if process.pid]


def select_cause() -> None:
    try:
        signal = gdb.parse_and_eval("$_siginfo")
        number, is_from_kernel = int(signal["si_signo"]), int(signal["si_code"]) > 0
    except gdb.error:
        return
    if number == SIGTRAP and is_from_kernel:
        return  # a breakpoint or a step, which may be in the library on purpose
    if number == SIGINT:
        select_thread_in_mpi()
    select_own_frame(skips_call=number in (SIGINT, SIGTRAP))


def go_past_exits() -> None:
    """gdb would stop all ranks when one exits, and loses track if several with threads do."""
    while live_ranks():
        if gdb.selected_thread():
            if gdb.newest_frame().name() not in EXITS:
                return
            gdb.execute("detach")
        if live_ranks():
            processes[live_ranks()[0]].threads()[0].switch()
            gdb.execute("continue", to_string=True)


def on_stop() -> None:
    thread = gdb.selected_thread()
    go_past_exits()
    if not gdb.selected_thread():
        return
    for rank, process in processes.items():
        if process == gdb.selected_inferior():
            print(f"[rank {rank}]")
    select_cause()
    if gdb.selected_thread() != thread:
        gdb.execute("frame")  # gdb prints nothing once the thread has changed
        last_stop[:] = [gdb.selected_thread(), gdb.selected_frame()]


def before_prompt() -> None:
    """After on_stop, gdb goes back to the rank that has exited."""
    if last_stop and not gdb.selected_thread() and last_stop[0].is_valid():
        last_stop[0].switch()
        last_stop[1].select()
    last_stop.clear()


def show_rank(rank: int) -> None:
    min(processes[rank].threads(), key=lambda thread: int(thread.num)).switch()
    select_thread_in_mpi()
    select_own_frame(skips_call=True)
    print(f"[rank {rank}]")
    gdb.execute("frame")


class Rank(gdb.Command):  # type: ignore
    """Go to a rank's own code: rank NUMBER. Without a number, show where each rank is."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument.isdigit() and int(argument) in live_ranks():
            show_rank(int(argument))
        elif argument or not gdb.selected_thread():
            raise gdb.GdbError(f"The ranks in gdb are {live_ranks()}: type rank and one of them.")
        else:
            thread, frame = gdb.selected_thread(), gdb.selected_frame()
            for rank in live_ranks():
                show_rank(rank)
            thread.switch()
            frame.select()


class Run(gdb.Command):  # type: ignore
    """The same as continue, since mpiexec has started the ranks."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        gdb.execute("continue")


def attach(pids: Dict[int, int]) -> None:
    for rank, pid in pids.items():
        if processes:
            gdb.execute("add-inferior", to_string=True)
            gdb.execute(f"inferior {len(processes) + 1}", to_string=True)
        gdb.execute(f"attach {pid}", to_string=True)
        processes[rank] = gdb.selected_inferior()
    # A step over MPI_Recv ends only if the sender runs too.
    gdb.execute("set schedule-multiple on")
    gdb.Breakpoint("_exit", internal=True).silent = True
    gdb.events.before_prompt.connect(before_prompt)
    Rank("rank", gdb.COMMAND_STACK)
    Run("run", gdb.COMMAND_RUNNING)
    show_rank(min(pids))


gdb.execute("define hook-stop\npython on_stop()\nend")
