# Each wrapper is made twice: in bin/ it uses the build tree, and in for-install/ an installation.
wrappers = mpicc mpicxx
packages = mpi.pc mpi-c.pc mpi-cxx.pc
# Links, as NAME:TARGET.
wrapper_links = mpic++:mpicxx mpiCC:mpicxx
if FORTRAN
wrappers += mpifort
packages += mpi-fort.pc
wrapper_links += mpif90:mpifort mpif77:mpifort
endif

language = $(if $(findstring fort,$(@F)),Fortran,$(if $(findstring cxx,$(@F)),C++,C))

# $(call fill_in,INCLUDEDIR,LIBDIR,DATADIR), each from the folder of the file that is made.
fill_in = $(MKDIR_P) $(@D) && sed -e 's|[@]includedir@|$(1)|g' -e 's|[@]libdir@|$(2)|g' \
	-e 's|[@]libraries@|$(if $(findstring fort,$(@F)),-lmpifort_marks -lmpifort_abi )-lmpi_abi|' \
	-e 's|[@]datadir@|$(3)|' -e 's|[@]language@|$(language)|' -e 's|[@]VERSION@|$(VERSION)|' \
	-e 's|[@]CC@|$(CC)|' -e 's|[@]CXX@|$(CXX)|' -e 's|[@]FC@|$(FC)|' \
	-e 's|[@]hooked@|$(hooked)|' -e 's|[@]LIBS@|$(LIBS)|' $< >$@

# $(call way,FROM,TO): the relative path between two folders of the installation.
way = $(shell realpath -m --relative-to='$(DESTDIR)$(1)' '$(DESTDIR)$(2)')
from_bin = $(call way,$(bindir),$(1))
ways = $(foreach folder,includedir libdir pkgdatadir,$(call from_bin,$($(folder))))

# $(call link_wrappers,BINDIR,LIBDIR)
# libmpi.so is for -lmpi, and only a linker can read it. A program that opens that name, as mpi4py
# does, expects the ABI of MPICH or Open MPI, and must go on to libmpi.so.12.
link_wrappers = for link in $(wrapper_links); do ln -sf $${link\#*:} '$(1)'/$${link%:*}; done && \
	rm -f '$(2)/libmpi.so' && \
	echo '/* GNU ld script */ INPUT(libmpi_abi.so.1)' >'$(2)/libmpi.so'

$(addprefix bin/,$(wrappers)): tools/wrappers/compiler.in Makefile
	$(AM_V_GEN)$(call fill_in,../include,../.libs,../share)
	@chmod +x $@

# Changes when the folders do, as in `make install libdir=...`.
for-install/folders: FORCE
	@$(MKDIR_P) $(@D) && echo '$(ways)' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE

$(addprefix for-install/,$(wrappers)): tools/wrappers/compiler.in for-install/folders Makefile
	$(AM_V_GEN)$(call fill_in,$(call from_bin,$(includedir)),$(call from_bin,$(libdir)),$(call from_bin,$(pkgdatadir)))

$(addprefix for-install/,$(packages)): tools/wrappers/mpi.pc.in for-install/folders Makefile
	$(AM_V_GEN)$(call fill_in,$(call way,$(pkgconfigdir),$(includedir)))

# The build tree's include/ holds links to the public headers, and nothing else.
include/stamp: $(implicit_HEADERS) $(include_HEADERS) $(nodist_include_HEADERS) Makefile
	$(AM_V_GEN)$(MKDIR_P) include bin .libs
	@ln -sfr $(patsubst %/mpif-implicit/mpif.h,%/mpif-implicit,$(filter-out Makefile,$^)) include
	@$(call link_wrappers,bin,.libs)
	@touch $@

dist_pkgdata_DATA = tools/wrappers/warnings/mpi.h tools/wrappers/warnings/judge.awk \
	tools/wrappers/real_kinds.awk tools/wrappers/hooks/hooks.specs generated/buffer_calls.h \
	tools/wrappers/call_arguments.awk generated/fortran_calls.txt
share/stamp: $(dist_pkgdata_DATA)
	$(AM_V_GEN)$(MKDIR_P) share && ln -sfr $^ share && touch $@

# man looks beside each folder on PATH.
man/stamp: $(dist_man_MANS)
	$(AM_V_GEN)$(MKDIR_P) man/man1 && ln -sfr $^ man/man1 && touch $@

link-wrappers:
	$(call link_wrappers,$(DESTDIR)$(bindir),$(DESTDIR)$(libdir))

unlink-wrappers:
	for link in $(wrapper_links); do rm -f '$(DESTDIR)$(bindir)'/$${link%:*}; done
	rm -f '$(DESTDIR)$(libdir)/libmpi.so'

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = $(addprefix for-install/,$(packages))
bin_SCRIPTS += $(addprefix for-install/,$(wrappers))
noinst_DATA += $(addprefix bin/,$(wrappers)) include/stamp share/stamp man/stamp
dist_man_MANS += tools/wrappers/mpicc.1
INSTALL_HOOKS += link-wrappers
UNINSTALL_HOOKS += unlink-wrappers
CLEANFILES += $(addprefix bin/,$(wrappers) $(subst :, ,$(wrapper_links))) for-install/* include/* \
	share/* man/man1/* man/stamp
EXTRA_DIST += tools/wrappers/compiler.in tools/wrappers/mpi.pc.in
