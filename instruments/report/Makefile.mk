libmpi_abi_la_SOURCES += instruments/report/debugging.c instruments/report/debugging.h \
	instruments/report/describe.c instruments/report/describe.h \
	instruments/report/archives.c instruments/report/archives.h \
	instruments/report/thread_census.c instruments/report/thread_census.h \
	instruments/report/ignorable.c instruments/report/ignorable.h \
	instruments/report/modules.c instruments/report/modules.h \
	instruments/report/finding.c instruments/report/finding.h instruments/report/last_words.c \
	instruments/report/last_words.h instruments/report/near_miss.c instruments/report/near_miss.h \
	instruments/report/python.c instruments/report/python.h instruments/report/python_api.h \
	instruments/report/python_frames.c instruments/report/python_frames.h \
	instruments/report/python_places.c instruments/report/python_places.h instruments/report/records.c \
	instruments/report/records.h instruments/report/statement.c instruments/report/statement.h \
	instruments/report/stuck_threads.c instruments/report/stuck_threads.h
libmpi_abi_la_SOURCES += instruments/report/crash.c instruments/report/crash.h \
	instruments/report/fatal.c instruments/report/fatal.h instruments/report/ignored_errors.c \
	instruments/report/ignored_errors.h instruments/report/overrun.c instruments/report/overrun.h \
	instruments/report/polling.c instruments/report/polling.h instruments/report/spare_stacks.c \
	instruments/report/spare_stacks.h

python_hooks.inc: $(srcdir)/instruments/report/python_hooks.py
	$(AM_V_GEN)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

BUILT_SOURCES += python_hooks.inc
CLEANFILES += python_hooks.inc
EXTRA_DIST += instruments/report/python_hooks.py

# The handlers of crashes and exits must outlive a dlclose.
libmpi_abi_la_LDFLAGS += -Wl,-z,nodelete

# Only in the shared library: in a static link it would replace the C library's.
libmpi_abi_la_LDFLAGS += -Wl,--defsym=pthread_create=chalk_start_thread
