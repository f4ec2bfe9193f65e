/* Which operator suits which datatype, and applying one to typed buffers. */
#include "src/type/op.h"

#include "src/shm/wait.h"
#include "src/type/scratch.h"

#include <limits.h>
#include <stdlib.h>

#define STAGING_BYTES 4096

static void destroy_op(struct object *object)
{
    struct op *op = (struct op *)object;
    if (op->destroy_context)
        op->destroy_context(op->context);
}

struct op *op_new(bool commutative)
{
    static struct pool pool = {.kind = KIND_OP, .size = sizeof(struct op), .destroy = destroy_op};
    struct op *op = object_new(&pool);
    op->operation = OP_USER;
    op->commutative = commutative;
    return op;
}

/* Null if a predefined operator applies to the family. Otherwise, what it does apply to. */
static const char *unmet_need(enum op_kind operation, enum family family)
{
    bool integer = family == FAMILY_INTEGER, ordered = integer || family == FAMILY_REAL;
    switch (operation) {
    case OP_SUM:
    case OP_PROD:
        return ordered || family == FAMILY_COMPLEX ? NULL
                                                   : "integer, floating-point and complex types";
    case OP_MIN:
    case OP_MAX:
        return ordered ? NULL : "integer and floating-point types";
    case OP_LAND:
    case OP_LOR:
    case OP_LXOR:
        return integer || family == FAMILY_LOGICAL ? NULL : "integer and logical types";
    case OP_BAND:
    case OP_BOR:
    case OP_BXOR:
        return integer || family == FAMILY_BYTE ? NULL : "integer types and MPI_BYTE";
    case OP_MINLOC:
    case OP_MAXLOC:
        return family == FAMILY_PAIR ? NULL : "pair types such as MPI_2INT and MPI_DOUBLE_INT";
    default:
        return NULL;
    }
}

static int check_basic(const struct op *op, const struct type *basic)
{
    const char *need = unmet_need(op->operation, basic->family);
    if (need)
        return fail(MPI_ERR_OP, "op is %s, which does not apply to %s; it is for %s",
                    op->object.name, object_label(&basic->object), need);
#ifndef HALF_ARITHMETIC
    if (basic->format == FORMAT_HALF && op->operation < OP_REPLACE)
        return fail(MPI_ERR_OP, "op is %s, but this library's compiler has no arithmetic for %s",
                    op->object.name, object_label(&basic->object));
#endif
    return MPI_SUCCESS;
}

int op_check(const struct op *op, const struct type *type)
{
    if (op->operation == OP_USER)
        return MPI_SUCCESS;
    if (op->operation == OP_REPLACE || op->operation == OP_NO_OP)
        return fail(MPI_ERR_OP, "op is %s, which is only for the accumulate calls of windows",
                    op->object.name);
    if (!type->predefined && type->family == FAMILY_NONE)
        return fail(MPI_ERR_OP,
                    "op is %s, which applies only to predefined datatypes; for a derived one, make "
                    "an operator with MPI_Op_create",
                    op->object.name);
    return check_basic(op, type->basic);
}

int op_check_accumulate(const struct op *op, const struct type *type)
{
    if (op->operation == OP_USER)
        return fail(MPI_ERR_OP,
                    "op was made by MPI_Op_create, but this call takes only predefined operators");
    if (!type->basic && type->size > 0) {
        char signature[128];
        type_describe(type, 1, signature, sizeof signature);
        return fail(MPI_ERR_TYPE,
                    "the datatype holds %s, but this call needs all its elements to be of one type",
                    signature);
    }
    return type->basic ? check_basic(op, type->basic) : MPI_SUCCESS;
}

struct kernel op_kernel(const struct op *op, const struct type *basic)
{
    return (struct kernel){.operation = op->operation,
                           .family = basic->family,
                           .format = basic->format,
                           .size = basic->size,
                           .stride = basic->size,
                           .real_index = basic->index && basic->index->family == FAMILY_REAL};
}

static void call_user(const struct op *op, const void *in, void *inout, MPI_Count count,
                      struct type *type)
{
    /* The function gets a working handle even if the user has freed theirs meanwhile. */
    object_publish(&type->object);
    MPI_Count most = op->wide_function ? count : INT_MAX;
    for (MPI_Count done = 0; done < count; done += most) {
        MPI_Datatype handle = type->object.handle;
        MPI_Count length = MIN(count - done, most);
        void *left = (void *)((uintptr_t)in + (uintptr_t)done * type->extent);
        void *right = (void *)((uintptr_t)inout + (uintptr_t)done * type->extent);
        NOTIFY(operator_begins);
        if (threads_multiple)
            step_aside();
        if (op->context_function)
            op->context_function(left, right, length, handle, op->context);
        else if (op->wide_function)
            op->wide_function(left, right, &length, &handle);
        else
            op->function(left, right, &(int){(int)length}, &handle);
        threads_lock();
        NOTIFY(operator_ends);
    }
    object_withdraw(&type->object);
}

/* A user's function can only overwrite its right operand. */
static void combine_by_user(const struct op *op, const void *a, const void *b, void *out,
                            MPI_Count count, struct type *type)
{
    struct buffer right = {(char *)b, count, type}, result = {out, count, type}, work = result;
    size_t bytes = buffer_bytes(&right);
    struct scratch *scratch = NULL;
    if (out == a && out != b && scratch_add(&scratch, &work, count, type) != MPI_SUCCESS)
        die("%s", error_latest(MPI_ERR_NO_MEM)->sentence);
    if (out != b)
        RUN_ASIDE(bytes, buffer_copy(&work, &right, bytes));
    call_user(op, a, work.base, count, type);
    if (scratch)
        RUN_ASIDE(bytes, buffer_copy(&result, &work, bytes));
    scratch_free(scratch);
}

void op_combine(const struct op *op, const void *a, const void *b, void *out, MPI_Count count,
                struct type *type)
{
    if (op->operation != OP_USER) {
        struct kernel kernel = op_kernel(op, type->basic);
        kernel.stride = type->extent;
        RUN_ASIDE(count * type->size, kernel_run(kernel, a, b, out, count));
    } else if (count > 0) {
        combine_by_user(op, a, b, out, count, type);
    }
}

void op_accumulate(const struct op *op, const struct buffer *target, size_t from, size_t bytes,
                   const void *packed)
{
    if (op->operation == OP_NO_OP || bytes == 0)
        return;
    if (op->operation == OP_REPLACE) {
        buffer_unpack(target, from, bytes, packed);
        return;
    }
    struct kernel kernel = op_kernel(op, target->type->basic);
    if (target->type->dense) {
        char *data = buffer_start(target) + from;
        kernel_run(kernel, packed, data, data, bytes / kernel.size);
        return;
    }
    char staging[STAGING_BYTES];
    for (size_t done = 0, step; done < bytes; done += step) {
        size_t count = MIN(sizeof staging, bytes - done) / kernel.size;
        step = count * kernel.size;
        buffer_pack(target, from + done, step, staging);
        kernel_run(kernel, (const char *)packed + done, staging, staging, count);
        buffer_unpack(target, from + done, step, staging);
    }
}
