# Notices another MPI's library in a rank.
bin_mpiexec_SOURCES += tools/mpiexec/auditor/auditor.h
EXTRA_DIST += tools/mpiexec/auditor/auditor.c tools/mpiexec/auditor/stand_in.c

# mpiexec looks here, from its own folder.
auditordir = $(bindir)/../libexec/chalk-mpi
auditor_DATA =

# An auditor has no C library, so it takes none of the user's flags.
build_auditor = $(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) -std=c11 $(WARNING_CFLAGS) -O2 -fPIC -shared \
	-ffreestanding -nostdlib -fno-sanitize=all -fno-stack-protector -Wl,-z,defs -o $@

libexec/chalk-mpi/auditor.so: tools/mpiexec/auditor/auditor.c src/shm/foreign.c \
		tools/mpiexec/auditor/auditor.h src/shm/foreign.h src/shm/exit_status.h
	$(AM_V_CCLD)$(build_auditor) -fvisibility=hidden $(filter %.c,$^)

# The loader fills in the last word of these names: its name for the kind of processor.
auditors_64 = $(foreach platform,x86_64 haswell xeon_phi,libexec/chalk-mpi/auditor-$(platform).so)
auditors_32 = $(foreach platform,i586 i686,libexec/chalk-mpi/auditor-$(platform).so)

$(auditors_64): libexec/chalk-mpi/auditor.so
	$(AM_V_GEN)cp $< $@

$(auditors_32): tools/mpiexec/auditor/stand_in.c
	$(AM_V_CCLD)$(build_auditor) -m32 $<

if AUDITOR
auditor_DATA += libexec/chalk-mpi/auditor.so
if AUDITOR_32
auditor_DATA += $(auditors_64) $(auditors_32)
endif
endif
CLEANFILES += $(auditor_DATA)
