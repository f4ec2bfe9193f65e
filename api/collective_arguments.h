/* What the collective calls share: checks, and the choice between their three forms.
 *
 * The three share one api_ function, which has the arguments of the persistent form. The entries of
 * the other two pass it MPI_INFO_NULL, and the blocking one a null request.
 */
#ifndef CHALK_API_COLLECTIVE_ARGUMENTS_H
#define CHALK_API_COLLECTIVE_ARGUMENTS_H

#include "api/arguments.h"
#include "comm/comm.h"
#include "src/coll/collective.h"

#include <stdlib.h>

/* One side of a collective, as the user gave it. */
struct side {
    enum {
        ONE_BLOCK,
        EQUAL_BLOCKS,
        VARIED_BLOCKS, /* the v forms */
        TYPED_BLOCKS,  /* the w forms, whose displacements are in bytes */
    } shape;
    const void *base;
    MPI_Count count;
    MPI_Datatype type;
    struct counts counts, displacements;
    const MPI_Datatype *types;
};

static inline struct side one_block(const void *base, MPI_Count count, MPI_Datatype type)
{
    return (struct side){ONE_BLOCK, base, count, .type = type};
}

static inline struct side equal_blocks(const void *base, MPI_Count count, MPI_Datatype type)
{
    return (struct side){EQUAL_BLOCKS, base, count, .type = type};
}

static inline struct side varied_blocks(const void *base, struct counts counts,
                                        struct counts displacements, MPI_Datatype type)
{
    return (struct side){VARIED_BLOCKS, base, 0, type, counts, displacements, NULL};
}

static inline struct side typed_blocks(const void *base, struct counts counts,
                                       struct counts displacements, const MPI_Datatype *types)
{
    return (struct side){TYPED_BLOCKS, base, 0, NULL, counts, displacements, types};
}

/* For the v and w forms. */
int list_send_side(struct collective *collective, const struct side *side, int peers);
int list_receive_side(struct collective *collective, const struct side *side, int peers);

INLINE int resolve_even_side(struct side side, int peers, struct blocks *blocks)
{
    /* Without neighbours there is no buffer. */
    TRY(resolve_buffer(side.base, peers ? side.count : MIN(side.count, 0), side.type,
                       &blocks->first));
    if (side.shape == EQUAL_BLOCKS)
        blocks->stride = blocks->first.count * blocks->first.type->extent;
    return MPI_SUCCESS;
}

/* Each checks a side that has a block for each of `peers`, and describes it in the collective. */
INLINE int resolve_send_side(struct collective *collective, struct side side, int peers)
{
    return side.shape >= VARIED_BLOCKS ? list_send_side(collective, &side, peers)
                                       : resolve_even_side(side, peers, &collective->send);
}

INLINE int resolve_receive_side(struct collective *collective, struct side side, int peers)
{
    return side.shape >= VARIED_BLOCKS ? list_receive_side(collective, &side, peers)
                                       : resolve_even_side(side, peers, &collective->receive);
}

int check_counts(struct counts counts, int peers, const char *argument);

COLD int refuse_root(const struct team *team, int root);
COLD int refuse_in_place(const char *argument, const char *rule);

/* For the two buffers of one rank, when neither is MPI_IN_PLACE. */
static inline int check_distinct(struct buffer send, struct buffer receive, const char *in_place)
{
    if (UNLIKELY(send.base == receive.base) && send.type == receive.type &&
        buffer_bytes(&send) > 0 && buffer_bytes(&receive) > 0)
        return fail(MPI_ERR_BUFFER,
                    "sendbuf and recvbuf share memory, which is not allowed; to use one buffer "
                    "for both, pass MPI_IN_PLACE as %s",
                    in_place);
    return MPI_SUCCESS;
}

static inline void free_lists(struct collective *collective)
{
    if (collective->send.list || collective->receive.list) {
        free(collective->send.list);
        free(collective->receive.list);
    }
}

/* For a `struct collective` on the stack: frees its lists however the function returns. */
#define OWNS_LISTS __attribute__((cleanup(free_lists)))

static inline int resolve_team(MPI_Comm handle, struct collective *collective)
{
    struct comm *comm;
    TRY(RESOLVE(handle, KIND_COMM, &comm));
    collective->team = &comm->team;
    return MPI_SUCCESS;
}

static inline int resolve_root(int root, struct collective *collective)
{
    const struct team *team = collective->team;
    collective->root = root;
    if (LIKELY(root >= 0 && root < team->context.size) ||
        (team->local && (root == MPI_ROOT || root == MPI_PROC_NULL)))
        return MPI_SUCCESS;
    return failure(refuse_root(team, root));
}

int make_collective_request(const struct collective *collective, MPI_Info info,
                            MPI_Request *request);

/* Runs, starts or prepares the collective, as the current call's form asks. */
static inline int carry_out(const struct collective *collective, MPI_Info info,
                            MPI_Request *request)
{
    return request ? make_collective_request(collective, info, request)
                   : collective_run(collective);
}

#endif
