/* The arguments that point to memory, but are no buffers of data: arrays, results and strings. */
#include "comm/topology.h"
#include "instruments/check/memory.h"
#include "instruments/check/memory_use.h"

#include <string.h>

/* 0 if the call has no such argument. */
static MPI_Count number_named(const struct call *call, enum parameter_id id)
{
    const union argument *argument = argument_named(call, id);
    return argument ? argument->number : 0;
}

static bool is_neighborly_call(const struct call *call)
{
    switch (site_base_id(call->site)) {
    case CALL_ID_NEIGHBOR_ALLGATHERV:
    case CALL_ID_INEIGHBOR_ALLGATHERV:
    case CALL_ID_NEIGHBOR_ALLGATHERV_INIT:
    case CALL_ID_NEIGHBOR_ALLTOALLV:
    case CALL_ID_INEIGHBOR_ALLTOALLV:
    case CALL_ID_NEIGHBOR_ALLTOALLV_INIT:
    case CALL_ID_NEIGHBOR_ALLTOALLW:
    case CALL_ID_INEIGHBOR_ALLTOALLW:
    case CALL_ID_NEIGHBOR_ALLTOALLW_INIT:
        return true;
    default:
        return false;
    }
}

static MPI_Count count_peers(const struct call *call, const struct comm *comm, bool sending)
{
    const struct topology *topology = comm->topology;
    if (is_neighborly_call(call))
        return !topology ? 0 : sending ? topology->destinations.count : topology->sources.count;
    if (sending && argument_named(call, NAMED_SENDBUF)->pointer == MPI_IN_PLACE)
        return 0;
    return argument_named(call, NAMED_OP) ? comm->group->size : comm->context.size;
}

/* Of a result that has a maximum, the call writes only what the topology has. */
static MPI_Count length_in_topology(const struct call *call, enum parameter_id id,
                                    const struct comm *comm)
{
    const struct topology *topology = comm->topology;
    int size = comm->context.size;
    MPI_Count rank = number_named(call, NAMED_RANK);
    bool is_graph = topology->kind == MPI_GRAPH;
    switch (id) {
    case NAMED_DIMS:
    case NAMED_PERIODS:
    case NAMED_COORDS:
    case NAMED_REMAIN_DIMS:
        return argument_named(call, NAMED_MAXDIMS)
                   ? MIN(topology->ndims, number_named(call, NAMED_MAXDIMS))
                   : topology->ndims;
    case NAMED_SOURCES:
    case NAMED_SOURCEWEIGHTS:
        return id == NAMED_SOURCES || topology->weighted
                   ? MIN(topology->sources.count, number_named(call, NAMED_MAXINDEGREE))
                   : 0;
    case NAMED_DESTINATIONS:
    case NAMED_DESTWEIGHTS:
        return id == NAMED_DESTINATIONS || topology->weighted
                   ? MIN(topology->destinations.count, number_named(call, NAMED_MAXOUTDEGREE))
                   : 0;
    case NAMED_INDEX:
        return is_graph ? MIN(size, number_named(call, NAMED_MAXINDEX)) : 0;
    case NAMED_EDGES:
        return is_graph ? MIN(topology->index[size - 1], number_named(call, NAMED_MAXEDGES)) : 0;
    case NAMED_NEIGHBORS:
        return is_graph && rank >= 0 && rank < size
                   ? MIN(graph_neighbors(topology, (int)rank).count,
                         number_named(call, NAMED_MAXNEIGHBORS))
                   : 0;
    default:
        return 0;
    }
}

/* The earlier arguments have been checked, so they can be read. */
static MPI_Count count_edges(const struct call *call)
{
    const union argument *degrees = argument_named(call, NAMED_DEGREES),
                         *index = argument_named(call, NAMED_INDEX);
    MPI_Count nodes = number_named(call, NAMED_NNODES), sum = 0;
    if (!degrees)
        return nodes > 0 && index->pointer ? ((const int *)index->pointer)[nodes - 1] : 0;
    for (MPI_Count i = 0; degrees->pointer && i < number_named(call, NAMED_N); i++)
        sum += ((const int *)degrees->pointer)[i];
    return sum;
}

