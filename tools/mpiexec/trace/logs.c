/* Turns the lanes' logs into events. instruments/trace/log.h has their format. */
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
    struct traced_lane *lane;
    struct known_arguments *tallies, *latest;
    int event;
    const uint8_t *next;
    uint64_t clock;
    bool is_left_out; /* the latest call record */
};

static const struct parameter *parameter_of(const struct event *event, int position)
{
    return &parameter_table[site_info(run.spots.at[event->spot].site)->first_parameter + position];
}

static int position_in(const struct event *event, enum parameter_id id)
{
    return parameter_position(run.spots.at[event->spot].site, id);
}

struct value event_argument(const struct event *event, enum parameter_id id)
{
    int index = 1, position = position_in(event, id);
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
        enum parameter_id parameter;
        int number;
        const char *name;
    } constants[] = {{NAMED_SOURCE, MPI_ANY_SOURCE, "MPI_ANY_SOURCE"},
                     {NAMED_ROOT, MPI_ROOT, "MPI_ROOT"},
                     {NAMED_COLOR, MPI_UNDEFINED, "MPI_UNDEFINED"},
                     {NAMED_LOCK_TYPE, MPI_LOCK_SHARED, "MPI_LOCK_SHARED"},
                     {NAMED_LOCK_TYPE, MPI_LOCK_EXCLUSIVE, "MPI_LOCK_EXCLUSIVE"}};
    for (size_t i = 0; i < LENGTH(constants); i++)
        if (constants[i].number == number && constants[i].parameter == parameter->id)
            return constants[i].name;
    return NULL;
}

static struct value number_value(const struct event *event, int position, int64_t number)
{
    static struct table teams;
    if (position == TEAM_POSITION)
        return (struct value){1 + table_number(&teams, &number, sizeof number), false};
    const char *constant = constant_name(parameter_of(event, position), number);
    return constant ? text_value(constant) : (struct value){number, false};
}

bool event_argument_is(const struct event *event, enum parameter_id id, int64_t number)
{
    struct value given = event_argument(event, id),
                 wanted = number_value(event, position_in(event, id), number);
    return given.is_text == wanted.is_text && given.number == wanted.number;
}

static struct value object_value(int process, const char *name, call_site made)
{
    const char *made_at = made ? place_of(process, made)->text : "";
    if (made && is_made_by_bindings(place_of(process, made), made))
        return text_value("(an array section)");
    if (!*made_at)
        return text_value(name);
    struct phrase text = {""};
    APPEND(text.text, "%s from %s", name, made_at);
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

/* This and the next two return whether the rest of the lane is to be read. */
static bool read_call(struct reader *reader)
{
    const struct traced_lane *lane = reader->lane;
    const struct call_head *head = (const struct call_head *)reader->next;
    reader->next += sizeof *head;
    uint64_t tally = take_number(&reader->next);
    uint64_t start_ns = time_ns(reader->clock += take_number(&reader->next));
    if (start_ns > run.cut_ns || tally >= (uint64_t)lane->tallies.count)
        return false;
    reader->is_left_out = lane->tallies.at[tally].spot < 0;
    if (reader->is_left_out)
        return true;
    list_arguments(reader);
    if (reader->latest)
        start_ns = MAX(start_ns, run.events.at[reader->event].start_ns);
    uint64_t end_ns = head->returned ? time_ns(reader->clock + head->time) : lane->ended_ns;
    struct event event = {(int)(lane - run.lanes.at),
                          lane->tallies.at[tally].spot,
                          .repeats = head->in_vain ? head->repeats : 0,
                          .nested = head->nested,
                          .failed = head->failed,
                          .in_vain = head->in_vain,
                          .unfinished = !head->returned,
                          .start_ns = start_ns,
                          .end_ns = MAX(start_ns, end_ns),
                          .lock_target = -1};
    event.waiting_ns = event.end_ns - start_ns;
    if (head->returned && !head->in_vain)
        event.waiting_ns = MIN(event.waiting_ns, span_ns((uint64_t)head->waiting));
    reader->latest = &reader->tallies[tally];
    reader->event = PUSH(run.events, event);
    return true;
}

static bool read_argument(struct reader *reader, enum record_kind kind)
{
    uint64_t position = take_number(&reader->next), number = take_number(&reader->next);
    if (position > TEAM_POSITION)
        return false;
    const char *text = (const char *)reader->next;
    reader->next += kind == RECORD_TEXT ? strlen(text) + 1 : 0;
    if (reader->is_left_out)
        return true;
    reader->latest->are_listed = false;
    reader->latest->values[position] =
        kind == RECORD_TEXT
            ? object_value(reader->lane->process, text, number)
            : number_value(&run.events.at[reader->event], (int)position, (int64_t)number);
    return true;
}

static void read_number(struct reader *reader, enum record_kind kind)
{
    uint64_t number = take_number(&reader->next);
    struct event *event = &run.events.at[reader->event];
    if (kind < RECORD_STARVED)
        note_request(kind, number, reader->event);
    else if (!reader->is_left_out && kind == RECORD_STARVED)
        event->starved_ns = (float)number;
    else if (!reader->is_left_out)
        event->has_napped = true;
}

static bool read_record(struct reader *reader)
{
    enum record_kind kind = *reader->next % (1 << RECORD_KIND_BITS);
    if (kind == RECORD_CALL)
        return read_call(reader);
    reader->next++;
    if (kind < RECORD_SEND || !reader->latest)
        return reader->latest && read_argument(reader, kind);
    if (kind >= RECORD_REQUEST_MADE) {
        read_number(reader, kind);
        return true;
    }
    struct transfer_record transfer = {.kind = kind};
    transfer.marks = take_number(&reader->next);
    transfer.peer = take_number(&reader->next);
    transfer.tag = take_number(&reader->next);
    transfer.context = take_number(&reader->next);
    transfer.bytes = take_number(&reader->next);
    transfer.time = reader->clock += take_number(&reader->next);
    transfer.tally = kind == RECORD_RECEIVE ? take_number(&reader->next) : 0;
    note_transfer(&transfer, reader->event);
    return true;
}

static void read_lane(struct traced_lane *lane)
{
    struct reader reader = {
        lane, .tallies = allocate((size_t)lane->tallies.count + 1, sizeof *reader.tallies)};
    bool goes_on = true;
    for (shared_offset next = lane->log->first_chunk; next && goes_on;) {
        const struct chunk *chunk = shared_at(next);
        next = chunk->next;
        for (reader.next = chunk->records; goes_on && *reader.next;)
            goes_on = read_record(&reader);
    }
    list_arguments(&reader);
    free(reader.tallies);
}

void read_logs(void)
{
    for (struct traced_lane *lane = run.lanes.at; lane < run.lanes.at + run.lanes.count; lane++) {
        lane->first_event = run.events.count;
        if (lane->log)
            read_lane(lane);
        lane->event_count = run.events.count - lane->first_event;
    }
    find_arrows();
    find_epochs();
}
