/* Linked into each program and shared object, as -lmpifort_marks. There these two names mean what
 * they mean to its Fortran code, even if they are private to it. See marks.h. */
#include "bindings/fortran/marks.h"

/* The priority puts these around the object's own constructors and destructors. */
__attribute__((constructor(101))) static void add_marks(void)
{
    chalk_add_marks(&mpimarks_);
    chalk_add_marks(&mpimarks);
}

__attribute__((destructor(101))) static void remove_marks(void)
{
    chalk_remove_marks(&mpimarks_);
    chalk_remove_marks(&mpimarks);
}
