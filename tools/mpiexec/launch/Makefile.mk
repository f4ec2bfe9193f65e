bin_mpiexec_SOURCES += tools/mpiexec/launch/binding.c tools/mpiexec/launch/binding.h \
	tools/mpiexec/launch/broadcast.c tools/mpiexec/launch/broadcast.h \
	tools/mpiexec/launch/fates.c tools/mpiexec/launch/fates.h \
	tools/mpiexec/launch/command.c tools/mpiexec/launch/command.h tools/mpiexec/launch/debugger.c \
	tools/mpiexec/launch/debugger.h tools/mpiexec/launch/ending.c tools/mpiexec/launch/ending.h \
	tools/mpiexec/launch/java.c tools/mpiexec/launch/java.h tools/mpiexec/launch/java_options.c \
	tools/mpiexec/launch/java_options.h tools/mpiexec/launch/lifeline.c \
	tools/mpiexec/launch/lifeline.h tools/mpiexec/launch/linking.c tools/mpiexec/launch/linking.h \
	tools/mpiexec/launch/preloading.c tools/mpiexec/launch/preloading.h \
	tools/mpiexec/launch/rank_variables.c tools/mpiexec/launch/rank_variables.h \
	tools/mpiexec/launch/ranks.c tools/mpiexec/launch/ranks.h tools/mpiexec/launch/reruns.c \
	tools/mpiexec/launch/reruns.h tools/mpiexec/launch/simulation.c \
	tools/mpiexec/launch/simulation.h tools/mpiexec/launch/spawning.c \
	tools/mpiexec/launch/spawning.h tools/mpiexec/launch/strays.c tools/mpiexec/launch/strays.h \
	tools/mpiexec/launch/topology.c tools/mpiexec/launch/topology.h tools/mpiexec/launch/worlds.c \
	tools/mpiexec/launch/worlds.h

gdb_commands.inc: $(srcdir)/tools/mpiexec/launch/gdb_commands.py
	$(AM_V_GEN)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

BUILT_SOURCES += gdb_commands.inc
CLEANFILES += gdb_commands.inc
EXTRA_DIST += tools/mpiexec/launch/gdb_commands.py
