# `make deb` and `make wheel`. Each installs this build into a folder, and packs that.
EXTRA_DIST += pyproject.toml tools/packages/debian tools/packages/pip_backend.py \
	tools/packages/pack_wheel.py

include tools/packages/static.mk

# $(call stage,FOLDER,PREFIX): a package has the usual layout, whatever configure was told.
stage = rm -rf $(1) && $(MAKE) -s install DESTDIR="$$PWD/$(1)" prefix=$(2) exec_prefix=$(2) \
	bindir=$(2)/bin libdir=$(2)/lib includedir=$(2)/include datadir=$(2)/share \
	mandir=$(2)/share/man >/dev/null

deb: all
	@command -v dpkg-shlibdeps >/dev/null || { echo "make deb needs Debian's dpkg-dev" >&2 && false; }
	$(AM_V_at)$(call stage,for-deb,/chalk-mpi)
	$(AM_V_at)bash $(srcdir)/tools/packages/debian/pack.sh for-deb $(VERSION)

# A wheel carries the libraries that Chalk needs, in a folder where no other program looks. So these
# two are linked again, with the old kind of path, which also serves what those libraries load.
to_carried = -Wl,--disable-new-dtags '-Wl,-rpath,$$ORIGIN/../libexec/chalk-mpi/lib'

for-wheel/mpiexec: bin/mpiexec$(EXEEXT)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(LINK) $(bin_mpiexec_OBJECTS) $(bin_mpiexec_LDADD) $(LIBS) $(to_carried)

# That does not hold through dlopen. So the library opens an empty one, which needs hwloc or libdw.
loaders = for-wheel/libchalk_hwloc.so for-wheel/libchalk_dw.so
$(loaders): for-wheel/libchalk_%.so: Makefile
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(LDFLAGS) -shared -o $@ -Wl,--no-as-needed -l$* \
	    -Wl,--disable-new-dtags '-Wl,-rpath,$$ORIGIN'

for-wheel/hardware.lo: comm/hardware.c comm/hardware.lo
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(LTCOMPILE) -DHWLOC_FILE='"libchalk_hwloc.so"' -c $< -o $@

for-wheel/libdw.lo: instruments/memory/libdw.c instruments/memory/libdw.lo
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(LTCOMPILE) -DLIBDW_FILE='"libchalk_dw.so"' -c $< -o $@

for-wheel/libmpi_abi.la: for-wheel/hardware.lo for-wheel/libdw.lo libmpi_abi.la
	$(AM_V_CCLD)$(libmpi_abi_la_LINK) $(to_carried) $(filter %.lo,$^) \
	    $(filter-out comm/hardware.lo instruments/memory/libdw.lo,$(libmpi_abi_la_OBJECTS)) \
	    $(libmpi_abi_la_LIBADD) $(LIBS)

wheel: all
	$(AM_V_at)$(MAKE) -s for-wheel/mpiexec for-wheel/libmpi_abi.la $(loaders)
	$(AM_V_at)$(call stage,for-wheel/root,/chalk-mpi)
	$(AM_V_at)cp for-wheel/mpiexec for-wheel/root/chalk-mpi/bin
	$(AM_V_at)cp for-wheel/.libs/libmpi_abi.so.1 for-wheel/root/chalk-mpi/lib
	$(AM_V_at)install -D -t for-wheel/root/chalk-mpi/libexec/chalk-mpi/lib $(loaders)
	$(AM_V_at)$(PYTHON) -B $(srcdir)/tools/packages/pack_wheel.py for-wheel/root/chalk-mpi

clean-packages:
	rm -rf for-deb for-wheel chalk-mpi_*.deb chalk_mpi-*.whl

CLEAN_HOOKS += clean-packages
.PHONY: deb wheel
