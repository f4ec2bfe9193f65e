/* The calls that make, free and apply reduction operators. */
#include "api/arguments.h"
#include "api/entry.h"
#include "api_calls.h"
#include "src/type/op.h"

int api_op_create(MPI_User_function *user_fn, int commute, MPI_Op *op)
{
    if (!user_fn)
        return refuse_null("user_fn");
    struct op *created = op_new(commute);
    created->function = user_fn;
    *op = created->object.handle;
    return MPI_SUCCESS;
}

int api_op_create_c(MPI_User_function_c *user_fn, int commute, MPI_Op *op)
{
    if (!user_fn)
        return refuse_null("user_fn");
    struct op *created = op_new(commute);
    created->wide_function = user_fn;
    *op = created->object.handle;
    return MPI_SUCCESS;
}

int api_op_free(MPI_Op *op)
{
    struct object *object;
    TRY(RESOLVE(*op, KIND_OP, &object));
    if (object_is_predefined(object))
        return fail(MPI_ERR_OP, "op is %s, which is predefined and cannot be freed", object->name);
    object_withdraw(object);
    *op = MPI_OP_NULL;
    return MPI_SUCCESS;
}

int api_op_commutative(MPI_Op op, int *commute)
{
    struct op *found;
    TRY(RESOLVE(op, KIND_OP, &found));
    *commute = found->commutative;
    return MPI_SUCCESS;
}

int api_reduce_local(const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype datatype,
                     MPI_Op op)
{
    struct buffer in, inout;
    struct op *found;
    TRY(resolve_buffer(inbuf, count, datatype, &in));
    TRY(resolve_buffer(inoutbuf, count, datatype, &inout));
    TRY(RESOLVE(op, KIND_OP, &found));
    TRY(op_check(found, in.type));
    if (inbuf == inoutbuf && buffer_bytes(&in) > 0)
        return fail(MPI_ERR_BUFFER,
                    "inbuf and inoutbuf are the same address, but must not overlap");
    op_apply(found, inbuf, inoutbuf, count, in.type);
    return MPI_SUCCESS;
}
