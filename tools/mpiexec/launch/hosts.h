/* Host lists and host files, as other launchers take them. They may name only this machine.
 *
 * Each function adds the slots that it finds to `*slots`, and returns null or a sentence to free.
 */
#ifndef CHALK_MPIEXEC_LAUNCH_HOSTS_H
#define CHALK_MPIEXEC_LAUNCH_HOSTS_H

#include <stdio.h>

char *hosts_read_list(const char *list, int *slots);
char *hosts_read_file(const char *path, int *slots);
char *hosts_read_stream(FILE *file, const char *name, int *slots);

#endif
