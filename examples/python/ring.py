"""A token goes once round a ring of ranks, and each adds its own rank to it."""

from mpi4py import MPI

comm = MPI.COMM_WORLD
left = (comm.rank - 1) % comm.size
right = (comm.rank + 1) % comm.size

# Somebody has to start, or every rank would wait for the one before it.
if comm.rank == 0:
    comm.send(0, dest=right, tag=0)
    token = comm.recv(source=left, tag=0)
    print(f"The token came back as {token}")
else:
    token = comm.recv(source=left, tag=0)
    comm.send(token + comm.rank, dest=right, tag=0)
