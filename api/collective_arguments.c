/* Checking the buffers and roots of collective calls. */
#include "api/collective_arguments.h"

#include "src/base/hold.h"
#include "src/base/threads.h"

struct side_names {
    const char *counts, *displacements, *types;
};

int refuse_root(const struct team *team, int root)
{
    const char *name = object_label(team->context.owner);
    int last = team->context.size - 1;
    root = rank_as_passed(root);
    if (team->local)
        return fail(MPI_ERR_ROOT,
                    "root is %d, but must be MPI_ROOT, MPI_PROC_NULL or a rank of the remote "
                    "group of %s, from 0 to %d",
                    root, name, last);
    return fail(MPI_ERR_ROOT, "root is %d, but must be a rank of %s, from 0 to %d", root, name,
                last);
}

int refuse_in_place(const char *argument, const char *rule)
{
    return fail(MPI_ERR_BUFFER, "%s is MPI_IN_PLACE, which %s", argument, rule);
}

int check_counts(struct counts counts, int peers, const char *argument)
{
    TRY(check_array(counts.values, peers, argument));
    for (int i = 0; i < peers; i++)
        if (count_at(counts, i) < 0)
            return fail(MPI_ERR_COUNT, "%s[%d] is %" PRId64 ", but must be 0 or more", argument, i,
                        count_at(counts, i));
    return MPI_SUCCESS;
}

static int list_blocks(const struct side *side, int peers, const struct side_names *names,
                       struct blocks *blocks)
{
    bool typed = side->shape == TYPED_BLOCKS;
    TRY(check_counts(side->counts, peers, names->counts));
    TRY(check_array(side->displacements.values, peers, names->displacements));
    TRY(check_array(side->types, typed ? peers : 0, names->types));

    blocks->list = reallocate(NULL, MAX(peers, 1), sizeof *blocks->list);
    for (int i = 0; i < peers; i++) {
        struct buffer *block = &blocks->list[i];
        MPI_Aint displacement = count_at(side->displacements, i), bytes;
        /* With MPI_BOTTOM, a displacement in bytes may be the whole address. */
        bool absolute = typed && !side->base && displacement >= 4096;
        TRY(resolve_buffer(absolute ? address_plus(NULL, displacement) : side->base,
                           count_at(side->counts, i), typed ? side->types[i] : side->type, block));
        if (typed && threads_multiple)
            hold_until_return(&block->type->object);
        if (__builtin_mul_overflow(displacement, typed ? 1 : block->type->extent, &bytes))
            return fail(MPI_ERR_ARG, "%s[%d] is %" PRId64 ", which is beyond any address space",
                        names->displacements, i, (int64_t)displacement);
        block->base = address_plus(side->base, bytes);
    }
    return MPI_SUCCESS;
}

static bool has_two_lists(const struct collective *collective)
{
    return collective->kind == ALLTOALLV || collective->kind == NEIGHBOR_ALLTOALL;
}

int list_send_side(struct collective *collective, const struct side *side, int peers)
{
    struct side_names names = {"sendcounts", has_two_lists(collective) ? "sdispls" : "displs",
                               "sendtypes"};
    return list_blocks(side, peers, &names, &collective->send);
}

int list_receive_side(struct collective *collective, const struct side *side, int peers)
{
    struct side_names names = {"recvcounts", has_two_lists(collective) ? "rdispls" : "displs",
                               "recvtypes"};
    return list_blocks(side, peers, &names, &collective->receive);
}

int make_collective_request(const struct collective *collective, MPI_Info info,
                            MPI_Request *request)
{
    struct info *unused;
    struct request *made;
    TRY(resolve_hints(info, &unused));
    TRY(collective_request(collective, site_info(current_site())->flags & CALL_PERSISTENT, &made));
    *request = made->object.handle;
    return MPI_SUCCESS;
}
