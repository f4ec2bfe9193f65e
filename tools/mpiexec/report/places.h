/* Turns a rank's addresses into source lines, with libdw. It works after the rank has gone, from
 * the list that publish_modules left. All strings live as long as mpiexec. */
#ifndef CHALK_MPIEXEC_REPORT_PLACES_H
#define CHALK_MPIEXEC_REPORT_PLACES_H

#include "src/base/call.h"

/* Which of Chalk's libraries a place is in. */
enum own_library {
    NOT_IN_CHALK,
    IN_CORE,
    IN_FORTRAN_BINDINGS,
    IN_JAVA_BINDINGS,
    IN_MPICH_BINDINGS, /* ours for C, or MPICH's own for another language */
};

struct place {
    const char *text;     /* "halo.c:12", or else "exchange() in halo", or else "" */
    const char *file;     /* as the compiler was given it; null without debug information */
    int line;             /* or 0 */
    const char *function; /* or null */
    const char *module;   /* the path of the program or library, or null */
    enum own_library library;
    const struct place *inlined_at; /* where `function` was called, if it was inlined */
    bool is_python;

    /* For source.c. Either may be null. */
    const char *source;   /* the whole path of `file` */
    const char *compiled; /* the program, library or class that was made from it */
};

/* Never null. A plain return address will do for a site. Answers are kept, so asking is cheap. */
const struct place *place_of(int process, call_site site);

/* A copy of a record's text, to free, with each place_phrase in it spelled out. */
char *spell_out_places(const char *text);

#endif
