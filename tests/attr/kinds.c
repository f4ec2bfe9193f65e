/* Every rule of keyvals, for each kind of object: callbacks, order, lifetimes and foreign keyvals.
 * Only MPI_COMM_WORLD has MPI_ERRORS_RETURN, so a window's own handler would end the test. */
#include "tests/check.h"

enum kind {
    COMM,
    WINDOW,
    TYPE,
    KINDS
};

typedef int delete_function(void *object, int keyval, void *value, void *extra_state);

static enum kind kinds[] = {COMM, WINDOW, TYPE}; /* to point at, as extra state */
static char deleted[16];                         /* each value is a string of one letter */
static void *last_object;
static int refusal;

static void *new_object(enum kind kind)
{
    static int memory;
    void *object;
    if (kind == COMM)
        CHECK_OK(MPI_Comm_dup(MPI_COMM_WORLD, (MPI_Comm *)&object));
    else if (kind == WINDOW)
        CHECK_OK(MPI_Win_create(&memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                                (MPI_Win *)&object));
    else
        CHECK_OK(MPI_Type_dup(MPI_INT, (MPI_Datatype *)&object));
    return object;
}

static int free_object(enum kind kind, void *object)
{
    return kind == COMM     ? MPI_Comm_free((MPI_Comm *)&object)
           : kind == WINDOW ? MPI_Win_free((MPI_Win *)&object)
                            : MPI_Type_free((MPI_Datatype *)&object);
}

static int new_keyval(enum kind kind, delete_function *callback)
{
    int keyval;
    if (kind == COMM)
        CHECK_OK(MPI_Comm_create_keyval(MPI_COMM_DUP_FN, (MPI_Comm_delete_attr_function *)callback,
                                        &keyval, &kinds[kind]));
    else if (kind == WINDOW)
        CHECK_OK(MPI_Win_create_keyval(MPI_WIN_DUP_FN, (MPI_Win_delete_attr_function *)callback,
                                       &keyval, &kinds[kind]));
    else
        CHECK_OK(MPI_Type_create_keyval(MPI_TYPE_DUP_FN, (MPI_Type_delete_attr_function *)callback,
                                        &keyval, &kinds[kind]));
    return keyval;
}

static int free_keyval(enum kind kind, int keyval)
{
    int left = keyval;
    int code = kind == COMM     ? MPI_Comm_free_keyval(&left)
               : kind == WINDOW ? MPI_Win_free_keyval(&left)
                                : MPI_Type_free_keyval(&left);
    CHECK_EQ(left, code == MPI_SUCCESS ? MPI_KEYVAL_INVALID : keyval);
    return code;
}

static int set(enum kind kind, void *object, int keyval, char *value)
{
    return kind == COMM     ? MPI_Comm_set_attr(object, keyval, value)
           : kind == WINDOW ? MPI_Win_set_attr(object, keyval, value)
                            : MPI_Type_set_attr(object, keyval, value);
}

static int get(enum kind kind, void *object, int keyval, char **value, int *flag)
{
    return kind == COMM     ? MPI_Comm_get_attr(object, keyval, value, flag)
           : kind == WINDOW ? MPI_Win_get_attr(object, keyval, value, flag)
                            : MPI_Type_get_attr(object, keyval, value, flag);
}

static int delete (enum kind kind, void *object, int keyval)
{
    return kind == COMM     ? MPI_Comm_delete_attr(object, keyval)
           : kind == WINDOW ? MPI_Win_delete_attr(object, keyval)
                            : MPI_Type_delete_attr(object, keyval);
}

static const char *value_of(enum kind kind, void *object, int keyval)
{
    char *value = "absent";
    int flag;
    CHECK_OK(get(kind, object, keyval, &value, &flag));
    CHECK_EQ(flag, strcmp(value, "absent") != 0);
    return value;
}

static int note_deletion(void *object, int keyval, void *value, void *kind)
{
    CHECK_STR(value_of(*(enum kind *)kind, object, keyval), value);
    last_object = object;
    if (!refusal)
        strncat(deleted, value, 1);
    return refusal;
}

static void expect_deleted(const char *values)
{
    CHECK_STR(deleted, values);
    deleted[0] = '\0';
}

static void callbacks_run_in_order(enum kind kind)
{
    void *object = new_object(kind);
    int keyvals[3];
    for (int i = 0; i < 3; i++) {
        keyvals[i] = new_keyval(kind, note_deletion);
        CHECK_STR(value_of(kind, object, keyvals[i]), "absent");
        CHECK_OK(set(kind, object, keyvals[i], (char *[]){"a", "b", "c"}[i]));
    }
    CHECK_OK(set(kind, object, keyvals[0], "A"));
    CHECK_OK(delete (kind, object, keyvals[1]));
    CHECK_STR(value_of(kind, object, keyvals[1]), "absent");
    expect_deleted("ab");
    for (int i = 0; i < 3; i++)
        CHECK_OK(free_keyval(kind, keyvals[i]));
    CHECK_OK(free_object(kind, object));
    expect_deleted("Ac");
    CHECK_EQ(last_object, object);
}

