/* Making error handlers, and the predefined ones. */
#include "src/base/errhandler.h"

struct object no_file = {.handle = MPI_FILE_NULL, .references = 1};

static void destroy_errhandler(struct object *object)
{
    const struct errhandler_spec *spec = &((struct errhandler *)object)->spec;
    if (spec->release)
        spec->release(spec->context);
}

static struct pool errhandler_pool = {
    .kind = KIND_ERRHANDLER, .size = sizeof(struct errhandler), .destroy = destroy_errhandler};

MPI_Errhandler errhandler_create(const struct errhandler_spec *spec)
{
    struct errhandler *handler = object_new(&errhandler_pool);
    handler->spec = *spec;
    return handler->object.handle;
}

int errhandler_check(const struct errhandler *handler, enum object_kind kind)
{
    if (handler->spec.kind == KIND_NONE || handler->spec.kind == kind)
        return MPI_SUCCESS;
    record_error(MPI_ERR_ARG, "errhandler was made for %ss, but this call needs one for %ss",
                 kind_noun(handler->spec.kind), kind_noun(kind));
    error_relate("it was created by", THIS_PROCESS, handler->object.created);
    return MPI_ERR_ARG;
}

__attribute__((constructor)) static void predefine_errhandlers(void)
{
    static struct errhandler fatal, aborting, returning, throwing;
    object_predefine(&fatal.object, KIND_ERRHANDLER, MPI_ERRORS_ARE_FATAL, "MPI_ERRORS_ARE_FATAL");
    object_predefine(&aborting.object, KIND_ERRHANDLER, MPI_ERRORS_ABORT, "MPI_ERRORS_ABORT");
    object_predefine(&returning.object, KIND_ERRHANDLER, MPI_ERRORS_RETURN, "MPI_ERRORS_RETURN");
    object_predefine(&throwing.object, KIND_ERRHANDLER, ERRORS_THROW, "ERRORS_THROW_EXCEPTIONS");
}
