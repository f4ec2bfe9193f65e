# The static libraries. Each holds one object, made of the shared library's, in which only the
# exported names are left: a program may have a `die` or a `job` of its own.
EXTRA_DIST += tools/packages/static.ld.in

# libtool keeps the object of a .lo file in the .libs/ beside it.
objects_of = $(foreach file,$(filter %.lo,$(1)),$(dir $(file)).libs/$(notdir $(file:.lo=.o)))

# $(call join_objects,LO-FILES,PRIORITY-OF-CONSTRUCTORS)
# The compiler's signature goes, as it would pass for the program's (see bindings/fortran/origin.h).
join_objects = $(MKDIR_P) static && cd static && rm -f ../$@ && \
	sed -e 's/[@]name@/$(<:.la=)/' -e 's/[@]priority@/$(2)/' \
	    '$(abs_srcdir)/tools/packages/static.ld.in' >$(<:.la=.ld) && \
	$(CC) $(CFLAGS) $(NO_LTO_OUTPUT) -fno-sanitize=all -r -nostdlib -Wl,-T,$(<:.la=.ld) \
	    -o $(<:.la=.o) $(addprefix ../,$(call objects_of,$(1))) && \
	$(OBJCOPY) --localize-hidden --strip-debug --remove-section=.comment $(<:.la=.o) && \
	$(AR) crs ../$@ $(<:.la=.o)

.libs/libmpi_abi.a: libmpi_abi.la tools/packages/static.ld.in
	$(AM_V_GEN)$(call join_objects,$(libmpi_abi_la_OBJECTS),00090)

.libs/libmpifort_abi.a: libmpifort_abi.la tools/packages/static.ld.in
	$(AM_V_GEN)$(call join_objects,$(libmpifort_abi_la_OBJECTS) $(libmpifort_abi_la_LIBADD),00091)

staticdir = $(libdir)
static_DATA =
if STATIC
static_DATA += .libs/libmpi_abi.a
if FORTRAN
static_DATA += .libs/libmpifort_abi.a
endif
endif
CLEANFILES += static/*
