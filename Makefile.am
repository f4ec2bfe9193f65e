# One Makefile builds everything. Each folder adds to these lists in its own Makefile.mk.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -Igenerated -I$(srcdir)/generated
# Unless functions start on a cache line, an edit anywhere can change a short call's time by a third.
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -fno-plt -fno-common -falign-functions=64 \
	$(WARNING_CFLAGS)

core_library = libmpi_abi.la
shared_libraries = $(core_library)
noinst_LTLIBRARIES = $(shared_libraries)
# libtool makes a shared library if it is given some folder. See install-exec-local.
as_shared = -rpath /chalk-mpi/lib
libmpi_abi_la_SOURCES =
libmpi_abi_la_LIBADD =
libmpi_abi_la_LDFLAGS = $(as_shared) -version-info 1:0:0 -Wl,-z,defs \
	-Wl,--version-script=$(srcdir)/bindings/exports.map
EXTRA_libmpi_abi_la_DEPENDENCIES = bindings/exports.map

include_HEADERS = mpi.h mpi_legacy.h
nodist_include_HEADERS =
bin_SCRIPTS =
noinst_PROGRAMS =
noinst_DATA =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
MAINTAINERCLEANFILES =
EXTRA_DIST = bindings/exports.map bootstrap CHANGELOG.md CONTRIBUTING.md docs \
	.clang-format .clang-tidy

# Phony targets that a folder adds to installing, uninstalling and cleaning.
CLEAN_HOOKS =
INSTALL_HOOKS =
UNINSTALL_HOOKS =

include src/base/Makefile.mk
include src/shm/Makefile.mk
include attr/Makefile.mk
include src/type/Makefile.mk
include src/p2p/Makefile.mk
include src/coll/Makefile.mk
include comm/Makefile.mk
include io/Makefile.mk
include rma/Makefile.mk
include instruments/report/Makefile.mk
include instruments/memory/Makefile.mk
include instruments/check/Makefile.mk
include instruments/mpit/Makefile.mk
include instruments/schedule/Makefile.mk
include instruments/simulation/Makefile.mk
include instruments/trace/Makefile.mk
include instruments/Makefile.mk
include api/Makefile.mk
include tools/mpiexec/Makefile.mk
include tools/mpiexec/auditor/Makefile.mk
include tools/mpiexec/allocator/Makefile.mk
include tools/mpiexec/explore/Makefile.mk
include tools/mpiexec/launch/Makefile.mk
include tools/mpiexec/options/Makefile.mk
include tools/mpiexec/output/Makefile.mk
include tools/mpiexec/report/Makefile.mk
include tools/mpiexec/scaling/Makefile.mk
include tools/mpiexec/schedule/Makefile.mk
include tools/mpiexec/timers/Makefile.mk
include tools/mpiexec/trace/Makefile.mk
include bench/Makefile.mk
include examples/Makefile.mk
include bindings/java/Makefile.mk
include bindings/fortran/Makefile.mk
include bindings/mpich/Makefile.mk
include bindings/Makefile.mk
include tools/wrappers/Makefile.mk
include tools/wrappers/hooks/Makefile.mk
include tools/packages/Makefile.mk
include tests/Makefile.mk

# libtool would fail on a folder with a space, and install .la files that hold the prefix.
install-exec-local: $(shared_libraries)
	$(MKDIR_P) '$(DESTDIR)$(libdir)'
	for file in $(shared_libraries:%.la=.libs/%.so*); do \
	    if [ -L $$file ]; then cp -fP $$file '$(DESTDIR)$(libdir)'; \
	    else $(INSTALL_PROGRAM) $$file '$(DESTDIR)$(libdir)'; fi || exit; \
	done

remove-libraries:
	for name in $(shared_libraries:.la=.so); do rm -f '$(DESTDIR)$(libdir)'/$$name*; done

UNINSTALL_HOOKS += remove-libraries

install-exec-hook: $(INSTALL_HOOKS)
uninstall-local: $(UNINSTALL_HOOKS)
clean-local: $(CLEAN_HOOKS)
.PHONY: $(CLEAN_HOOKS) $(INSTALL_HOOKS) $(UNINSTALL_HOOKS)
