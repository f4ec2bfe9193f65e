bin_mpiexec_SOURCES += tools/mpiexec/output/files.c tools/mpiexec/output/files.h \
	tools/mpiexec/output/lines.c tools/mpiexec/output/lines.h tools/mpiexec/output/names.c \
	tools/mpiexec/output/names.h tools/mpiexec/output/output.c tools/mpiexec/output/output.h
