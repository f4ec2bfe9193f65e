/* Random nested datatypes against their type maps: bounds, packing, external32, element counts,
 * and messages, which enter a type's program in the middle. Arguments: first seed, seeds. */
#include "tests/type/model.h"

/* Some items of a type, in memory that just holds them. */
struct sample {
    MPI_Datatype type;
    int count, bytes;
    struct model all;
    MPI_Aint low, span;
    unsigned char *memory, *packed; /* the latter as the model packs the former */
};

static void *room(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);
    CHECK(memory);
    return memory;
}

static void *base_of(const struct sample *sample, const unsigned char *memory)
{
    return (void *)((uintptr_t)memory - sample->low);
}

static int measure(const struct model *model, MPI_Aint *low, MPI_Aint *span)
{
    struct model hull = {0};
    int size = 0;
    for (const struct element *e = model->elements; e && e < model->elements + model->count; e++) {
        include_bounds(&hull, e->offset, e->offset + e->size, false);
        size += e->size;
    }
    *low = hull.lb;
    *span = hull.ub - hull.lb;
    return size;
}

static void check_bounds(const struct model *model)
{
    int size;
    MPI_Aint lb, extent, low, span;
    MPI_Type_size(model->type, &size);
    CHECK_EQ(size, measure(model, &low, &span));
    MPI_Type_get_extent(model->type, &lb, &extent);
    CHECK_EQ(lb, model->lb);
    CHECK_EQ(extent, model->ub - model->lb);
    MPI_Type_get_true_extent(model->type, &lb, &extent);
    CHECK_EQ(lb, low);
    CHECK_EQ(extent, span);
}

static struct sample sample_of(const struct model *model, int count)
{
    struct sample sample = {.type = model->type, .count = count};
    place(&sample.all, model, count, 0);
    sample.bytes = measure(&sample.all, &sample.low, &sample.span);
    sample.memory = room(sample.span);
    sample.packed = room(sample.bytes);
    for (MPI_Aint i = 0; i < sample.span; i++)
        sample.memory[i] = (i * 7 + i / 251) % 255 + 1;
    for (int i = 0, at = 0; i < sample.all.count; at += sample.all.elements[i++].size)
        memcpy(sample.packed + at, sample.memory + sample.all.elements[i].offset - sample.low,
               sample.all.elements[i].size);
    return sample;
}

/* `memory` was zero, and has received the first `elements` elements. Clears it again. */
static void check_arrived(const struct sample *sample, unsigned char *memory, int elements)
{
    unsigned char *expected = room(sample->span);
    for (int i = 0; i < elements; i++) {
        MPI_Aint at = sample->all.elements[i].offset - sample->low;
        memcpy(expected + at, sample->memory + at, sample->all.elements[i].size);
    }
    CHECK(memcmp(memory, expected, sample->span) == 0);
    memset(memory, 0, sample->span);
    free(expected);
}

static void check_packing(const struct sample *sample, unsigned char *packed, unsigned char *memory)
{
    int position = 0;
    MPI_Pack(base_of(sample, sample->memory), sample->count, sample->type, packed, sample->bytes,
             &position, MPI_COMM_SELF);
    CHECK_EQ(position, sample->bytes);
    CHECK(memcmp(packed, sample->packed, sample->bytes) == 0);
    position = 0;
    MPI_Unpack(packed, sample->bytes, &position, base_of(sample, memory), sample->count,
               sample->type, MPI_COMM_SELF);
    check_arrived(sample, memory, sample->all.count);
}

static void check_external(const struct sample *sample, unsigned char *packed,
                           unsigned char *memory)
{
    MPI_Aint position = 0;
    MPI_Pack_external("external32", base_of(sample, sample->memory), sample->count, sample->type,
                      packed, sample->bytes, &position);
    for (int i = 0, at = 0; i < sample->all.count; at += sample->all.elements[i++].size) {
        int size = sample->all.elements[i].size, number = size == 16 ? 8 : size;
        for (int byte = 0; byte < size; byte++)
            CHECK_EQ(packed[at + byte], sample->packed[at + (byte ^ (number - 1))]);
    }
    position = 0;
    MPI_Unpack_external("external32", packed, sample->bytes, &position, base_of(sample, memory),
                        sample->count, sample->type);
    check_arrived(sample, memory, sample->all.count);
}

/* Every rank has the same sample, and passes it to the next. */
static void check_messages(const struct sample *sample, unsigned char *packed,
                           unsigned char *memory)
{
    int rank, size, counted;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Sendrecv(base_of(sample, sample->memory), sample->count, sample->type, next, 0, packed,
                 sample->bytes, MPI_PACKED, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(memcmp(packed, sample->packed, sample->bytes) == 0);

    int elements = between(0, sample->all.count), bytes = 0;
    for (int i = 0; i < elements; i++)
        bytes += sample->all.elements[i].size;
    MPI_Status status;
    MPI_Sendrecv(packed, bytes, MPI_PACKED, next, 0, base_of(sample, memory), sample->count,
                 sample->type, previous, 0, MPI_COMM_WORLD, &status);
    check_arrived(sample, memory, elements);
    MPI_Get_elements(&status, sample->type, &counted);
    CHECK_EQ(counted, elements);
    int per_item = sample->all.count / sample->count;
    MPI_Get_count(&status, sample->type, &counted);
    CHECK_EQ(counted, !per_item ? 0 : elements % per_item ? MPI_UNDEFINED : elements / per_item);
    MPI_Status_set_elements(&status, sample->type, elements);
    MPI_Get_count(&status, MPI_BYTE, &counted);
    CHECK_EQ(counted, bytes);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int first = argc > 2 ? atoi(argv[1]) : 0, seeds = argc > 2 ? atoi(argv[2]) : 1200;
    for (int seed = first; seed < first + seeds; seed++) {
        random_state = seed;
        struct model model = random_model(1 + seed % 4);
        MPI_Type_commit(&model.type);
        check_bounds(&model);
        bool large = seed % 15 == 0 && model.ub - model.lb < 1000 && model.lb - model.ub < 1000;
        struct sample sample =
            sample_of(&model, large ? 20000 / (model.count + 4) + 1 : between(1, 4));
        unsigned char *packed = room(sample.bytes), *memory = room(sample.span);
        check_packing(&sample, packed, memory);
        check_external(&sample, packed, memory);
        check_messages(&sample, packed, memory);
        free(packed);
        free(memory);
        free(sample.memory);
        free(sample.packed);
        model_free(&sample.all);
        model_free(&model);
    }
    MPI_Finalize();
}
