# Preloaded into the ranks under --check. mpiexec looks for it beside the auditor.
allocator_sources = tools/mpiexec/allocator/allocator.c tools/mpiexec/allocator/records.c \
	tools/mpiexec/allocator/records.h tools/mpiexec/allocator/callers.c \
	tools/mpiexec/allocator/callers.h
EXTRA_DIST += $(allocator_sources)
auditor_DATA += libexec/chalk-mpi/allocator.so

# It goes into programs that were built in any way, so it takes none of the user's flags.
libexec/chalk-mpi/allocator.so: $(allocator_sources) instruments/memory/allocator_hooks.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) -std=c11 $(WARNING_CFLAGS) -O2 -g -fPIC \
	    -shared -pthread -fno-sanitize=all -fno-builtin -fvisibility=hidden -Wl,-z,now \
	    $(filter %.c,$^) -o $@ -ldl
