/* Mistakes with memory in C, each with its correct twin. cases.py says how a case is written. */
/* NOLINTBEGIN(clang-analyzer-*): the mistakes are meant */
#include <complex.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define APART __attribute__((noinline))

static bool wrong;
static int rank, ten = 10;
static const char *chosen;
static void (*all[64])(void);
static const char *names[64];
static int case_count;

#define CASE(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        names[case_count] = #name;                                                                 \
        all[case_count++] = name;                                                                  \
    }                                                                                              \
    static void name(void)

struct particle {
    char kind;
    double position[3];
    int id;
};

static MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

// case malloc_in_items: 122
// buffer overrun: in MPI_Bcast on rank
// buffer needs 80 bytes for 10 x MPI_DOUBLE, but 'values' has only 10
// {call} MPI_Bcast(count=10
// The memory of 'values' is a heap block of 10 bytes, allocated at {made}.
// The argument of malloc is in bytes
CASE (malloc_in_items) {
    double *values = malloc(wrong ? ten : ten * 8); // made
    MPI_Bcast(values, ten, MPI_DOUBLE, 0, WORLD);   // call
    free(values);
}

// case one_item_short: 122
// needs 44 bytes for 11 x MPI_INT, but 'values' has only 40
// allocated at {made}
// !argument of malloc
CASE (one_item_short) {
    int *values = calloc(1, sizeof *values);
    values = realloc(values, ten * sizeof *values); // made
    MPI_Bcast(values, ten + wrong, MPI_INT, 0, WORLD);
    free(values);
}

// case rows: 122
// GCC but 'rows[0]' has only 40
// GCC Rows that are allocated one by one
CASE (rows) {
    int **rows = malloc(ten * sizeof *rows);
    for (int i = 0; i < ten; i++)
        rows[i] = calloc(ten, sizeof(int));
    MPI_Bcast(&rows[0][0], wrong ? ten * ten : ten, MPI_INT, 0, WORLD);
    for (int i = 0; i < ten; i++)
        free(rows[i]);
    free(rows);
}

// case row_pointers: 122
// wrong datatype
// is taken as MPI_INT, but 'rows' holds pointers
CASE (row_pointers) {
    int *cells = calloc(100, sizeof(int)), **rows = malloc(ten * sizeof *rows);
    rows[0] = cells;
    MPI_Bcast(wrong ? (void *)rows : rows[0], 4, MPI_INT, 0, WORLD);
    free(rows);
    free(cells);
}

// case columns: 122
// in MPI_Scatter on rank 0, sendbuf needs
// The variable 'grid' has 64 bytes and is declared at {declared}.
// MPI_Type_create_resized
CASE (columns) {
    double grid[4][2] = {{0}}, mine[4]; // declared
    MPI_Datatype vector, column;
    MPI_Type_vector(4, 1, 2, MPI_DOUBLE, &vector);
    MPI_Type_create_resized(vector, 0, sizeof(double), &column);
    MPI_Scatter(grid, 1, committed(wrong ? vector : column), mine, 4, MPI_DOUBLE, 0, WORLD);
    MPI_Type_free(&vector);
    MPI_Type_free(&column);
}

static int totals[3];

// case gather_for_one: 122
// recvbuf needs 24 bytes for 2 shares of 3 x MPI_INT, but 'totals' has only 12
// the buffer must hold all 2 shares
// If this count is that of the whole array, make it smaller
CASE (gather_for_one) {
    int mine[3] = {0};
    MPI_Gather(mine, wrong ? 3 : 1, MPI_INT, totals, wrong ? 3 : 1, MPI_INT, 0, WORLD);
}

// case displacements: 122
// recvbuf needs 40 bytes for its counts and displacements, but 'whole' has only 16
// If they are right, make the buffer larger
CASE (displacements) {
    int mine[2] = {0}, whole[4], counts[] = {2, 2}, places[] = {0, wrong ? 8 : 2};
    MPI_Allgatherv(mine, 2, MPI_INT, whole, counts, places, MPI_INT, WORLD);
}

// case short_counts: 122
// recvcounts needs 8 bytes for 2 items, but 'counts' has only 4
CASE (short_counts) {
    int whole[2] = {0}, places[] = {0, 1}, *counts = malloc(wrong ? 4 : 8);
    for (int i = 0; i < 2 - wrong; i++)
        counts[i] = 1;
    MPI_Gatherv(&rank, 1, MPI_INT, whole, counts, places, MPI_INT, 0, WORLD);
    free(counts);
}

