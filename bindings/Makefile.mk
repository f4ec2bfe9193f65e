# The generator's output is shipped, so building from a tarball needs no Python.
generated_entries = generated/entries_attributes.c generated/entries_collectives.c \
	generated/entries_communicators.c generated/entries_datatypes.c \
	generated/entries_environment.c generated/entries_files.c generated/entries_messages.c \
	generated/entries_processes.c generated/entries_tools.c generated/entries_windows.c
generated_private = generated/api_calls.h generated/call_ids.h generated/call_table.c \
	$(generated_entries)
generated_files = generated/mpi_calls.h $(generated_private) $(generated_fortran_c) \
	$(generated_fortran) $(generated_mpich) generated/buffer_calls.h generated/functions.md \
	generated/fortran_calls.txt

generator_inputs = $(wildcard $(srcdir)/bindings/calls/*.txt $(srcdir)/bindings/generator/*.py) \
	$(wildcard $(srcdir)/bindings/mpich/*.c) $(srcdir)/bindings/mpich/constants.txt \
	$(addprefix $(srcdir)/,mpi.h mpi_legacy.h bindings/fortran/calls.txt bindings/fortran/special.h)

generated/stamp: $(generator_inputs)
	$(AM_V_GEN)PYTHONPATH=$(srcdir) $(PYTHON) -B -m bindings.generator generated
	@touch $@

$(generated_files): | generated/stamp

# GCC's link-time optimiser makes weak names strong, and a profiling tool needs them weak.
$(generated_entries:.c=.lo): override CFLAGS += -fno-lto

# A binding finds libmpi_abi beside itself, both here and once installed, so installing needs no
# relinking.
link_to_neighbour = -Wl,.libs/libmpi_abi.so '-Wl,-rpath,$$ORIGIN'

docs: generated/functions.md
	cp $< $(srcdir)/docs/functions.md
.PHONY: docs

BUILT_SOURCES += generated/stamp
include_HEADERS += generated/mpi_calls.h
libmpi_abi_la_SOURCES += $(generated_private) bindings/chalk_private.h bindings/narrow.h
EXTRA_DIST += generated/stamp generated/functions.md bindings/README.md bindings/calls \
	bindings/generator
MAINTAINERCLEANFILES += generated/stamp $(generated_files)
