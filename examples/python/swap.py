"""Two ranks swap a number, in the way that the argument names. The first two ways are wrong."""

import sys

from mpi4py import MPI

comm = MPI.COMM_WORLD
other = comm.size - 1 - comm.rank
mine = 100 + comm.rank
way = sys.argv[1] if len(sys.argv) > 1 else "receive-first"

if way == "receive-first":
    theirs = comm.recv(source=other)
    comm.send(mine, dest=other)
elif way == "send-first":
    # Works only while the library happens to buffer the message.
    comm.send(mine, dest=other)
    theirs = comm.recv(source=other)
elif way == "nonblocking":
    request = comm.irecv(source=other)
    comm.send(mine, dest=other)
    theirs = request.wait()
else:
    theirs = comm.sendrecv(mine, dest=other, source=other)
print(f"Rank {comm.rank} got {theirs}")
