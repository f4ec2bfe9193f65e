/* Random nested datatypes on either side of a put and a get, against their plain models; and
 * regular ones that span many parcels. */
#include "flavors.h"
#include "tests/type/model.h"

#define BYTES (1 << 17)
#define TYPES 60

static struct window window;
static unsigned char packed[BYTES], fetched[BYTES], expected[BYTES];

/* Unpacks into `expected`, from its middle. Returns the bytes, or 0 if the model is unfit. */
static int lay_out(const struct model *model)
{
    int bytes = 0;
    memset(expected, 0, BYTES);
    for (int i = 0; i < model->count; i++) {
        for (int j = 0; j < model->elements[i].size; j++) {
            MPI_Aint at = BYTES / 2 + model->elements[i].offset + j;
            if (at < 0 || at >= BYTES || expected[at])
                return 0;
            expected[at] = packed[bytes++] = (unsigned char)between(1, 255);
        }
    }
    return bytes;
}

/* Every rank has the same type and data. */
static void there_and_back(MPI_Datatype type, int bytes)
{
    MPI_Aint middle = window.starts[right] + BYTES / 2;
    memset(window.memory, 0, BYTES);
    memset(fetched, 0, BYTES);
    MPI_Win_fence(0, window.win);
    MPI_Put(packed, bytes, MPI_PACKED, right, middle, 1, type, window.win);
    MPI_Win_fence(0, window.win);
    CHECK(memcmp(window.memory, expected, BYTES) == 0);
    MPI_Get(fetched + BYTES / 2, 1, type, right, middle, 1, type, window.win);
    MPI_Win_fence(0, window.win);
    CHECK(memcmp(fetched, expected, BYTES) == 0);

    MPI_Put(fetched + BYTES / 2, 1, type, right, window.starts[right], bytes, MPI_PACKED,
            window.win);
    MPI_Win_fence(0, window.win);
    CHECK(memcmp(window.memory, packed, bytes) == 0);
}

static void random_types(void)
{
    for (int tried = 0; tried < TYPES;) {
        struct model model = random_model(between(1, 3));
        int bytes = lay_out(&model);
        if (bytes > 0) {
            MPI_Type_commit(&model.type);
            there_and_back(model.type, bytes);
            tried++;
        }
        model_free(&model);
    }
}

static void long_vector(int count, int length, int stride)
{
    struct model byte = {.count = 1, .elements = &(struct element){0, 1}, .ub = 1};
    struct model model = {.derived = true};
    for (int i = 0; i < count; i++)
        place(&model, &byte, length, (MPI_Aint)i * stride);
    MPI_Type_vector(count, length, stride, MPI_BYTE, &model.type);
    MPI_Type_commit(&model.type);
    int bytes = lay_out(&model);
    CHECK_EQ(bytes, count * length);
    there_and_back(model.type, bytes);
    model_free(&model);
}

/* A pair with a gap in it is two runs, which no parcel may part. */
static void gapped_pairs(void)
{
    enum {
        COUNT = 3000
    };
    static struct gapped {
        short value;
        int index;
    } offers[2 * COUNT], seen[COUNT];
    struct gapped *own = window.memory;
    MPI_Datatype every_other;
    MPI_Type_vector(COUNT, 1, 2, MPI_SHORT_INT, &every_other);
    MPI_Type_commit(&every_other);
    for (int i = 0; i < COUNT; i++) {
        own[i] = (struct gapped){1, i};
        offers[2 * i] = (struct gapped){(short)(i % 3), -i};
    }
    MPI_Win_fence(0, window.win);
    MPI_Get_accumulate(offers, 1, every_other, seen, COUNT, MPI_SHORT_INT, right,
                       window.starts[right], COUNT, MPI_SHORT_INT, MPI_MAXLOC, window.win);
    MPI_Win_fence(0, window.win);
    for (int i = 0; i < COUNT; i++) {
        CHECK(seen[i].value == 1 && seen[i].index == i);
        CHECK(own[i].value == (i % 3 == 2 ? 2 : 1) && own[i].index == (i % 3 ? -i : i));
    }
    MPI_Type_free(&every_other);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        window = open_window(flavor, BYTES);
        random_types();
        long_vector(5000, 3, 7);
        long_vector(3000, 8, -16);
        long_vector(3, 20000, 20001);
        gapped_pairs();
        close_window(&window);
    }
    MPI_Finalize();
}
