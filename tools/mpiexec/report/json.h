/* Writing text as JSON. */
#ifndef CHALK_MPIEXEC_REPORT_JSON_H
#define CHALK_MPIEXEC_REPORT_JSON_H

#include <stdio.h>

/* In quotes, and safe inside a page's script too. Bytes that are not UTF-8 become U+FFFD. A null
 * pointer gives null. */
void json_string(FILE *file, const char *text);

/* The length of the well-formed UTF-8 sequence that starts here, or 0. */
int utf8_length(const char *text);

#endif
