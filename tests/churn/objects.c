/* Making and freeing any kind of object, again and again, leaves memory flat. */
#include "tests/churn/memory.h"

#define WORLD MPI_COMM_WORLD
#define CYCLES_IN_STEP 100

static int rank, size, next, previous, number, other;
static char large[100000], large_too[100000];

static void communicators(int cycle)
{
    MPI_Comm copy, half, later, grid;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, "copy");
    MPI_Comm_split(copy, rank % 2, cycle, &half);
    MPI_Comm_idup(half, &later, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Cart_create(copy, 1, &size, (int[]){1}, 0, &grid);
    MPI_Comm_free(&grid);
    MPI_Comm_free(&later);
    MPI_Comm_free(&half);
    MPI_Comm_free(&copy);
}

static void intercommunicators(int cycle)
{
    MPI_Comm half, inter, merged;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, !(rank % 2), cycle, &inter);
    MPI_Intercomm_merge(inter, rank % 2, &merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&inter);
    MPI_Comm_free(&half);
}

static void busy_communicators(int cycle)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    for (int i = 0; i < 5; i++)
        MPI_Allreduce(large, large_too, 5000, MPI_BYTE, MPI_BOR, copy);
    MPI_Bcast(large, 5000, MPI_BYTE, cycle % size, copy);
    MPI_Comm_free(&copy);
}

static void groups(int cycle)
{
    MPI_Group all, one, rest;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, (int[]){cycle % size}, &one);
    MPI_Group_difference(all, one, &rest);
    MPI_Group_free(&rest);
    MPI_Group_free(&one);
    MPI_Group_free(&all);
}

static void datatypes(int cycle)
{
    MPI_Datatype column, record, copy;
    MPI_Type_vector(cycle % 50 + 1, 1, 3, MPI_INT, &column);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 1000},
                           (MPI_Datatype[]){column, MPI_DOUBLE}, &record);
    MPI_Type_commit(&record);
    MPI_Type_dup(record, &copy);
    MPI_Type_free(&column);
    MPI_Type_free(&record);
    MPI_Type_free(&copy);
}

static void do_nothing(void *in, void *inout, int *length, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)length, (void)type;
}

static void ignore(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
}

static void small_objects(int cycle)
{
    MPI_Op op;
    MPI_Info info;
    MPI_Errhandler handler;
    char key[32];
    snprintf(key, sizeof key, "key %d", cycle);
    MPI_Op_create(do_nothing, 1, &op);
    MPI_Info_create(&info);
    MPI_Info_set(info, key, key);
    MPI_Comm_create_errhandler(ignore, &handler);
    MPI_Errhandler_free(&handler);
    MPI_Info_free(&info);
    MPI_Op_free(&op);
}

static void attributes(int cycle)
{
    int key;
    MPI_Comm copy;
    (void)cycle;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &number);
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);
    MPI_Comm_free_keyval(&key);
    MPI_Comm_free(&copy);
}

/* The older of two goes first, so the newest is never the one that is removed. */
static void error_classes(int cycle)
{
    static int older;
    int newer;
    (void)cycle;
    MPI_Add_error_class(&newer);
    CHECK(newer != older && newer <= MPI_ERR_LASTCODE + 2);
    if (older)
        MPI_Remove_error_class(older);
    older = newer;
}

