/* The file of -configfile and --app: a command line, with a line for each part between colons. */
#ifndef CHALK_MPIEXEC_OPTIONS_CONFIG_FILE_H
#define CHALK_MPIEXEC_OPTIONS_CONFIG_FILE_H

#include "tools/mpiexec/options/words.h"

struct config_part {
    struct words words; /* at least one */
    int line;           /* where it begins */
    struct config_part *next;
};

/* Returns null, or a sentence to free. Either way, `*first` is a list to free. */
char *config_file_read(const char *path, struct config_part **first);
void config_parts_free(struct config_part *first);

#endif
