bin_PROGRAMS += bin/mpiexec
bin_mpiexec_CPPFLAGS = $(AM_CPPFLAGS)
bin_mpiexec_LDADD = -lhwloc -ldw -lelf
bin_mpiexec_SOURCES = \
	tools/mpiexec/binding.c tools/mpiexec/binding.h \
	tools/mpiexec/command.c tools/mpiexec/command.h \
	tools/mpiexec/ending.c tools/mpiexec/ending.h \
	tools/mpiexec/hosts.c tools/mpiexec/hosts.h \
	tools/mpiexec/java.c tools/mpiexec/java.h \
	tools/mpiexec/java_options.c tools/mpiexec/java_options.h \
	tools/mpiexec/lifeline.c tools/mpiexec/lifeline.h \
	tools/mpiexec/lines.c tools/mpiexec/lines.h \
	tools/mpiexec/linking.c tools/mpiexec/linking.h \
	tools/mpiexec/main.c \
	tools/mpiexec/options.c tools/mpiexec/options.h \
	tools/mpiexec/output.c tools/mpiexec/output.h \
	tools/mpiexec/ranks.c tools/mpiexec/ranks.h \
	tools/mpiexec/spawning.c tools/mpiexec/spawning.h \
	tools/mpiexec/strays.c tools/mpiexec/strays.h \
	tools/mpiexec/watch.c tools/mpiexec/watch.h \
	tools/mpiexec/words.c tools/mpiexec/words.h \
	tools/mpiexec/worlds.c tools/mpiexec/worlds.h

# The parts of the library that mpiexec shares.
bin_mpiexec_SOURCES += src/shm/estate.c src/shm/extent.c src/shm/pages.c
bin_mpiexec_SOURCES += src/base/support.c src/shm/heap.c src/shm/job.c src/shm/procfs.c \
	src/shm/machine.c src/shm/memcheck.c src/shm/volumes.c src/shm/doorbell.c src/base/threads.c

# The ranks' side of being launched.
libmpi_abi_la_SOURCES += src/shm/exit_status.h src/shm/join.c src/shm/procfs.c src/shm/procfs.h \
	src/shm/memcheck.c src/shm/memcheck.h src/shm/spawn.c src/shm/spawn.h \
	src/shm/volumes.c src/shm/volumes.h

# Tells apart two builds of one version whose shared records may differ.
SHARED_RECORDS = $(sort $(wildcard $(srcdir)/src/shm/*.h)) $(srcdir)/src/p2p/packet.h \
	$(srcdir)/src/coll/board.h $(srcdir)/rma/window.h $(srcdir)/rma/queue.h
layout.h: $(SHARED_RECORDS)
	$(AM_V_GEN)cat $(SHARED_RECORDS) | cksum | sed 's/ .*/"/; s/^/#define LAYOUT_CHECKSUM "/' >$@

BUILT_SOURCES += layout.h
CLEANFILES += layout.h
dist_man_MANS += tools/mpiexec/mpiexec.1

bin/mpirun: bin/mpiexec$(EXEEXT)
	$(AM_V_GEN)ln -sf mpiexec $@

link-mpirun:
	cd '$(DESTDIR)$(bindir)' && ln -sf mpiexec mpirun

unlink-mpirun:
	rm -f '$(DESTDIR)$(bindir)'/mpirun

noinst_DATA += bin/mpirun
CLEANFILES += bin/mpirun
INSTALL_HOOKS += link-mpirun
UNINSTALL_HOOKS += unlink-mpirun
