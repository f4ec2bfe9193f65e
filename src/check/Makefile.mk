libmpi_abi_la_SOURCES += src/shm/report.c src/shm/report.h \
	src/check/buffers.c src/check/buffers.h \
	src/check/check.c src/check/check.h \
	src/check/collectives.c src/check/leaks.c src/check/messages.c \
	src/check/contents.c src/check/contents.h \
	src/check/footprint.c src/check/footprint.h \
	src/check/wildcards.c src/check/wildcards.h \
	src/check/describe.c src/check/describe.h \
	src/check/finding.c src/check/finding.h \
	src/check/last_words.c src/check/last_words.h \
	src/check/near_miss.c src/check/near_miss.h \
	src/check/python.c src/check/python.h \
	src/check/statement.c src/check/statement.h \
	src/check/stuck_threads.c src/check/stuck_threads.h

# The handlers of crashes and exits must outlive a dlclose.
libmpi_abi_la_LDFLAGS += -Wl,-z,nodelete

bin_mpiexec_SOURCES += src/shm/report.c \
	tools/mpiexec/deadlock.c tools/mpiexec/deadlock.h \
	tools/mpiexec/diagnosis.c tools/mpiexec/diagnosis.h \
	tools/mpiexec/json.c tools/mpiexec/json.h \
	tools/mpiexec/places.c tools/mpiexec/places.h \
	tools/mpiexec/report.c tools/mpiexec/report.h tools/mpiexec/report_file.c \
	tools/mpiexec/whereabouts.c tools/mpiexec/whereabouts.h
nodist_bin_mpiexec_SOURCES = generated/call_table.c
