/* Finds the code of static libraries in the program, for --ignore-in. */
#ifndef CHALK_REPORT_ARCHIVES_H
#define CHALK_REPORT_ARCHIVES_H

#include "src/base/support.h"

/* Addresses as in the program's file. */
struct code_ranges {
    int count;
    struct code_range {
        uint64_t start, end;
    } * at;
};

/* Adds the program's functions that have the name and the size of one in the archive. Adds none if
 * the file is no archive, or the program has been stripped. */
void find_code_of_archive(const char *path, struct code_ranges *ranges);

#endif
