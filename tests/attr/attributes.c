/* Keyvals and attributes on all three kinds of object, and from other languages. */
#include "bindings/chalk_private.h"
#include "tests/check.h"

#include <limits.h>

static char deleted[64]; /* the values that were deleted, in order; each value is a string */
static int refusal;      /* what the callbacks return */

static int note_deletion(MPI_Comm comm, int keyval, void *value, void *extra_state)
{
    (void)comm, (void)keyval, (void)extra_state;
    if (!refusal)
        strncat(deleted, value, 1);
    return refusal;
}

static void expect_deleted(const char *values)
{
    CHECK_STR(deleted, values);
    deleted[0] = '\0';
}

static int copy_extra_state(MPI_Comm comm, int keyval, void *extra_state, void *in, void *out,
                            int *flag)
{
    (void)comm, (void)keyval, (void)in;
    *(void **)out = extra_state;
    *flag = extra_state != NULL;
    return extra_state && *(char *)extra_state == '!' ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int add(MPI_Comm comm, MPI_Comm_copy_attr_function *copy, char *extra_state, char *value)
{
    int keyval;
    CHECK_OK(MPI_Comm_create_keyval(copy, note_deletion, &keyval, extra_state));
    CHECK_OK(MPI_Comm_set_attr(comm, keyval, value));
    return keyval;
}

static void *value_of(MPI_Comm comm, int keyval)
{
    void *value = NULL;
    int flag;
    CHECK_OK(MPI_Comm_get_attr(comm, keyval, &value, &flag));
    CHECK_EQ(flag, value != NULL);
    return value;
}

static MPI_Comm new_comm(void)
{
    MPI_Comm comm;
    CHECK_OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    return comm;
}

static void copies_and_order(void)
{
    MPI_Comm comm = new_comm(), copy;
    int kept = add(comm, MPI_COMM_DUP_FN, NULL, "a");
    int dropped = add(comm, MPI_COMM_NULL_COPY_FN, NULL, "b");
    int changed = add(comm, copy_extra_state, "C", "c");
    int declined = add(comm, copy_extra_state, NULL, "d");
    CHECK_OK(MPI_Comm_dup(comm, &copy));
    CHECK_STR(value_of(copy, kept), "a");
    CHECK_STR(value_of(copy, changed), "C");
    CHECK(!value_of(copy, dropped) && !value_of(copy, declined));
    CHECK_OK(MPI_Comm_free(&copy));
    expect_deleted("Ca");

    CHECK_OK(MPI_Comm_set_attr(comm, dropped, "B"));
    expect_deleted("b");
    CHECK_OK(MPI_Comm_delete_attr(comm, declined));
    CHECK_OK(MPI_Comm_delete_attr(comm, declined));
    expect_deleted("d");

    int number = kept;
    CHECK_OK(MPI_Comm_free_keyval(&kept));
    CHECK_EQ(kept, MPI_KEYVAL_INVALID);
    CHECK_STR(value_of(comm, number), "a");
    CHECK_OK(MPI_Comm_free(&comm));
    expect_deleted("Bca");
    CHECK_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, number, "x"), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_free_keyval(&number), MPI_ERR_KEYVAL);
}

static void failing_callbacks(void)
{
    MPI_Comm comm = new_comm(), copy;
    int keyval = add(comm, MPI_COMM_DUP_FN, NULL, "a");
    add(comm, copy_extra_state, "!", "b");
    CHECK_CLASS(MPI_Comm_dup(comm, &copy), MPI_ERR_OTHER);
    expect_deleted("a");

    refusal = MPI_ERR_RANK;
    CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, INT_MAX, 0, comm), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Comm_set_attr(comm, keyval, "x"), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Comm_delete_attr(comm, keyval), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Comm_free(&comm), MPI_ERR_RANK);
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(MPI_ERR_RANK, text, &length);
    CHECK_CONTAINS(text, "in MPI_Comm_free, the delete callback");
    CHECK_STR(value_of(comm, keyval), "a");
    refusal = MPI_SUCCESS;
    CHECK_OK(MPI_Comm_free(&comm));
    expect_deleted("ba");
}

static int meddle(MPI_Comm comm, int keyval, void *value, void *other_keyval)
{
    CHECK_EQ(value_of(comm, keyval), value);
    CHECK_OK(MPI_Comm_delete_attr(comm, *(int *)other_keyval));
    CHECK_OK(MPI_Comm_delete_attr(comm, keyval));
    CHECK_OK(MPI_Comm_free_keyval(&keyval));
    CHECK_OK(MPI_Barrier(comm));
    return note_deletion(comm, keyval, value, NULL);
}

static void meddling_callback(void)
{
    MPI_Comm comm = new_comm();
    add(comm, MPI_COMM_DUP_FN, NULL, "a");
    int victim = add(comm, MPI_COMM_DUP_FN, NULL, "b"), meddler;
    CHECK_OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, meddle, &meddler, &victim));
    CHECK_OK(MPI_Comm_set_attr(comm, meddler, "m"));
    CHECK_OK(MPI_Comm_free(&comm));
    expect_deleted("bma");
}

