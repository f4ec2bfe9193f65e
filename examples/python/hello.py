"""Every rank runs this same script, and learns from MPI which one it is."""

from mpi4py import MPI

comm = MPI.COMM_WORLD
print(f"Hello from rank {comm.rank} of {comm.size}")