static MPI_Count array_length(const struct call *call, enum parameter_id id)
{
    /* For most arrays, the call has one argument that can be their length. */
    static const enum parameter_id lengths[] = {NAMED_COUNT,   NAMED_INCOUNT, NAMED_LENGTH,
                                                NAMED_NDIMS,   NAMED_N,       NAMED_NNODES,
                                                NAMED_MAXPROCS};
    const struct comm *comm = argument_of_kind(call, PARAMETER_COMM);
    const union argument *root = argument_named(call, NAMED_ROOT);
    if (root && (!comm || root->number != (comm->remote ? MPI_ROOT : comm->context.rank)))
        return 0;
    switch (id) {
    case NAMED_SENDCOUNTS:
    case NAMED_SDISPLS:
    case NAMED_SENDTYPES:
        return comm ? count_peers(call, comm, true) : 0;
    case NAMED_RECVCOUNTS:
    case NAMED_RDISPLS:
    case NAMED_RECVTYPES:
    case NAMED_DISPLS:
        return comm ? count_peers(call, comm, false) : 0;
    case NAMED_ARRAY_OF_INTEGERS:
        return number_named(call, NAMED_MAX_INTEGERS);
    case NAMED_ARRAY_OF_ADDRESSES:
        return number_named(call, NAMED_MAX_ADDRESSES);
    case NAMED_ARRAY_OF_LARGE_COUNTS:
        return number_named(call, NAMED_MAX_LARGE_COUNTS);
    case NAMED_ARRAY_OF_DATATYPES:
        return number_named(call, NAMED_MAX_DATATYPES);
    default:
        break;
    }
    if (argument_named(call, NAMED_INDEGREE))
        return number_named(call, id == NAMED_SOURCES || id == NAMED_SOURCEWEIGHTS
                                      ? NAMED_INDEGREE
                                      : NAMED_OUTDEGREE);
    for (size_t i = 0; i < LENGTH(lengths); i++)
        if (argument_named(call, lengths[i]))
            return id == NAMED_EDGES || id == NAMED_DESTINATIONS || id == NAMED_WEIGHTS
                       ? count_edges(call)
                       : number_named(call, lengths[i]);
    return comm && comm->topology ? length_in_topology(call, id, comm) : 0;
}

/* ---- Strings, whose length is known only when the call has written them ---- */

static _Thread_local struct memory_use string_result;

static void check_string(const struct call *call, struct memory_use use)
{
    /* The smaller of the standard ABI's limit and MPICH's. */
    static const struct {
        enum call_id call;
        int bytes;
    } limits[] = {{CALL_ID_GET_PROCESSOR_NAME, 128}, {CALL_ID_ERROR_STRING, 512},
                  {CALL_ID_COMM_GET_NAME, 128},      {CALL_ID_TYPE_GET_NAME, 128},
                  {CALL_ID_WIN_GET_NAME, 128},       {CALL_ID_FILE_GET_VIEW, 128},
                  {CALL_ID_INFO_GET_NTHKEY, 255},    {CALL_ID_OPEN_PORT, 256},
                  {CALL_ID_LOOKUP_NAME, 256}};
    const union argument *buflen = argument_named(call, NAMED_BUFLEN);
    MPI_Count limit = buflen && buflen->pointer ? *(const int *)buflen->pointer
                                                : number_named(call, NAMED_VALUELEN);
    for (size_t i = 0; i < LENGTH(limits); i++)
        if (limits[i].call == site_base_id(call->site))
            limit = limits[i].bytes;
    use.buffer = byte_buffer((void *)use.argument, (size_t)MAX(limit, 0));
    if (limit > 0)
        string_result = use;
}

void check_strings_after(const struct call *call, int error)
{
    struct memory_use use = string_result;
    string_result.parameter = NULL;
    const union argument *flag = use.parameter ? argument_named(call, NAMED_FLAG) : NULL;
    if (!use.parameter || error || (flag && !*(const int *)flag->pointer))
        return;
    struct memory_use written = use;
    written.buffer.count = (MPI_Count)strlen((const char *)use.argument) + 1;
    use.fill = USES_LESS;
    if (memory_check_use(written))
        memory_check_use(use);
}

/* ---- Arrays that a binding has converted ---- */

static _Thread_local struct converted_array {
    uintptr_t copy, original;
    size_t item_bytes;
} converted[2];

void memory_note_array(const void *copy, const void *original, size_t item_bytes)
{
    converted[1] = converted[0];
    converted[0] = (struct converted_array){(uintptr_t)copy, (uintptr_t)original, item_bytes};
}

void forget_converted_arrays(void)
{
    converted[0].copy = converted[1].copy = 0;
}

void check_array_argument(const struct call *call, int position)
{
    const struct parameter *parameter = call_parameter(call, position);
    struct memory_use use = {parameter, (uintptr_t)call->arguments[position].pointer, .items = 1};
    size_t size = parameter->item_bytes[call_is_wide()];
    for (size_t i = 0; i < LENGTH(converted); i++) {
        if (parameter->is_array && use.argument && use.argument == converted[i].copy) {
            use.argument = converted[i].original;
            size = converted[i].item_bytes;
        }
    }
    if (!size || use.argument < 4096)
        return;
    if (parameter->kind == PARAMETER_STRING) {
        check_string(call, use);
        return;
    }
    if (parameter->is_array && (use.items = array_length(call, parameter->id)) <= 0)
        return;
    bool has_integers = parameter->is_array && parameter->kind <= PARAMETER_TAG;
    struct type *type = predefined_type(!has_integers ? MPI_BYTE : size == 8 ? MPI_AINT : MPI_INT);
    use.buffer = (struct buffer){(char *)use.argument, .type = type};
    if (!__builtin_mul_overflow(use.items, (MPI_Count)size / type->size, &use.buffer.count))
        memory_check_use(use);
}
