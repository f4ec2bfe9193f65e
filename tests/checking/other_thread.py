"""The same as other_thread.c, for Python's threads. ctypes stands in for mpi4py."""

import ctypes
import os
import queue
import select
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

DELAY = 0.9
mpi = ctypes.CDLL(os.environ["TOP_BUILDDIR"] + "/.libs/libmpi_abi.so")
SELF, INT, MULTIPLE = ctypes.c_void_p(0x102), ctypes.c_void_p(0x209), 4096


def receive():
    mpi.MPI_Recv(None, 0, INT, 0, 0, SELF, None)  # stuck


def send():
    mpi.MPI_Send(None, 0, INT, 0, 0, SELF)


def start(function):
    thread = threading.Thread(target=function)
    thread.start()
    return thread


def receive_after(wait):
    start(lambda: (wait(), send()))
    receive()


def compute():
    deadline = time.time() + DELAY
    while time.time() < deadline:
        pass


def wakes_python_timer():
    threading.Timer(DELAY, send).start()
    receive()


def wakes_python_sleep():
    receive_after(lambda: time.sleep(DELAY))


def wakes_python_timed_event():
    receive_after(lambda: threading.Event().wait(DELAY))


def wakes_python_select():
    receive_after(lambda: select.select([], [], [], DELAY))


def wakes_python_subprocess():
    receive_after(lambda: subprocess.run(["sleep", str(DELAY)]))


def wakes_python_computation():
    receive_after(compute)


def wakes_python_sleep_with_interpreter_lock():
    receive_after(lambda: ctypes.PyDLL(None).usleep(int(DELAY * 1e6)))


def wakes_python_alarm():
    signal.signal(signal.SIGALRM, lambda *_: send())
    signal.setitimer(signal.ITIMER_REAL, DELAY)
    start(receive).join()


def stuck_python_lock():
    lock = threading.Lock()
    with lock:
        receive_after(lock.acquire)


def stuck_python_queue():
    receive_after(queue.Queue().get)


def stuck_python_event():
    receive_after(threading.Event().wait)


def stuck_python_join():
    start(receive).join()


def stuck_python_receive():
    receive_after(receive)


def stuck_python_idle_pool():
    pool = ThreadPoolExecutor(3)
    list(pool.map(time.sleep, [0.01] * 3))
    receive()


def stuck_python_future():
    ThreadPoolExecutor(1).submit(receive).result()


def native_thread():
    ctypes.CDLL("./libother_thread.so").start_other_thread()
    receive()


mpi.MPI_Init_thread(None, None, MULTIPLE, ctypes.byref(ctypes.c_int()))
case = os.environ["CASE"]
(globals().get("wakes_" + case) or globals().get("stuck_" + case) or native_thread)()
mpi.MPI_Finalize()
