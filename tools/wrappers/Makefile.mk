# Each wrapper is made twice: in bin/ it uses the build tree, and in for-install/ the prefix.
wrappers = mpicc mpicxx
language_of_mpicc = C
language_of_mpicxx = C++
language_of_mpifort = Fortran

# $(call fill_in,INCLUDEDIR,LIBDIR)
fill_in = $(MKDIR_P) $(@D) && sed -e 's|[@]includedir@|$(1)|' -e 's|[@]libdir@|$(2)|' \
	-e 's|[@]language@|$(language_of_$(@F))|' -e 's|[@]VERSION@|$(VERSION)|' \
	-e 's|[@]CC@|$(CC)|' -e 's|[@]CXX@|$(CXX)|' -e 's|[@]FC@|$(FC)|' $< >$@

$(addprefix bin/,$(wrappers)): tools/wrappers/compiler.in Makefile
	$(AM_V_GEN)$(call fill_in,$(abs_builddir)/include,$(abs_builddir)/.libs) && chmod +x $@

$(addprefix for-install/,$(wrappers)): tools/wrappers/compiler.in Makefile
	$(AM_V_GEN)$(call fill_in,$(includedir),$(libdir))

# The build tree's include/ holds links to the public headers, and nothing else.
include/stamp: $(include_HEADERS) Makefile
	$(AM_V_GEN)$(MKDIR_P) include && ln -sf $(abspath $(filter-out Makefile,$^)) include && touch $@

link-wrappers:
	cd '$(DESTDIR)$(bindir)' && ln -sf mpicxx mpic++ && ln -sf mpicxx mpiCC
	cd '$(DESTDIR)$(libdir)' && ln -sf libmpi_abi.so libmpi.so

unlink-wrappers:
	rm -f '$(DESTDIR)$(bindir)'/mpic++ '$(DESTDIR)$(bindir)'/mpiCC '$(DESTDIR)$(libdir)'/libmpi.so

bin_SCRIPTS += $(addprefix for-install/,$(wrappers))
noinst_DATA += $(addprefix bin/,$(wrappers)) include/stamp
INSTALL_HOOKS += link-wrappers
UNINSTALL_HOOKS += unlink-wrappers
CLEANFILES += $(addprefix bin/,$(wrappers)) for-install/* include/*
EXTRA_DIST += tools/wrappers/compiler.in
