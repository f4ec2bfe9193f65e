bin_mpiexec_SOURCES += tools/mpiexec/report/deadlock.c tools/mpiexec/report/deadlock.h \
	tools/mpiexec/report/diagnosis.c tools/mpiexec/report/diagnosis.h tools/mpiexec/report/json.c \
	tools/mpiexec/report/json.h tools/mpiexec/report/places.c tools/mpiexec/report/places.h \
	tools/mpiexec/report/report.c tools/mpiexec/report/report.h tools/mpiexec/report/report_file.c \
	tools/mpiexec/report/failed_tests.c tools/mpiexec/report/failed_tests.h \
	tools/mpiexec/report/threads.c tools/mpiexec/report/threads.h \
	tools/mpiexec/report/libraries.c tools/mpiexec/report/libraries.h \
	tools/mpiexec/report/heart.c tools/mpiexec/report/heart.h \
	tools/mpiexec/report/idle_polls.c tools/mpiexec/report/idle_polls.h \
	tools/mpiexec/report/python_methods.c tools/mpiexec/report/python_methods.h \
	tools/mpiexec/report/python_words.c tools/mpiexec/report/python_words.h \
	tools/mpiexec/report/source.c tools/mpiexec/report/source.h \
	tools/mpiexec/report/whereabouts.c tools/mpiexec/report/whereabouts.h

# Backtraces leave out Chalk's own libraries.
bin_mpiexec_CPPFLAGS += -DCORE_LIBRARY='"$(core_library:.la=.so)"' \
	-DFORTRAN_LIBRARY='"$(fortran_library:.la=.so)"' -DJAVA_LIBRARY='"$(java_library:.la=.so)"'

# The parts of the library that reports share.
bin_mpiexec_SOURCES += instruments/report/ignorable.c instruments/report/records.c \
	instruments/report/thread_census.c
nodist_bin_mpiexec_SOURCES = generated/call_table.c
