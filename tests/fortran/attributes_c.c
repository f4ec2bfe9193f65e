/* The C half of attributes.sh: each way to set an attribute, under each kind of copy callback. */
#include "tests/check.h"

enum {
    COMM,
    DATATYPE
};
enum {
    BY_C,
    BY_FORTRAN,
    BY_OLD_FORTRAN
};

int fortran_keyval(int kind, int is_narrow, int step);
void fortran_set(int kind, int is_narrow, int handle, int keyval, MPI_Aint value);
MPI_Aint fortran_get(int kind, int handle, int keyval);

static int pass_on(void *handle, int keyval, void *state, void *value, void *new_value, int *flag)
{
    (void)handle, (void)keyval, (void)state;
    *(void **)new_value = value;
    *flag = 1;
    return MPI_SUCCESS;
}

/* The callback adds `step` to the value. With -1, it is a predefined one. */
static int make_keyval(int kind, int language, int step)
{
    int keyval;
    if (language != BY_C)
        return fortran_keyval(kind, language == BY_OLD_FORTRAN, step);
    if (kind == COMM)
        MPI_Comm_create_keyval(step < 0 ? MPI_COMM_DUP_FN : (MPI_Comm_copy_attr_function *)pass_on,
                               MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    else
        MPI_Type_create_keyval(step < 0 ? MPI_TYPE_DUP_FN : (MPI_Type_copy_attr_function *)pass_on,
                               MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
    return keyval;
}

static void try_case(int kind, int setter, int copier, int step)
{
    MPI_Comm comm, comm_copy;
    MPI_Datatype type, type_copy;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Type_dup(MPI_INT, &type);
    int keyval = make_keyval(kind, copier, step);
    int is_narrow = setter == BY_OLD_FORTRAN || (copier == BY_OLD_FORTRAN && step > 0);
    MPI_Aint value = is_narrow ? -7 : (1LL << 40) + 5;
    if (setter != BY_C)
        fortran_set(kind, setter == BY_OLD_FORTRAN,
                    kind == COMM ? MPI_Comm_c2f(comm) : MPI_Type_c2f(type), keyval, value);
    else if (kind == COMM)
        MPI_Comm_set_attr(comm, keyval, (void *)value);
    else
        MPI_Type_set_attr(type, keyval, (void *)value);

    MPI_Comm_dup(comm, &comm_copy);
    MPI_Type_dup(type, &type_copy);
    MPI_Comm_free(&comm);
    MPI_Type_free(&type);

    void *seen;
    int found;
    if (kind == COMM)
        MPI_Comm_get_attr(comm_copy, keyval, &seen, &found);
    else
        MPI_Type_get_attr(type_copy, keyval, &seen, &found);
    CHECK(found);
    MPI_Aint in_c = setter == BY_C         ? (MPI_Aint)seen
                    : setter == BY_FORTRAN ? *(MPI_Aint *)seen
                                           : *(int *)seen;
    MPI_Aint in_fortran =
        fortran_get(kind, kind == COMM ? MPI_Comm_c2f(comm_copy) : MPI_Type_c2f(type_copy), keyval);
    value += step > 0;
    CHECK_THAT(in_c == value && in_fortran == value, "kind %d, set by %d, copied by %d, step %d",
               kind, setter, copier, step);
    MPI_Comm_free(&comm_copy);
    MPI_Type_free(&type_copy);
    (kind == COMM ? MPI_Comm_free_keyval : MPI_Type_free_keyval)(&keyval);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int kind = COMM; kind <= DATATYPE; kind++) {
        int last = kind == COMM ? BY_OLD_FORTRAN : BY_FORTRAN;
        for (int setter = BY_C; setter <= last; setter++)
            for (int copier = BY_C; copier <= last; copier++)
                for (int step = -1; step <= (copier != BY_C); step++)
                    try_case(kind, setter, copier, step);
    }
    return MPI_Finalize();
}