// case wide_counts: 122
// recvcounts must hold integers of 4 bytes, but 'counts' holds size_t
CASE (wide_counts) {
    int whole[2], places[] = {0, 1}, right[] = {1, 1};
    size_t counts[] = {1, 1};
    MPI_Allgatherv(&rank, 1, MPI_INT, whole, wrong ? (int *)counts : right, places, MPI_INT, WORLD);
}

// case one_status: 122
// array_of_statuses needs 64 bytes for 2 items, but 'status' has only 32
// one status for each request
CASE (one_status) {
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status status;
    MPI_Waitall(1 + wrong, requests, &status);
}

// case attribute: 122
// GCC attribute_val needs 8 bytes, but 'bound' has only 4
// GCC stores a pointer
CASE (attribute) {
    int bound, *pointer, found;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, wrong ? (void *)&bound : &pointer, &found);
}

// case short_dims: 122
// coords needs 8 bytes for 2 items, but 'at' has only 4
CASE (short_dims) {
    int dims[] = {2, 1}, periods[] = {0, 0}, at[1], both[2];
    MPI_Comm grid;
    MPI_Cart_create(WORLD, 2, dims, periods, 0, &grid);
    MPI_Cart_coords(grid, 0, 3, wrong ? at : both);
    MPI_Comm_free(&grid);
}

// case short_name: 0
// count too large
// comm_name needs 128 bytes, but 'name' has only 20
CASE (short_name) {
    char name[20], enough[MPI_MAX_OBJECT_NAME];
    MPI_Comm_get_name(WORLD, wrong ? name : enough, &(int){0});
}

// case address_of_pointer: 122
// GCC 'values' is a pointer
// GCC write values, not &values
CASE (address_of_pointer) {
    int *values = calloc(ten, sizeof *values);
    MPI_Bcast(wrong ? (void *)&values : values, 2, MPI_INT, 0, WORLD);
    free(values);
}

// case variable_length: 122
// O0 needs 44 bytes for 11 x MPI_INT, but 'values' has only 40
CASE (variable_length) {
    int values[ten];
    memset(values, 0, sizeof values);
    MPI_Bcast(values, ten + wrong, MPI_INT, 0, WORLD);
}

// case before_start: 122
// starts 4 bytes before 'values'
CASE (before_start) {
    int *values = calloc(ten, sizeof *values);
    MPI_Datatype backward;
    MPI_Type_vector(3, 1, -1, MPI_INT, &backward);
    MPI_Bcast(values + 2 - wrong, 1, committed(backward), 0, WORLD);
    MPI_Type_free(&backward);
    free(values);
}

static APART void receive_some(int sent, int count)
{
    int many[20] = {0}, few[4];
    MPI_Request request;
    if (rank == 0) {
        MPI_Send(many, sent, MPI_INT, 1, 0, WORLD);
    } else {
        MPI_Irecv(few, count, MPI_INT, 0, 0, WORLD, &request);
        MPI_Wait(&request, IGNORE);
    }
}

// case message_fits: 0
// count too large: in MPI_Irecv on rank 1, buf needs 80 bytes
// The data fits this time
CASE (message_fits) {
    receive_some(4, wrong ? 20 : 4);
}

// case message_overruns: 122
// buffer overrun: in MPI_Irecv on rank 1, buf needs 80 bytes
// MPI_Send sent a message of 20 bytes
// !fits this time
CASE (message_overruns) {
    receive_some(4 + wrong, wrong ? 20 : 4);
}

