/* Turns the lanes' logs into events. A rank may have been killed at any instruction, so the last
 * record of a log may be incomplete. */
#include "tools/mpiexec/trace/run.h"

#include <stdlib.h>
#include <string.h>

/* The arguments of a tally's latest call, by position. */
struct known_arguments {
    struct value values[MAX_ARGUMENTS + 1];
    bool are_listed;
    int list;
};

struct reader {
    struct lane *lane;
    struct known_arguments *tallies, *latest;
    int event;
};

static const struct parameter *parameter_of(const struct event *event, int position)
{
    return &parameter_table[site_info(run.spots.at[event->spot].site)->first_parameter + position];
}

struct value event_argument(const struct event *event, int position)
{
    int index = 1;
    for (int i = 0; i < position; i++)
        index += parameter_is_traced(parameter_of(event, i));
    return event_arguments(event)[index];
}

static struct value text_value(const char *text)
{
    return (struct value){table_number(&run.texts, text, strlen(text) + 1), true};
}

/* The constant that a number stands for, or null. */
static const char *constant_name(const struct parameter *parameter, int64_t number)
{
    if (parameter->kind == PARAMETER_RANK && number == MPI_PROC_NULL)
        return "MPI_PROC_NULL";
    if (parameter->kind == PARAMETER_TAG && number == MPI_ANY_TAG)
        return "MPI_ANY_TAG";
    static const struct {
        const char *parameter;
        int number;
        const char *name;
    } constants[] = {{"source", MPI_ANY_SOURCE, "MPI_ANY_SOURCE"},
                     {"root", MPI_ROOT, "MPI_ROOT"},
                     {"color", MPI_UNDEFINED, "MPI_UNDEFINED"},
                     {"lock_type", MPI_LOCK_SHARED, "MPI_LOCK_SHARED"},
                     {"lock_type", MPI_LOCK_EXCLUSIVE, "MPI_LOCK_EXCLUSIVE"}};
    for (size_t i = 0; i < LENGTH(constants); i++)
        if (constants[i].number == number && strcmp(constants[i].parameter, parameter->name) == 0)
            return constants[i].name;
    return NULL;
}

static struct value read_value(const struct event *event, const struct argument_record *record)
{
    static struct table teams;
    if (record->position == TEAM_POSITION)
        return (struct value){1 + table_number(&teams, &record->value, sizeof record->value),
                              false};
    if (!record->text_bytes) {
        const char *constant = constant_name(parameter_of(event, record->position), record->value);
        return constant ? text_value(constant) : (struct value){record->value, false};
    }
    int process = run.lanes.at[event->lane].process;
    const char *made_at = record->value ? place_of(process, (call_site)record->value)->text : "";
    if (!*made_at)
        return text_value(record->text);
    struct phrase text = {""};
    APPEND(text.text, "%s from %s", record->text, made_at);
    return text_value(text.text);
}

/* Once all of the latest call's records have been read. */
static void list_arguments(const struct reader *reader)
{
    struct known_arguments *known = reader->latest;
    if (!known)
        return;
    struct event *event = &run.events.at[reader->event];
    if (!known->are_listed) {
        struct value list[MAX_ARGUMENTS + 1] = {known->values[TEAM_POSITION]};
        size_t count = 1;
        for (int i = 0; i < site_info(run.spots.at[event->spot].site)->parameter_count; i++)
            if (parameter_is_traced(parameter_of(event, i)))
                list[count++] = known->values[i];
        known->list = table_number(&run.argument_lists, list, count * sizeof *list);
        known->are_listed = true;
    }
    event->arguments = known->list;
}

static bool read_call(struct reader *reader, const struct call_record *record)
{
    const struct lane *lane = reader->lane;
    uint64_t start_ns = time_ns(record->start);
    if (!record->start || start_ns > run.cut_ns || record->tally >= (uint32_t)lane->tallies.count)
        return false;
    list_arguments(reader);
    if (reader->latest)
        start_ns = MAX(start_ns, run.events.at[reader->event].start_ns);
    uint64_t end_ns = MAX(start_ns, record->end ? time_ns(record->end) : lane->ended_ns);
    uint64_t waiting_ns = record->end ? span_ns(record->waiting) : UINT64_MAX;
    reader->latest = &reader->tallies[record->tally];
    reader->event =
        PUSH(run.events,
             (struct event){(int)(lane - run.lanes.at), lane->tallies.at[record->tally].spot, 0,
                            record->repeats, record->depth, record->failed, record->in_vain,
                            !record->end, start_ns, end_ns, MIN(waiting_ns, end_ns - start_ns)});
    return true;
}

/* Returns the record's size, or 0 if the rest of the lane is not to be read. */
static size_t read_record(struct reader *reader, const void *record)
{
    uint8_t kind = *(const uint8_t *)record;
    if (kind == RECORD_CALL)
        return read_call(reader, record) ? sizeof(struct call_record) : 0;
    if (!reader->latest)
        return 0;
    if (kind != RECORD_ARGUMENT) {
        note_transfer(record, reader->event);
        return sizeof(struct transfer_record);
    }
    const struct argument_record *argument = record;
    if (argument->position > TEAM_POSITION)
        return 0;
    reader->latest->values[argument->position] =
        read_value(&run.events.at[reader->event], argument);
    reader->latest->are_listed = false;
    return sizeof *argument + argument->text_bytes;
}

static void read_lane(struct lane *lane)
{
    struct reader reader = {
        lane, .tallies = allocate((size_t)lane->tallies.count + 1, sizeof *reader.tallies)};
    size_t size = 1;
    for (shared_offset next = lane->log->first_chunk; next && size;) {
        const struct chunk *chunk = shared_at(next);
        next = chunk->next;
        for (const char *record = (const char *)chunk->records; size && *record; record += size)
            size = read_record(&reader, record);
    }
    list_arguments(&reader);
    free(reader.tallies);
}

void read_logs(void)
{
    for (struct lane *lane = run.lanes.at; lane < run.lanes.at + run.lanes.count; lane++) {
        lane->first_event = run.events.count;
        if (lane->log)
            read_lane(lane);
        lane->event_count = run.events.count - lane->first_event;
    }
    find_arrows();
    find_epochs();
}
