/* The calls that make, describe and free windows, and MPI_Alloc_mem. */
#include "api/window_arguments.h"
#include "api_calls.h"
#include "attr/attr.h"
#include "rma/epoch.h"
#include "rma/hints.h"
#include "rma/memory.h"

#include <stdio.h>

static int check_size(MPI_Aint size)
{
    if (size < 0)
        return fail(MPI_ERR_SIZE, "size is %" PRIdPTR ", but must be 0 or more bytes", size);
    return MPI_SUCCESS;
}

static int check_memory(const void *base, MPI_Aint size)
{
    TRY(check_size(size));
    if (!base && size > 0)
        return fail(MPI_ERR_BASE,
                    "base is a null pointer, but size is %" PRIdPTR
                    "; a rank that offers no memory gives size 0",
                    size);
    return MPI_SUCCESS;
}

int api_alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr)
{
    struct info *hints;
    TRY(check_size(size));
    TRY(resolve_hints(info, &hints));
    return memory_allocate(size, hinted_alignment(hints), baseptr);
}

int api_free_mem(void *base)
{
    return base ? memory_free(base) : MPI_SUCCESS;
}

static int create(struct window_plan plan, MPI_Info info, MPI_Comm comm, void **baseptr,
                  MPI_Win *win)
{
    struct comm *members;
    struct info *hints;
    *win = MPI_WIN_NULL;
    TRY(resolve_intracomm(comm, "comm", &members));
    TRY(resolve_hints(info, &hints));
    TRY(baseptr ? check_size(plan.size) : check_memory(plan.base, plan.size));
    if (plan.disp_unit < 1)
        return fail(MPI_ERR_DISP,
                    "disp_unit is %" PRIdPTR ", but must be 1 or more: usually an item's size",
                    plan.disp_unit);
    plan.alignment = hinted_alignment(hints);
    plan.contiguous =
        plan.flavor == MPI_WIN_FLAVOR_SHARED && !info_is_true(hints, "alloc_shared_noncontig");

    struct window *window;
    TRY(window_create(members, &plan, &window));
    hints_init(window, &plan, hints);
    if (baseptr)
        *baseptr = (void *)part_of(window, window->rank)->memory.address;
    *win = window->object.handle;
    return MPI_SUCCESS;
}

int api_win_create(void *base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win *win)
{
    struct window_plan plan = {MPI_WIN_FLAVOR_CREATE, base, size, .disp_unit = disp_unit};
    return create(plan, info, comm, NULL, win);
}

int api_win_allocate(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                     MPI_Win *win)
{
    struct window_plan plan = {MPI_WIN_FLAVOR_ALLOCATE, .size = size, .disp_unit = disp_unit};
    return create(plan, info, comm, baseptr, win);
}

int api_win_allocate_shared(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                            void *baseptr, MPI_Win *win)
{
    struct window_plan plan = {MPI_WIN_FLAVOR_SHARED, .size = size, .disp_unit = disp_unit};
    return create(plan, info, comm, baseptr, win);
}

int api_win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    struct window_plan plan = {MPI_WIN_FLAVOR_DYNAMIC, .disp_unit = 1};
    return create(plan, info, comm, NULL, win);
}

int api_win_free(MPI_Win *win)
{
    struct window *window;
    TRY(RESOLVE(*win, KIND_WIN, &window));
    TRY(epoch_check_all_closed(window));
    TRY(attr_delete_all(&window->object));
    window_free(window);
    *win = MPI_WIN_NULL;
    return MPI_SUCCESS;
}

static COLD int refuse_flavor(const struct window *window, const char *sentence)
{
    record_error(MPI_ERR_RMA_FLAVOR, "%s", sentence);
    error_relate("the window was made by", THIS_PROCESS, window->object.created);
    return MPI_ERR_RMA_FLAVOR;
}

static int resolve_dynamic(MPI_Win win, struct window **window)
{
    TRY(RESOLVE(win, KIND_WIN, window));
    if ((*window)->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return refuse_flavor(*window, "this call needs a window from MPI_Win_create_dynamic");
    return MPI_SUCCESS;
}

int api_win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    struct window *window;
    TRY(resolve_dynamic(win, &window));
    TRY(check_memory(base, size));
    return window_attach(window, base, size);
}

int api_win_detach(MPI_Win win, const void *base)
{
    struct window *window;
    TRY(resolve_dynamic(win, &window));
    return window_detach(window, base);
}

int api_win_shared_query(MPI_Win win, int rank, MPI_Aint *size, MPI_Aint *disp_unit, void *baseptr)
{
    struct window *window;
    TRY(resolve_target(win, rank, "rank", &window));
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return refuse_flavor(window, "a dynamic window has no memory that could be queried");
    if (rank == MPI_PROC_NULL)
        for (rank = 0; rank < window->size - 1 && part_of(window, rank)->memory.bytes == 0;)
            rank++;
    const struct window_part *part = part_of(window, rank);
    char *memory = region_here(window, rank, &part->memory);
    *size = memory ? (MPI_Aint)part->memory.bytes : 0;
    *disp_unit = part->disp_unit;
    *(void **)baseptr = memory;
    return MPI_SUCCESS;
}

int api_win_get_group(MPI_Win win, MPI_Group *group)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    *group = hand_over_group(group_retain(window->group));
    return MPI_SUCCESS;
}

int api_win_set_info(MPI_Win win, MPI_Info info)
{
    struct window *window;
    struct info *hints;
    TRY(RESOLVE(win, KIND_WIN, &window));
    TRY(resolve_hints(info, &hints));
    hints_update(window, hints);
    return MPI_SUCCESS;
}

int api_win_get_info(MPI_Win win, MPI_Info *info_used)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    *info_used = info_hand_over(info_copy(window->hints));
    return MPI_SUCCESS;
}

int api_win_set_name(MPI_Win win, const char *win_name)
{
    struct object *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    object_set_name(window, win_name);
    return MPI_SUCCESS;
}

int api_win_get_name(MPI_Win win, char *win_name, int *resultlen)
{
    const char *name = "MPI_WIN_NULL";
    if (win != MPI_WIN_NULL) {
        struct object *window;
        TRY(RESOLVE(win, KIND_WIN, &window));
        name = window->name ? window->name : "";
    }
    *resultlen = snprintf(win_name, MPI_MAX_OBJECT_NAME, "%s", name);
    return MPI_SUCCESS;
}
