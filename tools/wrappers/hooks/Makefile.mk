# libmpi_hooks.a, which mpicc --check links into a program. Any compiler may link it, so it has no
# LTO code and no sanitizer's, and it is not signed (see bindings/fortran/origin.h).
hook_sources = tools/wrappers/hooks/accesses.c tools/wrappers/hooks/atomics.c \
	tools/wrappers/hooks/c_library.c tools/wrappers/hooks/fortran_library.c \
	tools/wrappers/hooks/streams.c tools/wrappers/hooks/wide_atomics.c
hook_headers = tools/wrappers/hooks/atomics.h tools/wrappers/hooks/touch.h
hook_objects = $(hook_sources:.c=.o)

# The linker sends the program's calls of these to their __wrap_ functions.
hooked = memcpy memmove memset memcmp strlen strcmp strncmp strcpy strncpy puts fputs printf \
	fprintf sprintf snprintf fread fwrite _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc \
	$(foreach type,integer real complex logical character array,\
	    _gfortran_transfer_$(type) _gfortran_transfer_$(type)_write)

$(hook_objects): %.o: %.c $(hook_headers) instruments/check/hooks.h generated/stamp
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) -O2 -fPIC -fno-lto -fno-sanitize=all -fno-ident -g0 \
	    -fno-builtin -U_FORTIFY_SOURCE -c $< -o $@

.libs/libmpi_hooks.a: $(hook_objects)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $@ && $(AR) crs $@ $^

hooksdir = $(libdir)
hooks_DATA = .libs/libmpi_hooks.a
EXTRA_DIST += $(hook_sources) $(hook_headers)
CLEANFILES += $(hook_objects)
