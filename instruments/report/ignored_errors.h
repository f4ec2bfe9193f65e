/* Calls on files return their errors by default, and many programs never look. That shows when one
 * goes on as if the call had worked, and never asks MPI what an error means. */
#ifndef CHALK_REPORT_IGNORED_ERRORS_H
#define CHALK_REPORT_IGNORED_ERRORS_H

#include "io/file.h"

/* The current call returns an error only because no handler was chosen. `file` may be null. */
void note_file_error(const struct file *file, int error);

/* The current call has set the file's view. */
void note_file_view(const struct file *file);

/* The current call reads or writes the file. */
void note_file_access(const struct file *file);

/* The program asks for an error's class or string. */
void note_error_inquiry(void);

/* It is too late for that. A signal handler may call this. */
void report_ignored_error(void);

#endif
