/* Text files as people save them: with any line ends, a byte order mark, or no final newline. */
#ifndef CHALK_MPIEXEC_OPTIONS_TEXT_FILE_H
#define CHALK_MPIEXEC_OPTIONS_TEXT_FILE_H

#include "tools/mpiexec/options/words.h"

/* Adds the file's lines, without their ends. Returns null, or a sentence to free. */
char *text_file_read(const char *path, struct words *lines);

/* Takes `problem`, and returns it with "PATH:LINE: " before it. Null stays null. */
char *at_line(const char *path, int line, char *problem);

#endif
