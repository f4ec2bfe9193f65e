bin_mpiexec_SOURCES += tools/mpiexec/options/config_file.c tools/mpiexec/options/config_file.h \
	tools/mpiexec/options/debug.c tools/mpiexec/options/debug.h tools/mpiexec/options/help.c \
	tools/mpiexec/options/hosts.c tools/mpiexec/options/hosts.h tools/mpiexec/options/options.c \
	tools/mpiexec/options/options.h tools/mpiexec/options/streams.c \
	tools/mpiexec/options/streams.h tools/mpiexec/options/table.c tools/mpiexec/options/table.h \
	tools/mpiexec/options/text_file.c tools/mpiexec/options/text_file.h \
	tools/mpiexec/options/words.c tools/mpiexec/options/words.h
