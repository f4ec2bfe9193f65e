/* Reduction operators, predefined and the user's.
 *
 * In every function here `a` or `in` is the left operand: the one from the lower ranks. Buffers
 * need no alignment, and results do not depend on it, nor on the processor's vector instructions.
 */
#ifndef CHALK_TYPE_OP_H
#define CHALK_TYPE_OP_H

#include "src/type/type.h"

/* Whether the compiler can compute with MPI_REAL2. */
#ifdef __FLT16_MANT_DIG__
#define HALF_ARITHMETIC
#endif

enum op_kind {
    OP_SUM,
    OP_PROD,
    OP_MIN,
    OP_MAX,
    OP_LAND,
    OP_LOR,
    OP_LXOR,
    OP_BAND,
    OP_BOR,
    OP_BXOR,
    OP_MINLOC,
    OP_MAXLOC,
    OP_REPLACE, /* gives the left operand */
    OP_NO_OP,   /* gives the right operand */
    OP_USER,
};

/* The form of a user's function that other languages need. `count` is at most INT_MAX. */
typedef void op_context_function(void *in, void *inout, MPI_Count count, MPI_Datatype datatype,
                                 void *context);

struct op {
    struct object object;
    enum op_kind operation;
    bool commutative;

    /* An OP_USER has one of these three. */
    MPI_User_function *function;
    MPI_User_function_c *wide_function;
    op_context_function *context_function;
    void *context;
    void (*destroy_context)(void *context); /* or null */
};

/* A user's operator, with its handle. The caller sets its function. */
struct op *op_new(bool commutative);

/* A predefined operator, by its handle. */
static inline struct op *predefined_op(MPI_Op handle)
{
    return (struct op *)handle_table[(uintptr_t)handle].object;
}

/* Whether a reduction may apply `op` to `type`. Fails with MPI_ERR_OP. */
int op_check(const struct op *op, const struct type *type);

/* The same for accumulate calls, which take no user's operator, but do take MPI_REPLACE, MPI_NO_OP
 * and derived types of one basic type. Fails with MPI_ERR_OP or MPI_ERR_TYPE. */
int op_check_accumulate(const struct op *op, const struct type *type);

/* out = a op b, on the bases of three buffers of `count` items that passed op_check. `out` may be
 * `a` or `b`. A user's function runs without the library's lock. */
void op_combine(const struct op *op, const void *a, const void *b, void *out, MPI_Count count,
                struct type *type);

/* inout = in op inout. */
static inline void op_apply(const struct op *op, const void *in, void *inout, MPI_Count count,
                            struct type *type)
{
    op_combine(op, in, inout, inout, count, type);
}

/* target = packed op target, on `bytes` bytes of the target's packed form from byte `from` on. Both
 * are multiples of the basic type's size. The target passed op_check_accumulate. Not atomic. */
void op_accumulate(const struct op *op, const struct buffer *target, size_t from, size_t bytes,
                   const void *packed);

/* A predefined operator on a predefined type. Plain numbers, which mean the same in any process. */
struct kernel {
    uint8_t operation, family, format;
    uint8_t size;    /* bytes of data in an element */
    uint8_t stride;  /* from one element to the next: more than `size` only for unpacked pairs */
    bool real_index; /* a pair's index has the value's format, instead of being an int */
};

/* For elements in their packed form. That is also their form in memory if `basic` is dense. */
struct kernel op_kernel(const struct op *op, const struct type *basic);

/* out = a op b, on `count` elements. `out` may be `a` or `b`. Touches no global state, so any
 * thread may call it. */
void kernel_run(struct kernel kernel, const void *a, const void *b, void *out, size_t count);

#endif