static void failing_callback_fails_the_call(enum kind kind)
{
    void *object = new_object(kind);
    if (kind == WINDOW)
        MPI_Win_set_errhandler(object, MPI_ERRORS_RETURN);
    int keyval = new_keyval(kind, note_deletion);
    CHECK_OK(set(kind, object, keyval, "a"));
    refusal = MPI_ERR_OTHER;
    CHECK_REFUSED(set(kind, object, keyval, "b"), MPI_ERR_OTHER, "delete callback");
    CHECK_CLASS(delete (kind, object, keyval), MPI_ERR_OTHER);
    CHECK_CLASS(free_object(kind, object), MPI_ERR_OTHER);
    refusal = MPI_SUCCESS;
    CHECK_OK(free_object(kind, object));
    CHECK_OK(free_keyval(kind, keyval));
    expect_deleted("a");
}

static int free_own_keyval(void *object, int keyval, void *value, void *kind)
{
    CHECK_OK(free_keyval(*(enum kind *)kind, keyval));
    return note_deletion(object, keyval, value, kind);
}

static void keyval_outlives_its_free(enum kind kind)
{
    void *first = new_object(kind), *second = new_object(kind);
    int keyval = new_keyval(kind, free_own_keyval);
    CHECK_OK(set(kind, first, keyval, "a"));
    CHECK_OK(free_keyval(kind, keyval));
    CHECK_STR(value_of(kind, second, keyval), "absent");
    CHECK_OK(set(kind, second, keyval, "b"));
    CHECK_OK(free_object(kind, first));
    CHECK_OK(free_keyval(kind, keyval));
    CHECK_OK(set(kind, second, keyval, "c"));
    CHECK_OK(delete (kind, second, keyval));
    expect_deleted("abc");

    int successor = new_keyval(kind, NULL);
    CHECK_REFUSED(set(kind, second, keyval, "d"), MPI_ERR_KEYVAL, "freed");
    CHECK_CLASS(free_keyval(kind, keyval), MPI_ERR_KEYVAL);
    CHECK_OK(free_keyval(kind, successor));
    CHECK_OK(free_object(kind, second));
}

static void refuses(enum kind kind, void *object, int keyval, const char *words)
{
    char *value = "untouched";
    int flag = 7;
    CHECK_REFUSED(set(kind, object, keyval, "x"), MPI_ERR_KEYVAL, words);
    CHECK_REFUSED(get(kind, object, keyval, &value, &flag), MPI_ERR_KEYVAL, words);
    CHECK_REFUSED(delete (kind, object, keyval), MPI_ERR_KEYVAL, words);
    CHECK_REFUSED(free_keyval(kind, keyval), MPI_ERR_KEYVAL, words);
    CHECK_STR(value, "untouched");
    CHECK_EQ(flag, 7);
}

static void foreign_keyvals_change_nothing(enum kind kind, enum kind other)
{
    void *object = new_object(kind), *owner = new_object(other);
    int keyval = new_keyval(other, note_deletion);
    CHECK_OK(set(other, owner, keyval, "a"));
    refuses(kind, object, keyval, "but this call needs one for");
    refuses(kind, object, MPI_KEYVAL_INVALID, "MPI_KEYVAL_INVALID");
    refuses(kind, object, kind == WINDOW ? MPI_TAG_UB : MPI_WIN_BASE,
            "but this call needs one for");
    CHECK_OK(free_object(kind, object));
    expect_deleted("");
    CHECK_OK(delete (other, owner, keyval));
    expect_deleted("a");
    CHECK_STR(value_of(other, owner, keyval), "absent");
    CHECK_OK(free_keyval(other, keyval));
    CHECK_OK(free_object(other, owner));
}

/* The attribute goes with the handle, also while another type still needs this one. */
static void types_pass_attributes_to_duplicates(void)
{
    MPI_Datatype type = new_object(TYPE), copy, pair;
    int keyval = new_keyval(TYPE, note_deletion);
    CHECK_OK(set(TYPE, type, keyval, "a"));
    MPI_Type_dup(type, &copy);
    MPI_Type_contiguous(2, type, &pair);
    CHECK_STR(value_of(TYPE, copy, keyval), "a");
    CHECK_STR(value_of(TYPE, pair, keyval), "absent");
    MPI_Type_free(&type);
    expect_deleted("a");
    MPI_Type_free(&pair);
    MPI_Type_free(&copy);
    expect_deleted("a");
    CHECK_OK(free_keyval(TYPE, keyval));
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int kind = COMM; kind < KINDS; kind++) {
        callbacks_run_in_order(kind);
        failing_callback_fails_the_call(kind);
        keyval_outlives_its_free(kind);
        foreign_keyvals_change_nothing(kind, (kind + 1) % KINDS);
        foreign_keyvals_change_nothing(kind, (kind + 2) % KINDS);
    }
    types_pass_attributes_to_duplicates();
    return MPI_Finalize();
}
