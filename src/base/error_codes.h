/* The names and texts of error classes, and the classes, codes and strings that users add.
 * Chalk's own calls return plain classes as their codes. */
#ifndef CHALK_BASE_ERROR_CODES_H
#define CHALK_BASE_ERROR_CODES_H

#include "src/base/error.h"

/* Each accepts any number. */
int error_class_of(int code);     /* MPI_UNDEFINED if it is no error code */
const char *error_name(int code); /* "MPI_ERR_RANK"; null unless it is predefined */
const char *error_text(int code); /* "invalid rank", or the user's string, or "" */

/* The value of MPI_LASTUSEDCODE. */
int error_last_class(void);

int error_add_class(void);
int error_add_code(int error_class, int *code);
int error_add_string(int code, const char *string);
int error_remove_class(int error_class);
int error_remove_code(int code);
int error_remove_string(int code);

#endif
