/* MPICH's extensions. A package must find those that it names, even if it never calls them. */
#include "bindings/mpich/convert.h"

#include <stdio.h>
#include <unistd.h>

#define MPIX_COMM_TYPE_NEIGHBORHOOD 5

/* Packages ask this to tell the two ABIs apart. */
ENTRY(MPI_Abi_get_version, int *major, int *minor)
{
    set_site(CALLER);
    int error = MPI_Abi_get_version(major, minor);
    if (!error)
        *major = *minor = -1;
    return finish(error);
}

/* A neighbourhood is the ranks that see a folder. On one machine, that is all or none. */
static int to_neighborhood(const void *caller, MPI_Info info)
{
    char folder[MPI_MAX_INFO_VAL + 1];
    int length = sizeof folder, is_set = false;
    if (info != MPI_INFO_NULL) {
        set_site(caller);
        MPI_Info_get_string(info, "nbhd_common_dirname", &length, folder, &is_set);
    }
    return is_set && access(folder, F_OK) == 0 ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED;
}

ENTRY(MPI_Comm_split_type, int comm, int split_type, int key, int info, int *newcomm)
{
    int type = split_type == MPIX_COMM_TYPE_NEIGHBORHOOD ? to_neighborhood(CALLER, to_handle(info))
                                                         : to_split_type(split_type);
    MPI_Comm made = NULL;
    set_site(CALLER);
    int error =
        MPI_Comm_split_type(to_handle(comm), type, key, to_handle(info), newcomm ? &made : NULL);
    if (made)
        *newcomm = from_handle(made);
    return finish(error);
}

/* ---- Questions to which the answer is no ---- */

ENTRY(MPIX_Query_cuda_support, void)
{
    return false;
}

SYNONYM(MPIX_Query_hip_support, MPIX_Query_cuda_support);
SYNONYM(MPIX_Query_ze_support, MPIX_Query_cuda_support);

ENTRY(MPIX_GPU_query_support, int gpu_type, int *is_supported)
{
    (void)gpu_type;
    *is_supported = false;
    return MPI_SUCCESS;
}

SYNONYM(MPIX_Comm_test_threadcomm, MPIX_GPU_query_support);

/* ---- Calls that are refused ---- */

static int refuse(const void *caller, const char *name)
{
    char sentence[128];
    snprintf(sentence, sizeof sentence, "%s is an extension of MPICH's, which Chalk MPI lacks",
             name);
    set_site(caller);
    chalk_raise(CHALK_COMM, MPI_COMM_WORLD, MPI_ERR_UNSUPPORTED_OPERATION, sentence);
    return from_error(MPI_ERR_UNSUPPORTED_OPERATION);
}

#define REFUSED(name)                                                                              \
    ENTRY(name, void)                                                                              \
    {                                                                                              \
        return refuse(CALLER, #name);                                                              \
    }

REFUSED(MPIX_Allreduce_enqueue)
REFUSED(MPIX_Allreduce_enqueue_c)
REFUSED(MPIX_Async_get_state)
REFUSED(MPIX_Async_spawn)
REFUSED(MPIX_Async_start)
REFUSED(MPIX_Comm_agree)
REFUSED(MPIX_Comm_failure_ack)
REFUSED(MPIX_Comm_failure_get_acked)
REFUSED(MPIX_Comm_get_failed)
REFUSED(MPIX_Comm_get_stream)
REFUSED(MPIX_Comm_revoke)
REFUSED(MPIX_Comm_shrink)
REFUSED(MPIX_Grequest_class_allocate)
REFUSED(MPIX_Grequest_class_create)
REFUSED(MPIX_Grequest_start)
REFUSED(MPIX_Info_set_hex)
REFUSED(MPIX_Irecv_enqueue)
REFUSED(MPIX_Irecv_enqueue_c)
REFUSED(MPIX_Isend_enqueue)
REFUSED(MPIX_Isend_enqueue_c)
REFUSED(MPIX_Recv_enqueue)
REFUSED(MPIX_Recv_enqueue_c)
REFUSED(MPIX_Request_is_complete)
REFUSED(MPIX_Send_enqueue)
REFUSED(MPIX_Send_enqueue_c)
REFUSED(MPIX_Start_progress_thread)
REFUSED(MPIX_Stop_progress_thread)
REFUSED(MPIX_Stream_comm_create)
REFUSED(MPIX_Stream_comm_create_multiplex)
REFUSED(MPIX_Stream_create)
REFUSED(MPIX_Stream_free)
REFUSED(MPIX_Stream_irecv)
REFUSED(MPIX_Stream_irecv_c)
REFUSED(MPIX_Stream_isend)
REFUSED(MPIX_Stream_isend_c)
REFUSED(MPIX_Stream_progress)
REFUSED(MPIX_Stream_recv)
REFUSED(MPIX_Stream_recv_c)
REFUSED(MPIX_Stream_send)
REFUSED(MPIX_Stream_send_c)
REFUSED(MPIX_Threadcomm_finish)
REFUSED(MPIX_Threadcomm_free)
REFUSED(MPIX_Threadcomm_init)
REFUSED(MPIX_Threadcomm_start)
REFUSED(MPIX_Type_iov)
REFUSED(MPIX_Type_iov_len)
REFUSED(MPIX_Wait_enqueue)
REFUSED(MPIX_Waitall_enqueue)

/* MPICH 3's Fortran library calls these when its memory runs out. */
EXPORT int MPIR_Err_create_code(void);
EXPORT __typeof__(MPIR_Err_create_code) MPIR_Err_return_comm
    __attribute__((alias("MPIR_Err_create_code")));

int MPIR_Err_create_code(void)
{
    die("MPICH's Fortran library is out of memory");
}
