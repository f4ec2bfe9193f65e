/* What mpiexec and its auditor agree on. */
#ifndef CHALK_MPIEXEC_AUDITOR_H
#define CHALK_MPIEXEC_AUDITOR_H

#include "src/shm/foreign.h"

/* Beside the folder of mpiexec, in the build tree and once installed. */
#define AUDITOR_STEM "/libexec/chalk-mpi/auditor"

/* Where the libraries of MPICH's ABI are, and the variable that tells the auditor so. */
#define MPICH_FOLDER "/libexec/chalk-mpi/mpich"
#define MPICH_VARIABLE "CHALK_MPICH_FOLDER"

/* In LD_PRELOAD, what follows this is the auditor's. The loader skips empty names. */
#define PRELOAD_MARK ":::"

/* The auditor runs `$CHALK_MPIEXEC --foreign-library PATH`. EXIT_CANNOT_RUN means "refused". */
#define MPIEXEC_VARIABLE "CHALK_MPIEXEC"
#define FOREIGN_LIBRARY_OPTION "--foreign-library"

/* Takes our entry out of the value of LD_AUDIT, in place. */
static inline void remove_auditor(char *list)
{
    char *kept = list;
    for (const char *next = list; *next;) {
        char *start = kept;
        bool ours = false;
        do {
            ours |= starts_with(next, AUDITOR_STEM);
            *kept++ = *next++;
        } while (*next && next[-1] != ':');
        if (ours)
            kept = start;
    }
    *kept = '\0';
}

#endif