/* Only MPI_COMM_WORLD has MPI_ERRORS_RETURN here. */
static void wrong_kinds(MPI_Win win)
{
    int keyvals[3], flag;
    void *value;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keyvals[0], NULL);
    MPI_Win_create_keyval(MPI_WIN_DUP_FN, MPI_WIN_NULL_DELETE_FN, &keyvals[1], NULL);
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &keyvals[2], NULL);
    for (int kind = 0; kind < 3; kind++) {
        int keyval = keyvals[kind];
        int on_comm = kind == 0 ? MPI_SUCCESS : MPI_ERR_KEYVAL;
        int on_win = kind == 1 ? MPI_SUCCESS : MPI_ERR_KEYVAL;
        int on_type = kind == 2 ? MPI_SUCCESS : MPI_ERR_KEYVAL;
        CHECK_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, "v"), on_comm);
        CHECK_CLASS(MPI_Win_set_attr(win, keyval, "v"), on_win);
        CHECK_CLASS(MPI_Type_set_attr(MPI_INT, keyval, "v"), on_type);
        CHECK_CLASS(MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &flag), on_comm);
        CHECK_CLASS(MPI_Win_get_attr(win, keyval, &value, &flag), on_win);
        CHECK_CLASS(MPI_Type_get_attr(MPI_INT, keyval, &value, &flag), on_type);
        CHECK_STR(value, "v");
        CHECK_CLASS(MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval), on_comm);
        CHECK_CLASS(MPI_Win_delete_attr(win, keyval), on_win);
        CHECK_CLASS(MPI_Type_delete_attr(MPI_INT, keyval), on_type);
        int copies[] = {keyval, keyval, keyval};
        CHECK_CLASS(MPI_Comm_free_keyval(&copies[0]), on_comm);
        CHECK_CLASS(MPI_Win_free_keyval(&copies[1]), on_win);
        CHECK_CLASS(MPI_Type_free_keyval(&copies[2]), on_type);
        CHECK_EQ(copies[(kind + 1) % 3], keyval);
    }
    CHECK_CLASS(MPI_Win_get_attr(win, MPI_TAG_UB, &value, &flag), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WIN_BASE, &value, &flag), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Win_delete_attr(win, MPI_WIN_SIZE), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_delete_attr(MPI_COMM_WORLD, MPI_KEYVAL_INVALID), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_delete_attr(MPI_COMM_WORLD, -7), MPI_ERR_KEYVAL);
}

static void *window_value(MPI_Win win, int keyval)
{
    void *value;
    int flag;
    CHECK_OK(MPI_Win_get_attr(win, keyval, &value, &flag));
    CHECK(flag);
    return value;
}

static void predefined(void)
{
    CHECK_EQ(*(int *)value_of(MPI_COMM_WORLD, MPI_TAG_UB), INT_MAX);
    CHECK_EQ(*(int *)value_of(MPI_COMM_SELF, MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQ(*(int *)value_of(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL), 1);
    CHECK_EQ(*(int *)value_of(MPI_COMM_WORLD, MPI_APPNUM), 0);

    double memory[5];
    MPI_Win win;
    MPI_Win_create(memory, sizeof memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    CHECK_EQ(window_value(win, MPI_WIN_BASE), memory);
    CHECK_EQ(*(MPI_Aint *)window_value(win, MPI_WIN_SIZE), sizeof memory);
    CHECK_EQ(*(int *)window_value(win, MPI_WIN_DISP_UNIT), sizeof *memory);
    CHECK_EQ(*(int *)window_value(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_CREATE);
    CHECK_EQ(*(int *)window_value(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    wrong_kinds(win);
    MPI_Win_free(&win);
}

static void count_release(void *releases)
{
    ++*(int *)releases;
}

static void other_languages(void)
{
    int keyval, flag, releases = 0;
    MPI_Aint value, large = -((MPI_Aint)1 << 40);
    MPI_Comm comm = new_comm(), copy;
    CHECK_OK(chalk_create_keyval(CHALK_COMM, CHALK_ADDRESS, (chalk_copy_function *)1, NULL,
                                 &releases, count_release, &keyval));
    CHECK_OK(chalk_set_attr(CHALK_COMM, comm, keyval, large, CHALK_ADDRESS));
    CHECK_OK(MPI_Comm_dup(comm, &copy));
    CHECK_EQ(*(MPI_Aint *)value_of(copy, keyval), large);
    CHECK_OK(chalk_set_attr(CHALK_COMM, comm, keyval, -5, CHALK_INT));
    CHECK_EQ(*(int *)value_of(comm, keyval), -5);
    CHECK_OK(MPI_Comm_set_attr(comm, keyval, &flag));
    CHECK_OK(chalk_get_attr(CHALK_COMM, comm, keyval, &value, &flag));
    CHECK_EQ(value, &flag);
    CHECK_OK(chalk_get_attr(CHALK_COMM, comm, MPI_TAG_UB, &value, &flag));
    CHECK_EQ(value, INT_MAX);

    CHECK_OK(MPI_Comm_free_keyval(&keyval));
    CHECK_OK(MPI_Comm_free(&comm));
    CHECK_EQ(releases, 0);
    CHECK_OK(MPI_Comm_free(&copy));
    CHECK_EQ(releases, 1);
}

static int use_mpi_at_finalize(MPI_Comm comm, int keyval, void *value, void *extra_state)
{
    int finalized;
    MPI_Finalized(&finalized);
    CHECK(!finalized);
    CHECK_OK(MPI_Barrier(MPI_COMM_WORLD));
    return note_deletion(comm, keyval, value, extra_state);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    copies_and_order();
    failing_callbacks();
    meddling_callback();
    predefined();
    other_languages();

    int keyval;
    add(MPI_COMM_SELF, MPI_COMM_DUP_FN, NULL, "1");
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, use_mpi_at_finalize, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, "2");
    add(MPI_COMM_SELF, MPI_COMM_DUP_FN, NULL, "3");
    MPI_Finalize();
    expect_deleted("321");
    return 0;
}
