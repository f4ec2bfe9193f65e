/* Very many attributes on one object, in scattered order: their values and their order of
 * deletion. (The sanitizers see to their memory.) A search through a list would need about an hour,
 * and so run out of time. */
#include "tests/check.h"

#define COUNT 400000
#define SCATTERED(i) ((int)(7919LL * (i) % COUNT))

static int keyvals[COUNT];
static long next_deleted = -1; /* counts down through the order of setting, unless negative */

static int note_deletion(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)state;
    CHECK_EQ(keyval, keyvals[(long)value]);
    if (next_deleted >= 0)
        CHECK_EQ(value, SCATTERED(next_deleted--));
    return MPI_SUCCESS;
}

static void check_value(MPI_Comm comm, int index, int is_there)
{
    void *value;
    int found;
    MPI_Comm_get_attr(comm, keyvals[index], &value, &found);
    CHECK_EQ(found, is_there);
    CHECK(!found || (long)value == index);
}

static void one_round(void)
{
    MPI_Comm copy;
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &keyvals[i], NULL);
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_set_attr(MPI_COMM_SELF, keyvals[SCATTERED(i)], (void *)(long)SCATTERED(i));
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    for (int i = 0; i < COUNT; i++) {
        check_value(MPI_COMM_SELF, i, 1);
        MPI_Comm_delete_attr(MPI_COMM_SELF, keyvals[i]);
        check_value(MPI_COMM_SELF, i, 0);
        check_value(copy, i, 1);
    }
    next_deleted = COUNT - 1;
    MPI_Comm_free(&copy);
    CHECK_EQ(next_deleted, -1);
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_free_keyval(&keyvals[i]);
}

/* A keyval's number has few bits for its generation, which wraps here many times. */
static void churn_beside_a_live_keyval(void)
{
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &keyvals[0], NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyvals[0], NULL);
    for (int i = 0; i < 1000; i++) {
        MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &keyvals[1], NULL);
        CHECK(keyvals[1] != keyvals[0]);
        check_value(MPI_COMM_SELF, 1, 0);
        MPI_Comm_set_attr(MPI_COMM_SELF, keyvals[1], (void *)1);
        MPI_Comm_delete_attr(MPI_COMM_SELF, keyvals[1]);
        MPI_Comm_free_keyval(&keyvals[1]);
    }
    check_value(MPI_COMM_SELF, 0, 1);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    one_round();
    one_round();
    churn_beside_a_live_keyval();
    return MPI_Finalize();
}
