"""Writes the mechanical parts of Chalk MPI from the table of calls. See bindings/README.md."""
