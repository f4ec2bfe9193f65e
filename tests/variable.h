/* Reads one of MPI_T's counters. */
#include "tests/check.h"

static MPI_T_pvar_session session;

static MPI_T_pvar_handle start_counting(const char *name)
{
    int provided, index, count;
    MPI_T_pvar_handle counter;
    CHECK_OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    CHECK_OK(MPI_T_pvar_session_create(&session));
    CHECK_THAT(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_AGGREGATE, &index) == MPI_SUCCESS,
               "there is no aggregate performance variable called %s", name);
    CHECK_OK(MPI_T_pvar_handle_alloc(session, index, NULL, &counter, &count));
    CHECK_OK(MPI_T_pvar_start(session, counter));
    return counter;
}

static long long count_since_last_time(MPI_T_pvar_handle counter)
{
    unsigned long long value;
    CHECK_OK(MPI_T_pvar_readreset(session, counter, &value));
    return (long long)value;
}
