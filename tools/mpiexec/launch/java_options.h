/* The command line of java, read as its launcher reads it. */
#ifndef CHALK_MPIEXEC_LAUNCH_JAVA_OPTIONS_H
#define CHALK_MPIEXEC_LAUNCH_JAVA_OPTIONS_H

#include "tools/mpiexec/options/words.h"

/* Whether to add --enable-native-access, which JDK 11 refuses. */
enum native_access {
    ACCESS_NOT_NEEDED,
    ACCESS_NEEDED,
    ACCESS_IF_UNDERSTOOD,
};

/* What the command line says of the program. Each is to free, and may be null. */
struct java_start {
    char *class_path;
    char *main; /* a class or a source file; not a jar or a module */
};

/* Puts the jar first on any class path or module path among the options. The program's own
 * arguments stay as they are. `directory` is where java will run, or null. */
struct java_start java_amend_options(struct words *arguments, const char *directory,
                                     const char *jar, enum native_access access);

#endif
