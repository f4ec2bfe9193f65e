noinst_PROGRAMS += bin/mpiexec
bin_mpiexec_CPPFLAGS = $(AM_CPPFLAGS)
bin_mpiexec_LDADD = -lhwloc -ldw -lelf -lm
bin_mpiexec_SOURCES = tools/mpiexec/main.c tools/mpiexec/watch.c tools/mpiexec/watch.h

# The parts of the library that mpiexec shares.
bin_mpiexec_SOURCES += src/base/seam.c src/base/support.c src/base/threads.c \
	instruments/simulation/agenda.c instruments/simulation/time_queue.c \
	src/shm/cleanup.c src/shm/doorbell.c \
	src/shm/extent.c src/shm/foreign.c src/shm/heap.c src/shm/job.c src/shm/machine.c \
	src/shm/memcheck.c src/shm/outsider.c src/shm/pages.c src/shm/procfs.c src/shm/volumes.c

# Tells apart two builds of one version whose shared records may differ.
SHARED_RECORDS = $(sort $(wildcard $(srcdir)/src/shm/*.h)) $(addprefix $(srcdir)/,src/base/seam.h \
	src/p2p/packet.h src/coll/area.h src/coll/team.h rma/window.h rma/queue.h instruments/notes.h \
	instruments/report/records.h instruments/trace/log.h instruments/simulation/records.h \
	instruments/simulation/flight.h instruments/schedule/records.h)
layout.h: $(SHARED_RECORDS)
	$(AM_V_GEN)cat $(SHARED_RECORDS) | cksum | sed 's/ .*/"/; s/^/#define LAYOUT_CHECKSUM "/' >$@

BUILT_SOURCES += layout.h
CLEANFILES += layout.h
dist_man_MANS += tools/mpiexec/mpiexec.1

bin/mpirun: bin/mpiexec$(EXEEXT)
	$(AM_V_GEN)ln -sf mpiexec $@

# Not through libtool; see install-exec-local in Makefile.am.
installed_mpiexec = $(shell echo mpiexec | sed '$(transform)')

install-mpiexec:
	$(INSTALL_PROGRAM) bin/mpiexec '$(DESTDIR)$(bindir)/$(installed_mpiexec)'
	ln -sf $(installed_mpiexec) '$(DESTDIR)$(bindir)/mpirun'

uninstall-mpiexec:
	rm -f '$(DESTDIR)$(bindir)/$(installed_mpiexec)' '$(DESTDIR)$(bindir)/mpirun'

noinst_DATA += bin/mpirun
CLEANFILES += bin/mpirun
INSTALL_HOOKS += install-mpiexec
UNINSTALL_HOOKS += uninstall-mpiexec
