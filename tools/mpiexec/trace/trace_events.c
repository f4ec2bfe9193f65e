/* --trace FILE.json: the Trace Event format, which Perfetto and chrome://tracing read. A rank is a
 * process, a call is a slice, a message is a flow, and an epoch is an asynchronous slice. */
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/report/json.h"
#include "tools/mpiexec/trace/run.h"

#include <inttypes.h>

static void write_microseconds(FILE *file, const char *key, uint64_t ns)
{
    fprintf(file, ",\"%s\":%" PRIu64 ".%03d", key, ns / 1000, (int)(ns % 1000));
}

/* Leaves the object open. Viewers take a thread with the number 0 for the kernel's idle task, and
 * want the numbers of all threads to differ. */
static void start_event(FILE *file, const char *name, const char *category, char phase, int lane,
                        uint64_t ns)
{
    static const char *separator = "";
    fprintf(file, "%s\n{\"name\":", separator);
    separator = ",";
    json_string(file, name);
    fprintf(file, ",\"cat\":\"%s\",\"ph\":\"%c\",\"pid\":%d,\"tid\":%d", category, phase,
            run.lanes.at[lane].process, lane + 1);
    write_microseconds(file, "ts", ns);
}

static void write_lane(FILE *file, int index)
{
    const struct traced_lane *lane = &run.lanes.at[index];
    if (!lane->thread) {
        start_event(file, "process_name", "__metadata", 'M', index, 0);
        fprintf(file, ",\"args\":{\"name\":\"%s\"}}", process_name(lane->process).text);
    }
    start_event(file, "thread_name", "__metadata", 'M', index, 0);
    fprintf(file, ",\"args\":{\"name\":\"%s\"}}", name_lane(lane).text);
    if (lane->fate) {
        start_event(file, lane->fate, "end", 'i', index, lane->ended_ns);
        fputs(",\"s\":\"p\"}", file);
    }
}

static void write_arguments(FILE *file, const struct event *event)
{
    const struct call_info *info = site_info(run.spots.at[event->spot].site);
    const struct value *value = event_arguments(event);
    for (int i = 0; i < info->parameter_count; i++) {
        const struct parameter *parameter = &parameter_table[info->first_parameter + i];
        if (!parameter_is_traced(parameter))
            continue;
        fprintf(file, ",\"%s\":", parameter->name);
        if ((++value)->is_text)
            json_string(file, value_text(*value));
        else
            fprintf(file, "%" PRId64, value->number);
    }
}

static void write_call(FILE *file, const struct event *event)
{
    const struct spot *spot = &run.spots.at[event->spot];
    const struct call_info *info = site_info(spot->site);
    start_event(file, info->name, info->flags & CALL_COLLECTIVE ? "collective" : "call", 'X',
                event->lane, event->start_ns);
    write_microseconds(file, "dur", event->end_ns - event->start_ns);
    fputs(",\"args\":{\"place\":", file);
    json_string(file, spot->place->text);
    write_microseconds(file, "waiting_us", event->waiting_ns);
    write_arguments(file, event);
    if (event->repeats)
        fprintf(file, ",\"polls\":%d", event->repeats + 1);
    fputs(event->failed       ? ",\"failed\":true}}"
          : event->unfinished ? ",\"unfinished\":true}}"
                              : "}}",
          file);
}

/* Perfetto joins slices, not moments. It starts a flow at whichever slice began first, which may be
 * the receive, and keeps no arguments of a flow. So each end lies on a mark of its own, a slice of
 * no length, which comes first. Marks use "I", the older form of "i", to stay apart from calls and
 * fates. */
static void write_arrow_end(FILE *file, int index, bool is_start)
{
    const struct arrow *arrow = &run.arrows.at[index];
    int from_lane = run.events.at[arrow->from_event].lane,
        lane = is_start ? from_lane : arrow->to_lane;
    uint64_t ns = is_start ? arrow->start_ns : arrow->end_ns;
    start_event(file, is_start ? "sent" : "received", "message", 'I', lane, ns);
    fprintf(file, ",\"s\":\"t\",\"args\":{\"bytes\":%" PRIu64 ",\"from\":%d,\"to\":%d}}",
            arrow->bytes, run.lanes.at[from_lane].process, run.lanes.at[arrow->to_lane].process);
    start_event(file, arrow->kind == ARROW_STEP ? "step of a collective" : "message", "message",
                is_start ? 's' : 'f', lane, ns);
    fprintf(file, ",\"id\":%d%s,\"args\":{\"bytes\":%" PRIu64 "}}", index + 1,
            is_start ? "" : ",\"bp\":\"e\"", arrow->bytes);
}

/* Only a message that was received has two ends. */
static void write_arrow(FILE *file, int index)
{
    if (run.arrows.at[index].to_event < 0)
        return;
    write_arrow_end(file, index, true);
    write_arrow_end(file, index, false);
}

static void write_epoch(FILE *file, int index)
{
    const struct epoch *epoch = &run.epochs.at[index];
    for (const char *phase = "be"; *phase; phase++) {
        start_event(file, name_epoch(epoch).text, "epoch", *phase,
                    run.events.at[epoch->opened_by].lane,
                    *phase == 'b' ? epoch->start_ns : epoch->end_ns);
        fprintf(file, ",\"id2\":{\"local\":\"%#x\"}}", index + 1);
    }
}

void trace_events_write(FILE *file)
{
    fprintf(file,
            "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"status\":%d,"
            "\"cut_off\":%s},\"traceEvents\":[",
            ending.status, run.is_cut ? "true" : "false");
    for (int i = 0; i < run.lanes.count; i++)
        write_lane(file, i);
    for (int i = 0; i < run.events.count; i++)
        write_call(file, &run.events.at[i]);
    for (int i = 0; i < run.arrows.count; i++)
        write_arrow(file, i);
    for (int i = 0; i < run.epochs.count; i++)
        write_epoch(file, i);
    if (run.is_cut) {
        start_event(file, "the trace is cut off here", "end", 'i', 0, run.cut_ns);
        fputs(",\"s\":\"g\"}", file);
    }
    /* Last, since some versions of Perfetto stop at a key that they do not know. */
    fprintf(file, "\n],\"version\":%d}\n", TRACE_VERSION);
}
