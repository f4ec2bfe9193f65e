/* Put, get, the accumulate calls, and their forms with requests. */
#include "api/entry.h"
#include "api/window_arguments.h"
#include "api_calls.h"
#include "rma/access.h"
#include "src/p2p/request.h"

#include <limits.h>

/* Nothing is copied to or from MPI_PROC_NULL, and stencil codes pass it null buffers. */
static inline int resolve_local(const void *base, MPI_Count count, MPI_Datatype datatype, int rank,
                                struct buffer *buffer)
{
    return resolve_buffer(base, rank == MPI_PROC_NULL && count > 0 ? 0 : count, datatype, buffer);
}

/* Starts an access that has neither a source nor a result yet. */
static inline int resolve_access(enum action action, int rank, MPI_Aint displacement,
                                 MPI_Count count, MPI_Datatype datatype, MPI_Win win,
                                 struct window **window, struct access *access)
{
    access->action = action;
    access->rank = rank;
    access->displacement = displacement;
    access->source.type = access->result.type = NULL;
    access->op = NULL;
    TRY(resolve_target(win, rank, "target_rank", window));
    if (UNLIKELY(displacement < 0) && rank != MPI_PROC_NULL)
        return fail(MPI_ERR_DISP, "target_disp is %" PRIdPTR ", but must be 0 or more",
                    displacement);
    /* The target's base is not known yet, and any address will do for the checks. */
    return resolve_local(*window, count, datatype, rank, &access->target);
}

static COLD int refuse_truncation(const struct buffer *from, const char *giver,
                                  const struct buffer *to, const char *taker)
{
    char given[128], room[128];
    type_describe(from->type, from->count, given, sizeof given);
    type_describe(to->type, to->count, room, sizeof room);
    return fail(MPI_ERR_TRUNCATE,
                "the %s's data is %s (%zu bytes), but the %s has room for only %s (%zu bytes)",
                giver, given, buffer_bytes(from), taker, room, buffer_bytes(to));
}

static inline int resolve_source(const void *base, MPI_Count count, MPI_Datatype datatype,
                                 struct access *access)
{
    TRY(resolve_local(base, count, datatype, access->rank, &access->source));
    access->bytes = buffer_bytes(&access->source);
    if (UNLIKELY(access->bytes > buffer_bytes(&access->target)))
        return refuse_truncation(&access->source, "origin", &access->target, "target");
    return MPI_SUCCESS;
}

static inline int resolve_result(void *base, MPI_Count count, MPI_Datatype datatype,
                                 struct access *access)
{
    TRY(resolve_local(base, count, datatype, access->rank, &access->result));
    access->bytes = buffer_bytes(&access->target);
    if (UNLIKELY(access->bytes > buffer_bytes(&access->result)))
        return refuse_truncation(&access->target, "target", &access->result,
                                 access->action == ACTION_GET ? "origin" : "result");
    return MPI_SUCCESS;
}

static inline int resolve_operator(MPI_Op op, struct access *access)
{
    TRY(RESOLVE(op, KIND_OP, &access->op));
    /* mpi4py pairs any operator with an empty buffer of bytes. */
    if (UNLIKELY(access->target.count == 0) && access->op->operation != OP_USER)
        return MPI_SUCCESS;
    return op_check_accumulate(access->op, access->target.type);
}

/* Types that the machine holds alike, such as MPI_INT and MPI_INT32_T, may stand for each other. */
static inline int check_elements(const struct buffer *local, const char *argument,
                                 const struct access *access)
{
    const struct type *ours = local->type->basic, *theirs = access->target.type->basic;
    if (LIKELY(ours == theirs) || buffer_bytes(local) == 0 || buffer_bytes(&access->target) == 0)
        return MPI_SUCCESS;
    TRY(op_check_accumulate(access->op, local->type));
    if (ours->size == theirs->size && ours->format == theirs->format)
        return MPI_SUCCESS;
    return fail(MPI_ERR_TYPE, "%s consists of %s and target_datatype of %s, but they must agree",
                argument, object_label(&ours->object), object_label(&theirs->object));
}

