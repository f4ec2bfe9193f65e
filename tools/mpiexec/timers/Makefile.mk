# Preloaded into the ranks of a simulated job. mpiexec looks for it beside the auditor.
EXTRA_DIST += tools/mpiexec/timers/timers.c
auditor_DATA += libexec/chalk-mpi/timers.so

# It goes into programs that were built in any way, so it takes none of the user's flags.
libexec/chalk-mpi/timers.so: tools/mpiexec/timers/timers.c instruments/simulation/timer_hooks.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) -std=c11 $(WARNING_CFLAGS) -O2 -g -fPIC \
	    -shared -fno-sanitize=all -fvisibility=hidden -U_FORTIFY_SOURCE $< -o $@ -ldl
