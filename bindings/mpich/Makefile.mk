generated_mpich = generated/mpich_constants.h generated/mpich_entries.c generated/mpich_names.h

noinst_LTLIBRARIES += bindings/mpich/libtranslation.la
bindings_mpich_libtranslation_la_SOURCES = $(generated_mpich) bindings/mpich/attributes.c \
	bindings/mpich/callbacks.c bindings/mpich/callbacks.h bindings/mpich/convert.c \
	bindings/mpich/convert.h bindings/mpich/datatypes.c bindings/mpich/extensions.c \
	bindings/mpich/handles.c bindings/mpich/handles.h bindings/mpich/loading.c bindings/mpich/site.c \
	bindings/mpich/site.h bindings/mpich/legacy.c src/base/support.c \
	src/shm/foreign.c src/shm/memcheck.c
EXTRA_DIST += bindings/mpich/constants.txt bindings/mpich/exports.map

# As in bindings/Makefile.mk.
generated/mpich_entries.lo bindings/mpich/%.lo: override CFLAGS += -fno-lto

# Not in libdir, where it would take over the programs that MPICH's own mpiexec starts.
mpichdir = $(auditordir)/mpich
mpich_DATA = libexec/chalk-mpi/mpich/libmpi.so.12 libexec/chalk-mpi/mpich/libmpich.so.12
CLEANFILES += $(mpich_DATA)

# An RPATH comes before LD_LIBRARY_PATH, where MPICH may have a libmpi_abi of its own.
link_mpich = $(MKDIR_P) $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ -Wl,-soname,$(@F) \
	-Wl,--disable-new-dtags '-Wl,-rpath,$$ORIGIN'

libexec/chalk-mpi/mpich/libmpi.so.12: bindings/mpich/libtranslation.la libmpi_abi.la \
		bindings/mpich/exports.map for-install/folders
	$(AM_V_CCLD)$(link_mpich) -Wl,-z,nodelete '-Wl,-rpath,$$ORIGIN/../../../.libs' \
		"-Wl,-rpath,\$$ORIGIN/$$(realpath -ms --relative-to='$(mpichdir)' '$(libdir)')" \
		-Wl,--version-script=$(srcdir)/bindings/mpich/exports.map \
		-Wl,--whole-archive bindings/mpich/.libs/libtranslation.a -Wl,--no-whole-archive \
		.libs/libmpi_abi.so

# Debian's name for it: an empty library that needs the other. Its symbol says whose it is.
libexec/chalk-mpi/mpich/libmpich.so.12: libexec/chalk-mpi/mpich/libmpi.so.12
	$(AM_V_CCLD)$(link_mpich) -Wl,--no-as-needed,--defsym=chalk_mpich=0 $<
