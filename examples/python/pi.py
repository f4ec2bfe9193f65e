"""Pi, as the area under 4 / (1 + x * x) from 0 to 1. Each rank adds up some of the strips."""

import sys

from mpi4py import MPI

comm = MPI.COMM_WORLD

# Only the root knows the input, but every rank makes the call.
strips = 0
if comm.rank == 0:
    strips = int(sys.argv[1]) if len(sys.argv) > 1 else 1000000
strips = comm.bcast(strips, root=0)

my_area = 0.0
for strip in range(comm.rank, strips, comm.size):
    x = (strip + 0.5) / strips
    my_area += 4 / (1 + x * x) / strips
area = comm.reduce(my_area, op=MPI.SUM, root=0)
if comm.rank == 0:
    print(f"Pi is about {area:.8f}")
