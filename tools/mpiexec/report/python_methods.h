/* Finds the method of mpi4py that made an MPI call, by reading the script's line. */
#ifndef CHALK_MPIEXEC_REPORT_PYTHON_METHODS_H
#define CHALK_MPIEXEC_REPORT_PYTHON_METHODS_H

#include "tools/mpiexec/report/places.h"

struct method {
    const char *text;     /* as the line has it: "comm.recv" */
    enum call_id meaning; /* CALL_ID_RECV, though the call was MPI_Mprobe */
    bool pickles;
};

/* Null unless the place is Python's, and just one method on its line makes such a call. */
const struct method *method_at(const struct place *place, call_site site);

/* That method, or else the call's own name. */
const char *name_as_written(const struct place *place, call_site site);

/* Whether mpi4py has this call for objects too, with its name in lower case. */
bool has_pickling_form(enum call_id id);

#endif