static void messages(int cycle)
{
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Issend(large, cycle % 2 ? 1 : sizeof large, MPI_BYTE, next, cycle, WORLD, &requests[0]);
    MPI_Mprobe(previous, cycle, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(large_too, sizeof large_too, MPI_BYTE, &message, &requests[1]);
    MPI_Isendrecv_replace(&number, 1, MPI_INT, next, cycle, previous, cycle, WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void buffered_sends(int cycle)
{
    void *buffer;
    int bytes;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(large, 70000, MPI_BYTE, next, cycle, WORLD);
    MPI_Recv(large_too, 70000, MPI_BYTE, previous, cycle, WORLD, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&buffer, &bytes);
}

static void cancelled_requests(int cycle)
{
    MPI_Request requests[2];
    MPI_Issend(&number, 1, MPI_INT, next, 2 * cycle, WORLD, &requests[0]);
    MPI_Irecv(&other, 1, MPI_INT, previous, 2 * cycle + 1, WORLD, &requests[1]);
    MPI_Cancel(&requests[0]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static int query(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_SUCCESS;
}

static int release(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

static void other_requests(int cycle)
{
    MPI_Request requests[5];
    MPI_Send_init(&rank, 1, MPI_INT, next, cycle, WORLD, &requests[0]);
    MPI_Recv_init(&other, 1, MPI_INT, previous, cycle, WORLD, &requests[1]);
    MPI_Allreduce_init(&size, &number, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[2]);
    MPI_Startall(3, requests);
    MPI_Ibarrier(WORLD, &requests[3]);
    MPI_Grequest_start(query, release, cancel, NULL, &requests[4]);
    MPI_Grequest_complete(requests[4]);
    MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

/* Each with a tag of its own; half of them are never started. */
static void partitioned_requests(int cycle)
{
    MPI_Request requests[2];
    MPI_Psend_init(&cycle, 1, 1, MPI_INT, next, cycle, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(&other, 1, 1, MPI_INT, previous, cycle, WORLD, MPI_INFO_NULL, &requests[1]);
    if (cycle % 2) {
        MPI_Startall(2, requests);
        MPI_Pready(0, requests[0]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK_EQ(other, cycle);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void windows(int cycle)
{
    MPI_Win win;
    void *base;
    if (cycle % 4 == 0)
        MPI_Win_allocate(cycle + 8, 1, MPI_INFO_NULL, WORLD, &base, &win);
    else if (cycle % 4 == 1)
        MPI_Win_allocate_shared(cycle + 8, 1, MPI_INFO_NULL, WORLD, &base, &win);
    else if (cycle % 4 == 2)
        MPI_Win_create(large, sizeof large, 1, MPI_INFO_NULL, WORLD, &win);
    else
        MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    if (cycle % 4 == 3) {
        MPI_Win_attach(win, large, sizeof large);
    } else {
        MPI_Win_fence(0, win);
        MPI_Put(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, win);
        MPI_Win_fence(0, win);
    }
    MPI_Win_free(&win);
}

static void allocated_memory(int cycle)
{
    void *memory;
    MPI_Alloc_mem(cycle, MPI_INFO_NULL, &memory);
    MPI_Free_mem(memory);
}

static void files(int cycle)
{
    MPI_File file;
    CHECK_OK(MPI_File_open(WORLD, "data",
                           MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                           MPI_INFO_NULL, &file));
    CHECK_OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    CHECK_OK(MPI_File_write_ordered(file, &cycle, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_OK(MPI_File_close(&file));
}

static void sessions(int cycle)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    char tag[32];
    snprintf(tag, sizeof tag, "tag %d", cycle);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

static void ports(int cycle)
{
    char port[MPI_MAX_PORT_NAME], name[32];
    snprintf(name, sizeof name, "%d of %d", cycle, rank);
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name(name, MPI_INFO_NULL, port);
    MPI_Unpublish_name(name, MPI_INFO_NULL, port);
    MPI_Close_port(port);
}

static void tool_handles(int cycle)
{
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    int level, count;
    CHECK_OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &level));
    CHECK_OK(MPI_T_pvar_session_create(&session));
    CHECK_OK(MPI_T_pvar_handle_alloc(session, cycle % 4, NULL, &handle, &count));
    CHECK_OK(MPI_T_pvar_session_free(&session));
    CHECK_OK(MPI_T_finalize());
}

/* The barriers keep any rank from running ahead, with messages that would be live. */
static void repeat(void (*cycle)(int), int from, int to)
{
    for (int i = from; i < to; i++) {
        cycle(i);
        if ((i + 1) % CYCLES_IN_STEP == 0)
            MPI_Barrier(WORLD);
    }
}

/* One smallest malloc in each cycle is past the first bound. The second leaves room for the cells
 * that a rank keeps. */
static void churn(const char *kind, void (*cycle)(int), int cycles)
{
    repeat(cycle, 0, cycles / 5);
    long private = private_bytes(), shared = shared_bytes();
    MPI_Barrier(WORLD);
    repeat(cycle, cycles / 5, cycles);
    CHECK_GROWTH(kind, private_bytes() - private, 16L * cycles);
    CHECK_GROWTH(kind, shared_bytes() - shared, 32L * cycles + MIB * size);
    MPI_Barrier(WORLD);
}

#define CHURN(kind) churn(#kind, kind, cycles)

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    int cycles = (int)strtol(argv[1], NULL, 10);
    memset(large_too, 1, sizeof large_too);
    CHURN(communicators);
    CHURN(intercommunicators);
    CHURN(busy_communicators);
    CHURN(groups);
    CHURN(datatypes);
    CHURN(small_objects);
    CHURN(attributes);
    CHURN(error_classes);
    CHURN(messages);
    CHURN(buffered_sends);
    CHURN(cancelled_requests);
    CHURN(other_requests);
    CHURN(partitioned_requests);
    CHURN(windows);
    CHURN(allocated_memory);
    CHURN(files);
    CHURN(ports);
    CHURN(tool_handles);
    CHURN(sessions);
    return MPI_Finalize();
}
