/* Host lists and host files, as other launchers take them. They may name only this machine.
 *
 * Each function adds the slots that it finds to `*slots`, and returns null or a sentence to free.
 */
#ifndef CHALK_MPIEXEC_OPTIONS_HOSTS_H
#define CHALK_MPIEXEC_OPTIONS_HOSTS_H

char *hosts_read_list(const char *list, int *slots);
char *hosts_read_file(const char *path, int *slots);

#endif
