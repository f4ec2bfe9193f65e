/* Logs a call's arguments. Most are what they were at the site's previous call, and cost only a
 * comparison. Nothing has checked them yet. */
#include "instruments/trace/lane.h"
#include "io/file.h"
#include "rma/window.h"

#include <string.h>

atomic64 namings = {1};

static void log_argument(struct lane *lane, int position, int64_t value, const char *text)
{
    if (!lane_has_room(lane))
        return;
    uint8_t *end = put_number(put_number(lane->room + 1, (uint64_t)position), (uint64_t)value);
    if (text)
        end = (uint8_t *)mempcpy(end, text, strnlen(text, LONGEST_TEXT)) + 1;
    lane_end_record(lane, text ? RECORD_TEXT : RECORD_NUMBER, end);
}

/* The parts of a split may share an id, but not their first process. */
static uint64_t team_of_comm(const struct comm *comm)
{
    int first = MIN(comm->group->processes[0], comm->context.processes[0]);
    return comm->context.id * MAX_PROCESSES + (uint64_t)first;
}

static uint64_t team_of(const struct object *object, enum object_kind kind)
{
    return kind == KIND_COMM   ? team_of_comm((const struct comm *)object)
           : kind == KIND_FILE ? team_of_comm(((const struct file *)object)->comm)
                               : ((const struct window *)object)->area_block | UINT64_C(1) << 62;
}

static void log_object(struct lane *lane, int position, const void *handle, enum object_kind kind)
{
    const struct object *object = object_find(handle, kind);
    if (!object)
        log_argument(lane, position, 0, "(null or invalid)");
    else if (object->name && object->name[0])
        log_argument(lane, position, 0, object->name);
    else
        log_argument(lane, position, (int64_t)object->created, kind_noun(kind));
    if (kind == KIND_COMM || kind == KIND_FILE || kind == KIND_WIN)
        log_argument(lane, TEAM_POSITION, object ? (int64_t)team_of(object, kind) : 0, NULL);
}

static void log_change(struct lane *lane, struct site *site, const struct call *call, int position,
                       union argument argument)
{
    static const enum object_kind kinds[] = {
        [PARAMETER_COMM] = KIND_COMM, [PARAMETER_DATATYPE] = KIND_DATATYPE,
        [PARAMETER_FILE] = KIND_FILE, [PARAMETER_GROUP] = KIND_GROUP,
        [PARAMETER_OP] = KIND_OP,     [PARAMETER_WIN] = KIND_WIN};
    enum parameter_kind kind = call_parameter(call, position)->kind;
    site->previous[position] = argument;
    if (kinds[kind]) {
        log_object(lane, position, argument.pointer, kinds[kind]);
    } else if (kind == PARAMETER_STRING) {
        log_argument(lane, position, 0, argument.pointer ? argument.pointer : "(null)");
        site->previous[position].number = -1; /* the same address may hold another text next time */
    } else {
        log_argument(lane, position, argument.number, NULL);
    }
}

void log_arguments(struct lane *lane, struct site *site, const struct call *call)
{
    uint64_t naming = load_relaxed(&namings);
    bool all = site->naming != naming;
    site->naming = naming;
    for (unsigned rest = site->traced; rest; rest &= rest - 1) {
        int position = __builtin_ctz(rest);
        union argument argument = call->arguments[position];
        if (UNLIKELY(site->indirect >> position & 1) && argument.pointer)
            argument.pointer = *(const void *const *)argument.pointer;
        if (all || argument.number != site->previous[position].number)
            log_change(lane, site, call, position, argument);
    }
}
