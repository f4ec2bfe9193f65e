/* Writes calls out with their arguments, guided by the table of calls. */
#include "instruments/report/describe.h"

#include "rma/window.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const struct {
    enum object_kind kind;
    const void *null_handle;
    const char *null_name;
} handle_parameters[] = {
    [PARAMETER_COMM] = {KIND_COMM, MPI_COMM_NULL, "MPI_COMM_NULL"},
    [PARAMETER_DATATYPE] = {KIND_DATATYPE, MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL"},
    [PARAMETER_ERRHANDLER] = {KIND_ERRHANDLER, MPI_ERRHANDLER_NULL, "MPI_ERRHANDLER_NULL"},
    [PARAMETER_FILE] = {KIND_FILE, MPI_FILE_NULL, "MPI_FILE_NULL"},
    [PARAMETER_GROUP] = {KIND_GROUP, MPI_GROUP_NULL, "MPI_GROUP_NULL"},
    [PARAMETER_INFO] = {KIND_INFO, MPI_INFO_NULL, "MPI_INFO_NULL"},
    [PARAMETER_MESSAGE] = {KIND_MESSAGE, MPI_MESSAGE_NULL, "MPI_MESSAGE_NULL"},
    [PARAMETER_OP] = {KIND_OP, MPI_OP_NULL, "MPI_OP_NULL"},
    [PARAMETER_REQUEST] = {KIND_REQUEST, MPI_REQUEST_NULL, "MPI_REQUEST_NULL"},
    [PARAMETER_SESSION] = {KIND_SESSION, MPI_SESSION_NULL, "MPI_SESSION_NULL"},
    [PARAMETER_WIN] = {KIND_WIN, MPI_WIN_NULL, "MPI_WIN_NULL"},
};

/* KIND_NONE unless the parameter is a handle. */
static enum object_kind parameter_object_kind(const struct parameter *parameter)
{
    return handle_parameters[parameter->kind].kind;
}

/* A user's text must not pass for a PLACE_MARK, nor steer the terminal. */
static struct phrase printable(const char *text)
{
    struct phrase copy = {""};
    APPEND(copy.text, "%.80s", text);
    for (char *letter = copy.text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    return copy;
}

struct phrase describe_object(const struct object *object)
{
    if (object->name && object->name[0])
        return printable(object->name);
    struct phrase words = {""};
    APPEND(words.text, "%s", kind_noun(kind_of_object(object)));
    if (object->created && self)
        APPEND(words.text, " from %s", place_phrase(self->index, object->created).text);
    return words;
}

static struct phrase named_number(const char *name, int64_t number, const char *constant)
{
    struct phrase words = {""};
    if (constant)
        APPEND(words.text, "%s=%s", name, constant);
    else
        APPEND(words.text, "%s=%" PRId64, name, number);
    return words;
}

static struct phrase describe_rank(const char *name, int rank)
{
    return named_number(name, rank_as_passed(rank), rank == MPI_PROC_NULL ? "MPI_PROC_NULL" : NULL);
}

/* In other arguments, -1 is a mistake in arithmetic far more often than it is the wildcard. */
static struct phrase describe_source(int rank)
{
    return rank == MPI_ANY_SOURCE ? named_number("source", rank, "MPI_ANY_SOURCE")
                                  : describe_rank("source", rank);
}

struct phrase describe_root(int rank)
{
    return rank == MPI_ROOT ? named_number("root", rank, "MPI_ROOT") : describe_rank("root", rank);
}

static struct phrase describe_tag(const char *name, int64_t tag)
{
    return named_number(name, tag_as_passed((int)tag), tag == MPI_ANY_TAG ? "MPI_ANY_TAG" : NULL);
}

static struct phrase describe_number(const struct parameter *parameter, int64_t number)
{
    struct phrase words = {""};
    if (parameter->id != NAMED_LOCK_TYPE ||
        (number != MPI_LOCK_SHARED && number != MPI_LOCK_EXCLUSIVE))
        return named_number(parameter->name, number,
                            number == MPI_UNDEFINED ? "MPI_UNDEFINED" : NULL);
    APPEND(words.text, number == MPI_LOCK_SHARED ? "MPI_LOCK_SHARED" : "MPI_LOCK_EXCLUSIVE");
    return words;
}

static struct phrase describe_handle(const struct parameter *parameter, const void *handle)
{
    struct phrase words = {""};
    const struct object *object = object_find(handle, parameter_object_kind(parameter));
    if (object)
        return describe_object(object);
    if (handle == handle_parameters[parameter->kind].null_handle)
        APPEND(words.text, "%s", handle_parameters[parameter->kind].null_name);
    else if (handle == MPI_COMM_WORLD) /* before MPI_Init or after MPI_Finalize */
        APPEND(words.text, "MPI_COMM_WORLD");
    else
        APPEND(words.text, "%s=?", parameter->name);
    return words;
}

/* Empty for an argument that tells the reader nothing. */
static struct phrase describe_argument(const struct parameter *parameter, union argument argument,
                                       bool running)
{
    struct phrase words = {""};
    const char *name = parameter->name;
    if (parameter->kind == PARAMETER_BUFFER && argument.pointer == MPI_IN_PLACE)
        APPEND(words.text, "MPI_IN_PLACE");
    else if (parameter->kind == PARAMETER_BUFFER && !argument.pointer)
        APPEND(words.text, "%s=NULL", name);
    if (parameter->is_array || !parameter->is_read || parameter->kind == PARAMETER_INFO)
        return words;

    if (parameter_object_kind(parameter) && !parameter->is_written)
        return describe_handle(parameter, argument.pointer);
    /* The call may have set it to null already. */
    if (parameter_object_kind(parameter) && running && argument.pointer &&
        *(void *const *)argument.pointer != handle_parameters[parameter->kind].null_handle)
        return describe_handle(parameter, *(void *const *)argument.pointer);
    if (parameter->is_written)
        return words;
    if (parameter->id == NAMED_SOURCE)
        return describe_source((int)argument.number);
    if (parameter->id == NAMED_ROOT)
        return describe_root((int)argument.number);
    if (parameter->kind == PARAMETER_RANK)
        return describe_rank(name, (int)argument.number);
    if (parameter->kind == PARAMETER_TAG)
        return describe_tag(name, argument.number);
    if (parameter->kind == PARAMETER_NUMBER || parameter->kind == PARAMETER_COUNT)
        return describe_number(parameter, argument.number);
    if (parameter->kind == PARAMETER_STRING && running && argument.pointer)
        APPEND(words.text, "\"%s\"", printable(argument.pointer).text);
    return words;
}

/* `otherwise`, unless it is null, stands for the arguments if none is worth showing. */
static struct phrase describe_arguments(const struct call *call, bool running,
                                        const struct object *otherwise)
{
    struct phrase words = {""};
    APPEND(words.text, "%s", site_info(call->site)->name);
    bool opened = false;
    for (int i = 0; call->arguments && i < site_info(call->site)->parameter_count; i++) {
        struct phrase argument =
            describe_argument(call_parameter(call, i), call->arguments[i], running);
        if (argument.text[0])
            APPEND(words.text, "%s%s", opened ? ", " : "(", argument.text);
        opened |= argument.text[0];
    }
    if (opened)
        APPEND(words.text, ")");
    else if (otherwise)
        APPEND(words.text, "(%s)", describe_object(otherwise).text);
    return words;
}

struct phrase describe_call(const struct call *call)
{
    return describe_arguments(call, true, NULL);
}

void save_call(struct saved_call *saved, const struct call *call)
{
    size_t count = MIN(site_info(call->site)->parameter_count, LENGTH(saved->arguments));
    saved->site = call->site;
    if (count)
        memcpy(saved->arguments, call->arguments, count * sizeof *call->arguments);
}

struct phrase describe_saved_call(const struct saved_call *saved)
{
    return describe_arguments(&(struct call){.site = saved->site, .arguments = saved->arguments},
                              false, NULL);
}

const struct saved_call *(*remembered_call_of)(const struct request *request);

struct phrase describe_request(const struct request *request, const struct object *otherwise)
{
    const struct saved_call *saved = remembered_call_of ? remembered_call_of(request) : NULL;
    struct call call = {.site = saved ? saved->site : request->object.created,
                        .arguments = saved ? saved->arguments : NULL};
    return describe_arguments(&call, false, otherwise);
}

struct phrase describe_transfer(const struct transfer *transfer, call_site site)
{
    struct phrase words = {""};
    const struct buffer *buffer = &transfer->buffer;
    /* A buffered send has only a packed copy left. */
    if (buffer->type == predefined_type(MPI_PACKED))
        APPEND(words.text, "%s(%zu bytes", site_info(site)->name, buffer_bytes(buffer));
    else
        APPEND(words.text, "%s(count=%" PRId64 ", %s", site_info(site)->name, buffer->count,
               describe_object(&buffer->type->object).text);
    APPEND(words.text, ", %s, %s, %s)",
           (transfer->is_send ? describe_rank("dest", transfer->peer)
                              : describe_source(transfer->peer))
               .text,
           describe_tag("tag", transfer->tag).text, describe_object(transfer->context->owner).text);
    return words;
}

const union argument *argument_named(const struct call *call, enum parameter_id id)
{
    int position = call->arguments ? parameter_position(call->site, id) : -1;
    return position < 0 ? NULL : &call->arguments[position];
}

void *argument_of_kind(const struct call *call, enum parameter_kind kind)
{
    for (int i = 0; call->arguments && i < site_info(call->site)->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        const void *value = call->arguments[i].pointer;
        if (parameter->kind != kind || !parameter->is_read || parameter->is_array)
            continue;
        return object_find(parameter->is_written && value ? *(void *const *)value : value,
                           parameter_object_kind(parameter));
    }
    return NULL;
}

int target_named_by(const struct call *call, const struct window *window)
{
    const union argument *rank = argument_named(call, NAMED_RANK);
    if (!rank)
        return EVERY_TARGET;
    return rank->number >= 0 && rank->number < window->size ? (int)rank->number : MPI_PROC_NULL;
}
