generated_fortran_c = generated/fortran_entries_0.c generated/fortran_entries_1.c \
	generated/fortran_predefined.h
generated_fortran = generated/mpi_handles.f90 generated/mpi.f90 generated/mpi_f08.f90 \
	generated/mpif.h generated/mpif-implicit/mpif.h
fortran_modules = bindings/fortran/mpi.mod bindings/fortran/mpi_f08.mod

EXTRA_DIST += $(generated_fortran) bindings/fortran/calls.txt bindings/fortran/exports.map \
	bindings/fortran/mpi_types.f90 bindings/fortran/mpi_f08_callbacks.f90 \
	bindings/fortran/own_marks.c
CLEANFILES += bindings/fortran/*.mod

fortran_library = libmpifort_abi.la

if FORTRAN
shared_libraries += $(fortran_library)
libmpifort_abi_la_SOURCES = $(generated_fortran_c) bindings/fortran/callbacks.c \
	bindings/fortran/convert.c bindings/fortran/convert.h bindings/fortran/descriptor.c \
	bindings/fortran/descriptor.h bindings/fortran/marks.c bindings/fortran/marks.h \
	bindings/fortran/origin.c bindings/fortran/origin.h bindings/fortran/section.c \
	bindings/fortran/section.h bindings/fortran/special.c bindings/fortran/special.h \
	bindings/fortran/signals.c
libmpifort_abi_la_LIBADD = bindings/fortran/mpi_handles.lo bindings/fortran/mpi_types.lo
# Operators and keyvals still call into this library after dlclose of the plug-in that made them.
libmpifort_abi_la_LDFLAGS = $(as_shared) -version-info 1:0:0 $(link_to_neighbour) -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/bindings/fortran/exports.map \
	-Wl,--defsym=_gfortran_set_options=chalk_set_fortran_options \
	-Wl,--defsym=pthread_create=chalk_start_fortran_thread
EXTRA_libmpifort_abi_la_DEPENDENCIES = libmpi_abi.la bindings/fortran/exports.map

marksdir = $(libdir)
marks_DATA = .libs/libmpifort_marks.a

include_HEADERS += generated/mpif.h
nodist_include_HEADERS += $(fortran_modules)
implicitdir = $(includedir)/mpif-implicit
implicit_HEADERS = generated/mpif-implicit/mpif.h
endif

# An object file under a library's name, like glibc's libmcheck.a: every build system passes -l on,
# and a linker takes all of it although nothing refers to it. Any compiler may link it, so it has no
# LTO code, and it is not signed (see origin.h).
.libs/libmpifort_marks.a: bindings/fortran/own_marks.c bindings/fortran/marks.h generated/stamp
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) -fPIC -fno-lto -fno-ident -g0 -c $< -o $@

# As in bindings/Makefile.mk.
$(patsubst %.c,%.lo,$(filter %.c,$(generated_fortran_c)) bindings/fortran/callbacks.c): \
	override CFLAGS += -fno-lto

# Only these two modules hold code, and it needs no Fortran run-time library. So libtool can treat
# them as C, and the rest are compiled for their .mod files alone.
compile_fortran = $(AM_V_GEN)$(LIBTOOL) --silent --tag=CC --mode=compile $(FC) -O2 $(FCFLAGS) \
	-Jbindings/fortran -c $< -o $@
# gfortran leaves an unchanged .mod file alone.
compile_module = $(AM_V_GEN)$(FC) $(FCFLAGS) -Jbindings/fortran -fsyntax-only $< && touch $@

bindings/fortran/mpi_handles.lo: generated/mpi_handles.f90 bindings/fortran/$(am__dirstamp)
	$(compile_fortran)
bindings/fortran/mpi_types.lo: bindings/fortran/mpi_types.f90 bindings/fortran/mpi_handles.lo
	$(compile_fortran)
bindings/fortran/mpi.mod: generated/mpi.f90 bindings/fortran/mpi_types.lo
	$(compile_module)
bindings/fortran/mpi_f08_callbacks.mod: bindings/fortran/mpi_f08_callbacks.f90 \
		bindings/fortran/mpi_types.lo
	$(compile_module)
bindings/fortran/mpi_f08.mod: generated/mpi_f08.f90 bindings/fortran/mpi_f08_callbacks.mod
	$(compile_module)
