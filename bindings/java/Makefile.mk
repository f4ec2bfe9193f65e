java_sources = $(wildcard $(srcdir)/bindings/java/mpi/*.java)
old_java_sources = $(wildcard $(srcdir)/bindings/java/old/mpi/*.java)

EXTRA_DIST += bindings/java/mpi bindings/java/old bindings/java/mpijavac.in \
	bindings/java/java.sh generated/java.stamp generated/Calls.java
MAINTAINERCLEANFILES += generated/java.stamp generated/Calls.java generated/java_calls.c

generated/java.stamp: $(generator_inputs) $(java_sources) $(srcdir)/mpi.h
	$(AM_V_GEN)PYTHONPATH=$(srcdir) $(PYTHON) -B -m bindings.generator.java generated $(java_sources)
	@touch $@

generated/Calls.java generated/java_calls.c: generated/java.stamp
	@:

java_library = libmpi_java.la

if JAVA
shared_libraries += $(java_library)
libmpi_java_la_SOURCES = bindings/java/native.c bindings/java/native.h bindings/java/sites.c \
	bindings/java/threads.c generated/java_calls.c
libmpi_java_la_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
libmpi_java_la_LDFLAGS = $(as_shared) -avoid-version $(link_to_neighbour)
EXTRA_libmpi_java_la_DEPENDENCIES = libmpi_abi.la

# The jar finds its native half in its own folder, both in the build tree and once installed.
jardir = $(libdir)
jar_DATA = .libs/mpi.jar .libs/mpi-1.2.jar

# old/ has names that differ from others only by case, as Cartcomm and CartComm do. Its classes are
# kept apart until they are in the jar, for file systems that ignore case.
run_javac = $(JAVAC) -J-XX:TieredStopAtLevel=1 --release 11 -implicit:none
newer_classes = Count File Info Message Struct Version Win
.libs/mpi.jar: generated/Calls.java $(java_sources) $(old_java_sources)
	$(AM_V_GEN)rm -rf classes && $(MKDIR_P) classes/new classes/old .libs && \
	$(run_javac) -d classes/new -sourcepath $(srcdir)/bindings/java/old $< $(java_sources) && \
	$(JAR) cf classes/mpi.jar -C classes/new mpi && \
	$(run_javac) -d classes/old -cp classes/mpi.jar $(old_java_sources) && \
	$(JAR) uf classes/mpi.jar -C classes/old mpi && \
	rm $(foreach name,$(newer_classes),classes/new/mpi/$(name).class) && \
	$(JAR) cf .libs/mpi-1.2.jar -C classes/new mpi -C classes/old mpi && \
	mv classes/mpi.jar $@ && rm -r classes

.libs/mpi-1.2.jar: .libs/mpi.jar
	@:

# mpiexec finds this from the jar's folder.
java_wrapperdir = $(libdir)/chalk-mpi/bin
java_wrapper_SCRIPTS = .libs/chalk-mpi/bin/java

.libs/chalk-mpi/bin/java: bindings/java/java.sh
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(INSTALL_SCRIPT) $< $@

bin/mpijavac: bindings/java/mpijavac.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's|[@]JAVAC@|$(JAVAC)|' $< >$@ && chmod +x $@

# mpijavac and mpiexec find the jar through this link, from their own folder.
libexec/chalk-mpi/mpi.jar: | .libs/mpi.jar
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ln -sfr .libs/mpi.jar $@

link-jar:
	$(MKDIR_P) '$(DESTDIR)$(auditordir)' && ln -sfr '$(DESTDIR)$(jardir)/mpi.jar' '$(DESTDIR)$(auditordir)'

unlink-jar:
	rm -f '$(DESTDIR)$(auditordir)/mpi.jar'

bin_SCRIPTS += bin/mpijavac
noinst_DATA += libexec/chalk-mpi/mpi.jar
INSTALL_HOOKS += link-jar
UNINSTALL_HOOKS += unlink-jar
CLEANFILES += bin/mpijavac libexec/chalk-mpi/mpi.jar $(jar_DATA) $(java_wrapper_SCRIPTS)
endif
