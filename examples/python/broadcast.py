"""One broadcast, written twice: as a loop of sends from the root, and as a tree."""

from array import array
from collections.abc import Callable

from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size

# Send and Recv, with a capital, move an array's bytes as they are. NumPy's arrays work too.
data = array("d", [0.0]) * 100000


def by_loop() -> None:
    if rank == 0:
        for dest in range(1, size):
            comm.Send(data, dest=dest)
    else:
        comm.Recv(data, source=0)


def by_tree() -> None:
    """In each round, every rank that has the data passes it to one that has not."""
    have = 1
    while have < size:
        if rank < have and rank + have < size:
            comm.Send(data, dest=rank + have)
        elif have <= rank < 2 * have:
            comm.Recv(data, source=rank - have)
        have *= 2


def try_out(name: str, broadcast: Callable[[], None]) -> None:
    data[-1] = rank == 0
    comm.Barrier()
    start = MPI.Wtime()
    broadcast()
    slowest = comm.reduce(MPI.Wtime() - start, op=MPI.MAX, root=0)
    reached = comm.reduce(data[-1], op=MPI.SUM, root=0)
    if rank == 0:
        print(f"The {name} reached {reached:.0f} ranks in {slowest * 1000:.1f} ms")


try_out("loop", by_loop)
try_out("tree", by_tree)
