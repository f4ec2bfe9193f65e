/* Each thread's stack of held objects. hold.h has the rules. */
#include "src/base/hold.h"

#include "src/base/spares.h"

struct hold {
    struct hold *older;
    const struct call *call;
    struct object *object;
};

DEFINE_SPARES(spare_holds, sizeof(struct hold))

static _Thread_local struct {
    struct hold *newest;
    const struct call *arguments_of; /* a call may wait many times */
} holds __attribute__((tls_model("initial-exec")));

void hold_until_return(struct object *object)
{
    if (!object || object_is_predefined(object))
        return;
    object_retain(object);
    struct hold *hold = spare_take(&spare_holds);
    *hold = (struct hold){holds.newest, this_thread.call, object};
    holds.newest = hold;
}

void hold_arguments(void)
{
    const struct call *call = this_thread.call;
    if (!call || holds.arguments_of == call)
        return;
    holds.arguments_of = call;
    for (int i = 0; i < site_info(call->site)->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        enum object_kind kind = parameter->kind == PARAMETER_COMM       ? KIND_COMM
                                : parameter->kind == PARAMETER_DATATYPE ? KIND_DATATYPE
                                : parameter->kind == PARAMETER_OP       ? KIND_OP
                                                                        : KIND_NONE;
        if (kind != KIND_NONE && !parameter->is_written && !parameter->is_array)
            hold_until_return(object_find(call->arguments[i].pointer, kind));
    }
}

void release_holds(const struct call *call)
{
    holds.arguments_of = NULL;
    while (holds.newest && holds.newest->call == call) {
        struct hold *hold = holds.newest;
        holds.newest = hold->older;
        object_release(hold->object);
        spare_give_back(&spare_holds, hold);
    }
}
