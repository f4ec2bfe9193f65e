/* What the generated native methods use. A Java method's name is in the name of its C function. */
#ifndef CHALK_JAVA_NATIVE_H
#define CHALK_JAVA_NATIVE_H

#include "bindings/chalk_private.h"

#include <jni.h>
#include <stdbool.h>

/* Native methods have their prototypes in Java, and parameters that JNI chose. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Throws, and gives false, unless MPI is running. Otherwise tells the library the program's line.
 */
bool enter_call(JNIEnv *env, const char *name);

/* Throws MPIException unless `error` is MPI_SUCCESS, or a callback has thrown already. */
void throw_on_error(JNIEnv *env, int error);

jlongArray long_array(JNIEnv *env, int length, const jlong *values);

/* sites.c */
void sites_start(JavaVM *machine);
void set_call_site(JNIEnv *env);

/* threads.c */
void threads_start(JavaVM *machine);

#endif