static inline int make_now(struct window *window, struct access *access, MPI_Request request)
{
    if (access->rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    access->request = request;
    return window_access(window, access);
}

/* The forms with a request are over when they return, like the others. */
static inline int make(struct window *window, struct access *access, MPI_Request *request)
{
    if (!request)
        return make_now(window, access, NULL);
    /* A local flush checks for the lock, and lets the others run if this is a polling loop. */
    if (access->rank != MPI_PROC_NULL)
        TRY(epoch_flush(window, access->rank, false));
    struct object *made = &request_new_complete(&window->object)->object;
    int error = make_now(window, access, made->handle);
    if (error)
        object_withdraw(made);
    else
        *request = made->handle;
    return error;
}

int api_rput(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
             int target_rank, MPI_Aint target_disp, MPI_Count target_count,
             MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request)
{
    struct window *window;
    struct access access;
    TRY(resolve_access(ACTION_PUT, target_rank, target_disp, target_count, target_datatype, win,
                       &window, &access));
    TRY(resolve_source(origin_addr, origin_count, origin_datatype, &access));
    return make(window, &access, request);
}

int api_rget(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
             int target_rank, MPI_Aint target_disp, MPI_Count target_count,
             MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request)
{
    struct window *window;
    struct access access;
    TRY(resolve_access(ACTION_GET, target_rank, target_disp, target_count, target_datatype, win,
                       &window, &access));
    TRY(resolve_result(origin_addr, origin_count, origin_datatype, &access));
    return make(window, &access, request);
}

int api_raccumulate(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                    int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    struct window *window;
    struct access access;
    TRY(resolve_access(ACTION_ACCUMULATE, target_rank, target_disp, target_count, target_datatype,
                       win, &window, &access));
    TRY(resolve_source(origin_addr, origin_count, origin_datatype, &access));
    TRY(resolve_operator(op, &access));
    if (UNLIKELY(op == MPI_NO_OP))
        return fail(MPI_ERR_OP, "op is MPI_NO_OP, which is only for calls that fetch a result, "
                                "such as MPI_Get_accumulate");
    TRY(check_elements(&access.source, "origin_datatype", &access));
    return make(window, &access, request);
}

int api_rget_accumulate(const void *origin_addr, MPI_Count origin_count,
                        MPI_Datatype origin_datatype, void *result_addr, MPI_Count result_count,
                        MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
                        MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                        MPI_Win win, MPI_Request *request)
{
    struct window *window;
    struct access access;
    TRY(resolve_access(ACTION_GET_ACCUMULATE, target_rank, target_disp, target_count,
                       target_datatype, win, &window, &access));
    TRY(resolve_operator(op, &access));
    TRY(resolve_result(result_addr, result_count, result_datatype, &access));
    TRY(check_elements(&access.result, "result_datatype", &access));
    if (op != MPI_NO_OP) {
        TRY(resolve_source(origin_addr, origin_count, origin_datatype, &access));
        TRY(check_elements(&access.source, "origin_datatype", &access));
    }
    /* The whole target is fetched, also where a short origin leaves it as it is. */
    if (UNLIKELY(access.bytes < buffer_bytes(&access.target))) {
        struct access fetch = access;
        fetch.op = predefined_op(MPI_NO_OP);
        fetch.source.type = NULL;
        fetch.bytes = buffer_bytes(&access.target);
        TRY(epoch_admit(window, access.rank));
        TRY(access_make(window, &fetch));
    }
    return make(window, &access, request);
}

/* The fast path for one dense type on both sides: where the target's bytes are, or else null.
 * Whatever is unusual or wrong takes the long way, which explains it. */
static inline char *reach(const void *local, MPI_Count count, const struct type *type, int rank,
                          MPI_Aint displacement, const struct window *window)
{
    if (!window || !type || !type->predefined || !type->dense || calls_need_care ||
        (uint64_t)count > INT_MAX || (uintptr_t)local <= (uintptr_t)MPI_IN_PLACE)
        return NULL;
    return window_reach(window, rank, displacement, count * type->size);
}

int api_put(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
            int target_rank, MPI_Aint target_disp, MPI_Count target_count,
            MPI_Datatype target_datatype, MPI_Win win)
{
    const struct type *type = object_find(target_datatype, KIND_DATATYPE);
    char *target = reach(origin_addr, target_count, type, target_rank, target_disp,
                         object_find(win, KIND_WIN));
    if (target && origin_datatype == target_datatype && origin_count == target_count) {
        move_bytes(target, origin_addr, target_count * type->size);
        return MPI_SUCCESS;
    }
    return api_rput(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                    target_count, target_datatype, win, NULL);
}

int api_get(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
            int target_rank, MPI_Aint target_disp, MPI_Count target_count,
            MPI_Datatype target_datatype, MPI_Win win)
{
    const struct type *type = object_find(target_datatype, KIND_DATATYPE);
    const char *target = reach(origin_addr, target_count, type, target_rank, target_disp,
                               object_find(win, KIND_WIN));
    if (target && origin_datatype == target_datatype && origin_count == target_count) {
        move_bytes(origin_addr, target, target_count * type->size);
        return MPI_SUCCESS;
    }
    return api_rget(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                    target_count, target_datatype, win, NULL);
}

int api_accumulate(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return api_raccumulate(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                           target_count, target_datatype, op, win, NULL);
}

int api_get_accumulate(const void *origin_addr, MPI_Count origin_count,
                       MPI_Datatype origin_datatype, void *result_addr, MPI_Count result_count,
                       MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
                       MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return api_rget_accumulate(origin_addr, origin_count, origin_datatype, result_addr,
                               result_count, result_datatype, target_rank, target_disp,
                               target_count, target_datatype, op, win, NULL);
}

static inline int check_predefined(const struct type *type)
{
    if (UNLIKELY(!type->predefined))
        return fail(MPI_ERR_TYPE,
                    "datatype is a derived one, but this call needs a predefined one");
    return MPI_SUCCESS;
}

static __attribute__((noinline)) int fetch_and_op(const void *origin_addr, void *result_addr,
                                                  MPI_Datatype datatype, int target_rank,
                                                  MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    struct window *window;
    struct access access;
    TRY(resolve_access(ACTION_GET_ACCUMULATE, target_rank, target_disp, 1, datatype, win, &window,
                       &access));
    TRY(check_predefined(access.target.type));
    TRY(resolve_operator(op, &access));
    TRY(resolve_result(result_addr, 1, datatype, &access));
    if (op != MPI_NO_OP)
        TRY(resolve_source(origin_addr, 1, datatype, &access));
    return make(window, &access, NULL);
}

/* Nearly all of these calls count something. */
int api_fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                     int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    const struct window *window = object_find(win, KIND_WIN);
    const struct type *type = object_find(datatype, KIND_DATATYPE);
    char *target = reach(result_addr, 1, type, target_rank, target_disp, window);
    if (!target || op != MPI_SUM || type->family != FAMILY_INTEGER || type->size > 8 ||
        (uintptr_t)origin_addr <= (uintptr_t)MPI_IN_PLACE)
        return fetch_and_op(origin_addr, result_addr, datatype, target_rank, target_disp, op, win);
    access_fetch_and_add(part_of(window, target_rank), target, origin_addr, result_addr,
                         type->size);
    return MPI_SUCCESS;
}

int api_compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                         MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win)
{
    struct window *window;
    struct access access;
    struct buffer expected;
    TRY(resolve_access(ACTION_COMPARE_AND_SWAP, target_rank, target_disp, 1, datatype, win, &window,
                       &access));
    const struct type *type = access.target.type;
    TRY(check_predefined(type));
    if (UNLIKELY(type->family == FAMILY_REAL || type->family == FAMILY_COMPLEX ||
                 type->family == FAMILY_PAIR))
        return fail(MPI_ERR_TYPE,
                    "datatype is %s, but must be an integer type, a logical type or MPI_BYTE",
                    object_label(&type->object));
    TRY(resolve_source(origin_addr, 1, datatype, &access));
    TRY(resolve_local(compare_addr, 1, datatype, target_rank, &expected));
    TRY(resolve_result(result_addr, 1, datatype, &access));
    access.expected = compare_addr;
    return make(window, &access, NULL);
}