// case partitions: 122
// in MPI_Psend_init
// needs 64 bytes
CASE (partitions) {
    int values[8] = {0};
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(values, 2, wrong ? 8 : 4, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(values, 2, 4, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Request_free(&request);
}

// case packing: 122
// outbuf needs 16 bytes, but 'packed' has only 12
CASE (packing) {
    char packed[12];
    int values[2] = {0}, position = 8;
    MPI_Pack(values, 1 + wrong, MPI_INT, packed, wrong ? 100 : 12, &position, WORLD);
}

// case window_size: 122
// GCC base needs 80 bytes, but 'cells' has only 40
// GCC allocated at {made}
CASE (window_size) {
    int *cells;
    MPI_Win window;
    MPI_Alloc_mem(40, MPI_INFO_NULL, &cells); // made
    MPI_Win_create(cells, wrong ? 80 : 40, 4, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_free(&window);
    MPI_Free_mem(cells);
}

// case get_result: 122
// origin_addr needs 8 bytes for 2 x MPI_INT, but 'got' has only 4
CASE (get_result) {
    int *cells, got;
    MPI_Win window;
    MPI_Win_allocate(40, 4, MPI_INFO_NULL, WORLD, &cells, &window);
    MPI_Win_fence(0, window);
    MPI_Get(&got, 1 + wrong, MPI_INT, 0, 0, 1 + wrong, MPI_INT, window);
    MPI_Get(&got, 100, MPI_INT, MPI_PROC_NULL, 0, 100, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

// case file_write: 122
// in MPI_File_write_at_all
// but 'values' has only 16
CASE (file_write) {
    int values[4] = {0};
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * 64, values, wrong ? sizeof values : 4, MPI_INT, IGNORE);
    MPI_File_close(&file);
}

// case already_freed: 122
// buffer is memory that has been freed
// allocated at {made}. It was freed at {freed}.
CASE (already_freed) {
    int *volatile values = calloc(ten, sizeof(int)); // made
    if (wrong)
        free(values); // freed
    MPI_Bcast(values, ten, MPI_INT, 0, WORLD);
    free(values);
}

/* ---- Types ---- */

// case long_as_int: 122
// sendbuf is taken as MPI_INT, but 'mine' holds long
// use MPI_LONG.
CASE (long_as_int) {
    long mine = 1, sum;
    MPI_Allreduce(&mine, &sum, 1, wrong ? MPI_INT : MPI_LONG, MPI_SUM, WORLD);
}

static APART void share(void *data, int count, MPI_Datatype type)
{
    MPI_Bcast(data, count, type, 0, WORLD);
}

// case behind_void: 122
// is taken as MPI_FLOAT, but 'values' holds int
CASE (behind_void) {
    int *values = calloc(ten, sizeof *values);
    share(values, ten, wrong ? MPI_FLOAT : MPI_INT);
    free(values);
}

// case through_alias: 122
// is taken as MPI_DOUBLE, but 'values' holds float
CASE (through_alias) {
    float *values = calloc(ten, sizeof *values);
    void *data = values;
    MPI_Bcast(data, ten, wrong ? MPI_DOUBLE : MPI_FLOAT, 0, WORLD);
    free(values);
}

// case last_use: 122
// GCC is taken as MPI_FLOAT, but 'values' holds double
CASE (last_use) {
    double *values = calloc(ten, sizeof *values);
    MPI_Bcast(values, ten, wrong ? MPI_FLOAT : MPI_DOUBLE, 0, WORLD);
}

// case in_member: 122
// GCC 'field.cells' holds double
CASE (in_member) {
    static struct {
        int *counts;
        double *cells;
    } field;
    field.counts = calloc(ten, sizeof(int));
    field.cells = calloc(ten, sizeof(double));
    MPI_Bcast(field.cells + 1, 2, wrong ? MPI_FLOAT : MPI_DOUBLE, 0, WORLD);
    free(field.counts);
    free(field.cells);
}

// case target_type: 122
// GCC the target is taken as MPI_FLOAT, but the window of rank 0 holds int
// GCC {made} MPI_Win_allocate made the window
CASE (target_type) {
    int *cells, whole = 1;
    float real = 1;
    MPI_Win window;
    MPI_Win_allocate(40, sizeof *cells, MPI_INFO_NULL, WORLD, &cells, &window); // made
    MPI_Win_fence(0, window);
    if (wrong)
        MPI_Put(&real, 1, MPI_FLOAT, 0, rank, 1, MPI_FLOAT, window);
    else
        MPI_Put(&whole, 1, MPI_INT, 0, rank, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

// case signedness: 0
// inexact datatype
// is taken as MPI_UNSIGNED, but 'value' holds int
CASE (signedness) {
    int value = 0;
    MPI_Bcast(&value, 1, wrong ? MPI_UNSIGNED : MPI_INT, 0, WORLD);
}

static MPI_Datatype particle_type(MPI_Aint position_at, MPI_Aint extent)
{
    MPI_Datatype members, whole, types[] = {MPI_CHAR, MPI_DOUBLE, MPI_INT};
    MPI_Aint places[] = {0, position_at, position_at + 24};
    MPI_Type_create_struct(3, (int[]){1, 3, 1}, places, types, &members);
    MPI_Type_create_resized(members, 0, extent, &whole);
    MPI_Type_free(&members);
    return committed(whole);
}

// case wrong_offsets: 122
// is taken as MPI_DOUBLE at byte 1, but 'one' has padding there
// offsetof
CASE (wrong_offsets) {
    struct particle one = {0};
    MPI_Datatype type = particle_type(wrong ? 1 : 8, sizeof one);
    MPI_Bcast(&one, 1, type, 0, WORLD);
    MPI_Type_free(&type);
}

// case wrong_extent: 122
// The datatype's extent is 36 bytes, but one struct particle has 40.
CASE (wrong_extent) {
    struct particle *many = calloc(ten, sizeof *many);
    MPI_Datatype type = particle_type(8, wrong ? 36 : sizeof *many);
    MPI_Bcast(many, ten, type, 0, WORLD);
    MPI_Type_free(&type);
    free(many);
}

// case too_many_structs: 122
// but 'few' has only 80
CASE (too_many_structs) {
    struct particle few[2] = {{0}};
    MPI_Datatype type = particle_type(8, sizeof *few);
    MPI_Bcast(few, 2 + wrong, type, 0, WORLD);
    MPI_Type_free(&type);
}

// case joined_variables: 122
// for one block of its datatype
CASE (joined_variables) {
    int count = 0, lengths[] = {1, ten + wrong};
    double *values = calloc(ten, sizeof *values);
    MPI_Aint places[2];
    MPI_Datatype type;
    MPI_Get_address(&count, &places[0]);
    MPI_Get_address(values, &places[1]);
    MPI_Type_create_struct(2, lengths, places, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &type);
    MPI_Bcast(MPI_BOTTOM, 1, committed(type), 0, WORLD);
    MPI_Type_free(&type);
    free(values);
}

/* ---- Lifetimes ---- */

// case freed_while_pending: 122
// frees at {freed} the buffer of a pending MPI_Ibcast
// {call} MPI_Ibcast
CASE (freed_while_pending) {
    int *values = calloc(ten, sizeof *values);
    MPI_Request request;
    MPI_Ibcast(values, ten, MPI_INT, 0, WORLD, &request); // call
    if (wrong)
        values = realloc(values, 1000); // freed
    MPI_Wait(&request, IGNORE);
    free(values);
}

static APART void start_local(MPI_Request *request)
{
    int local[4] = {0};
    MPI_Ibcast(local, 4, MPI_INT, 0, WORLD, request);
    if (!wrong)
        MPI_Wait(request, IGNORE);
}

// case function_returns: 122
// 'local' has left its scope while MPI_Ibcast is still using it
// {wait} it was gone before MPI_Wait
CASE (function_returns) {
    MPI_Request request;
    start_local(&request);
    MPI_Wait(&request, IGNORE); // wait
}

// case block_ends: 122
// O0 'inner' has left its scope
CASE (block_ends) {
    MPI_Request request;
    int outer = 0;
    {
        int inner = 0;
        MPI_Ibcast(wrong ? &inner : &outer, 1, MPI_INT, 0, WORLD, &request);
    }
    MPI_Wait(&request, IGNORE);
}

// case block_ends_before_the_fence: 0
// O0 warning: buffer out of scope: on rank 0, 'inner' has left its scope while MPI_Put
CASE (block_ends_before_the_fence) {
    MPI_Win window;
    int cell = 0, outer = 0;
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    if (rank == 0) {
        int inner = 0;
        MPI_Put(wrong ? &inner : &outer, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static APART void free_window_memory(bool before_fence, bool before_free)
{
    int *cells = calloc(ten, sizeof *cells);
    MPI_Win window;
    MPI_Win_create(cells, 40, 4, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    if (before_fence)
        free(cells);
    MPI_Win_fence(0, window);
    if (before_free)
        free(cells);
    MPI_Win_free(&window);
    if (!before_fence && !before_free)
        free(cells);
}

// case window_in_use: 122
// the memory of a window was freed at
// before MPI_Win_fence
CASE (window_in_use) {
    free_window_memory(wrong, false);
}

// case window_idle: 0
// memory freed early
// before MPI_Win_free
CASE (window_idle) {
    free_window_memory(false, wrong);
}

// case attached_buffer: 122
// the buffer for buffered sends was freed at {freed}, before MPI_Bsend
CASE (attached_buffer) {
    char *room = malloc(1000);
    int size, got;
    MPI_Buffer_attach(room, 1000);
    if (wrong)
        free(room); // freed
    MPI_Bsend(&rank, 1, MPI_INT, rank, 0, WORLD);
    MPI_Recv(&got, 1, MPI_INT, rank, 0, WORLD, IGNORE);
    MPI_Buffer_detach(&room, &size);
    free(room);
}

/* ---- Legal, though it may not look so ---- */

CASE (legal_types) {
    union {
        int whole;
        float real;
    } either = {0};
    struct {
        double value;
        int rank;
    } best = {0, 0};
    struct {
        double x, y, z;
    } point = {0, 0, 0};
    enum {
        RED
    } colour = RED;
    double complex wave[2] = {0};
    double parts[4] = {0};
    _Alignas(8) char bytes[16] = "";
    int pair[2] = {0};
    int32_t sized = 0;
    void *address = &sized;
    MPI_Bcast(&either, 1, MPI_FLOAT, 0, WORLD);
    MPI_Bcast(&best, 1, MPI_DOUBLE_INT, 0, WORLD);
    MPI_Bcast(&best, sizeof best, MPI_BYTE, 0, WORLD);
    MPI_Bcast(&point.x, 3, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(&colour, 1, MPI_INT, 0, WORLD);
    MPI_Bcast(wave, 4, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(parts, 2, MPI_C_DOUBLE_COMPLEX, 0, WORLD);
    MPI_Bcast(bytes, 2, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(pair, 1, MPI_2INT, 0, WORLD);
    MPI_Bcast(&sized, 1, MPI_INT, 0, WORLD);
    MPI_Bcast(&address, 1, MPI_AINT, 0, WORLD);
}

CASE (legal_blocks) {
    double *reals = calloc(ten, sizeof(double) + sizeof(int));
    int *integers = (int *)(reals + ten);
    MPI_Bcast(reals, ten, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(integers, ten, MPI_INT, 0, WORLD);
    struct {
        int count;
        double values[];
    } *open = calloc(1, sizeof *open + ten * sizeof(double));
    MPI_Bcast(open->values, ten, MPI_DOUBLE, 0, WORLD);
    MPI_Allgatherv(&rank, 1, MPI_INT, integers - 1, (int[]){1, 1}, (int[]){1, 2}, MPI_INT, WORLD);
    free(open);
    free(reals);
}

CASE (legal_neighbours) {
    float low = 0, high = 0;
    int steps = 0;
    MPI_Aint places[] = {0, (char *)&high - (char *)&low, (char *)&steps - (char *)&low};
    MPI_Datatype type, types[] = {MPI_FLOAT, MPI_FLOAT, MPI_INT};
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, places, types, &type);
    MPI_Bcast(&low, 1, committed(type), 0, WORLD);
    MPI_Type_free(&type);
}

CASE (legal_after_status) {
    int *values = calloc(ten, sizeof *values), is_done = 0;
    MPI_Request request;
    MPI_Ibcast(values, ten, MPI_INT, 0, WORLD, &request);
    while (!is_done)
        MPI_Request_get_status(request, &is_done, IGNORE);
    free(values);
    MPI_Wait(&request, IGNORE);
}

/* An optimiser gives these one place, and merges their calls. */
CASE (legal_sharing) {
    MPI_Request request;
    if (rank == 0) {
        int small[2] = {0};
        MPI_Ibcast(small, 2, MPI_INT, 0, MPI_COMM_SELF, &request);
        MPI_Wait(&request, IGNORE);
    } else {
        double large[8] = {0};
        MPI_Ibcast(large, 8, MPI_DOUBLE, 0, MPI_COMM_SELF, &request);
        MPI_Wait(&request, IGNORE);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    chosen = argv[1];
    wrong = strcmp(chosen, "all") != 0;
    for (int i = 0; i < case_count; i++)
        if (!wrong || strcmp(chosen, names[i]) == 0)
            all[i]();
    MPI_Finalize();
    return 0;
}
/* NOLINTEND(clang-analyzer-*) */
