/* Error codes, and the calls and variables through which a program converts between languages. */
#include "bindings/mpich/convert.h"

/* The codes that a program adds follow MPI_ERR_LASTCODE, which differs. The two runs swap. */
static int swap_added_codes(int code)
{
    const unsigned ours = MPI_ERR_LASTCODE + 1, theirs = 0x40000000, run = 1 << 24;
    return (unsigned)code - ours < run     ? (int)(code - ours + theirs)
           : (unsigned)code - theirs < run ? (int)(code - theirs + ours)
                                           : code;
}

int to_error(int code)
{
    return to_predefined_error(swap_added_codes(code));
}

int from_error(int code)
{
    return swap_added_codes(from_predefined_error(code));
}

/* ---- Handles: an int is the same in every language ---- */

#define INT_HANDLE(kind)                                                                           \
    ENTRY(MPI_##kind##_c2f, int handle)                                                            \
    {                                                                                              \
        return handle;                                                                             \
    }                                                                                              \
    SYNONYM(MPI_##kind##_f2c, MPI_##kind##_c2f);                                                   \
    SYNONYM(MPI_##kind##_toint, MPI_##kind##_c2f);                                                 \
    SYNONYM(MPI_##kind##_fromint, MPI_##kind##_c2f)

INT_HANDLE(Comm);
INT_HANDLE(Errhandler);
INT_HANDLE(Group);
INT_HANDLE(Info);
INT_HANDLE(Message);
INT_HANDLE(Op);
INT_HANDLE(Request);
INT_HANDLE(Session);
INT_HANDLE(Type);
INT_HANDLE(Win);

ENTRY(MPI_File_c2f, MPI_File file)
{
    return file == MPICH_FILE_NULL ? 0 : MPI_File_toint(file);
}

TYPED_ENTRY(MPI_File, MPI_File_f2c, int file)
{
    return file ? MPI_File_fromint(file) : MPICH_FILE_NULL;
}

SYNONYM(MPI_File_toint, MPI_File_c2f);
SYNONYM(MPI_File_fromint, MPI_File_f2c);

/* ---- Statuses have one layout in every language too ---- */

ENTRY(MPI_Status_c2f, const struct mpich_status *from, struct mpich_status *to)
{
    if (!is_status(from) || !is_status(to))
        return from_error(MPI_ERR_ARG);
    *to = *from;
    return MPI_SUCCESS;
}

SYNONYM(MPI_Status_f2c, MPI_Status_c2f);
SYNONYM(MPI_Status_c2f08, MPI_Status_c2f);
SYNONYM(MPI_Status_f082c, MPI_Status_c2f);
SYNONYM(MPI_Status_f2f08, MPI_Status_c2f);
SYNONYM(MPI_Status_f082f, MPI_Status_c2f);

ENTRY(MPI_Status_get_error, const struct mpich_status *status, int *error)
{
    MPI_Status ours = {.MPI_ERROR = is_status(status) ? status->error : 0};
    set_site(CALLER);
    return finish(MPI_Status_get_error(is_status(status) ? &ours : NULL, error));
}

/* ---- Constants that are variables for MPICH ---- */

EXPORT int *const mpich_unweighted __asm__("MPI_UNWEIGHTED") = MPI_UNWEIGHTED;
EXPORT int *const mpich_weights_empty __asm__("MPI_WEIGHTS_EMPTY") = MPI_WEIGHTS_EMPTY;
EXPORT void *const mpich_all_handles __asm__("MPI_T_PVAR_ALL_HANDLES") = MPI_T_PVAR_ALL_HANDLES;

/* MPICH's Fortran library sets the first two, and knows its markers by the addresses of the rest.
 */
EXPORT MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
EXPORT struct mpich_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
EXPORT MPI_F08_status *MPI_F08_STATUS_IGNORE, *MPI_F08_STATUSES_IGNORE;
EXPORT int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
EXPORT int *MPIR_C_MPI_UNWEIGHTED, *MPIR_C_MPI_WEIGHTS_EMPTY;
EXPORT int MPIR_fortran_true = 1, MPIR_fortran_false = 0;

/* Not initialisers, since the Fortran library's own definitions of these take the place of ours. */
__attribute__((constructor)) static void set_fortran_markers(void)
{
    MPI_F08_STATUS_IGNORE = (void *)&MPIR_F08_MPI_STATUS_IGNORE_OBJ;
    MPI_F08_STATUSES_IGNORE = (void *)&MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
    MPIR_C_MPI_UNWEIGHTED = MPI_UNWEIGHTED;
    MPIR_C_MPI_WEIGHTS_EMPTY = MPI_WEIGHTS_EMPTY;
}
