/* --check, as MPI ends: what the program has left unfinished. These findings do not stop it. */
#include "call_ids.h"
#include "instruments/check/buffers.h"
#include "instruments/check/check.h"
#include "instruments/check/handle_map.h"
#include "instruments/report/finding.h"
#include "instruments/report/near_miss.h"
#include "instruments/report/python.h"
#include "src/p2p/unexpected.h"
#include "src/shm/wait.h"

#include <stdlib.h>
#include <string.h>

/* Sorts of leftovers, beside the kinds of objects. */
enum {
    UNFINISHED = -1,
    UNMATCHED = -2, /* a receive */
};

/* For an object that a later call has given out again: that call's site. */
static struct handle_map given_again;

/* Leftovers of one sort from one line make one finding. */
struct leak_tally {
    int count;
    struct leak_line {
        call_site site;
        int sort, times;
        const void *first;
    } * lines;
};

static void count_in(struct leak_tally *tally, call_site site, int sort, const void *leftover)
{
    int i = 0;
    while (i < tally->count && (tally->lines[i].site != site || tally->lines[i].sort != sort))
        i++;
    if (i == tally->count) {
        tally->lines = reallocate(tally->lines, (size_t)++tally->count, sizeof *tally->lines);
        tally->lines[i] = (struct leak_line){site, sort, 0, leftover};
    }
    tally->lines[i].times++;
}

/* "a datatype", "3 datatypes". */
static struct phrase some(int count, const char *noun)
{
    struct phrase words = {""};
    if (count == 1)
        APPEND(words.text, "%s %s", strchr("aeio", noun[0]) ? "an" : "a", noun);
    else
        APPEND(words.text, "%d %ss", count, noun);
    return words;
}

void leaks_of_messages(uint64_t first_kept_id)
{
    while (progress())
        continue;
    struct leak_tally tally = {0};
    for (struct match_entry *entry = NULL; (entry = match_next(&unexpected_queue, entry));) {
        const struct packet *message = &CONTAINER_OF(entry, struct message, entry)->packet;
        if (is_users_context(entry->envelope.context) && entry->envelope.context < first_kept_id)
            count_in(&tally, message->site, message->process, message);
    }
    for (int i = 0; i < tally.count; i++) {
        const struct leak_line *line = &tally.lines[i];
        const struct packet *message = line->first;
        struct finding *finding =
            finding_new("unreceived message", "%s never received %s from %s", own_name().text,
                        some(line->times, "message").text, process_name(message->process).text);
        finding_mention(finding, message->process, message->site,
                        "sent by %s: %zu bytes, tag %d, on %s", site_info(message->site)->name,
                        packet_bytes(message), message->envelope.tag,
                        describe_context(message->envelope.context).text);
        finding_mention_this_call(finding, "");
        APPEND(finding->advice, "Each send needs a receive of its own. Check the dest and the tag, "
                                "and how often each side is called.");
        finding_defer(finding);
    }
    free(tally.lines);
}

static void report_unfinished(const struct leak_line *line)
{
    const struct request *request = line->first;
    struct finding *finding = finding_new("unfinished request", "%s never completed %s",
                                          own_name().text, some(line->times, "request").text);
    finding_mention(finding, THIS_PROCESS, line->site, "%s", describe_request(request, NULL).text);
    if (request->started != line->site)
        finding_mention(finding, THIS_PROCESS, request->started, "started by %s",
                        site_info(request->started)->name);
    finding_mention_this_call(finding, "still pending in");
    if (line->sort == UNMATCHED) {
        APPEND(finding->explanation, "No message has matched this receive.");
        APPEND(finding->advice, "If none is meant to, call MPI_Cancel and then MPI_Wait.");
    } else {
        APPEND(finding->advice,
               "Complete every request with a call of MPI_Wait, or a successful MPI_Test.");
    }
    if (!request->persistent && !(line->site & SITE_IS_TEXT) && line->sort == UNFINISHED)
        APPEND(finding->advice, " If its variable is used again before that, the request is lost.");
    finding_defer(finding);
}

static void report_leak(const struct leak_line *line)
{
    static const char *const freed_by[] = {[KIND_COMM] = "MPI_Comm_free",
                                           [KIND_DATATYPE] = "MPI_Type_free",
                                           [KIND_ERRHANDLER] = "MPI_Errhandler_free",
                                           [KIND_FILE] = "MPI_File_close",
                                           [KIND_GROUP] = "MPI_Group_free",
                                           [KIND_INFO] = "MPI_Info_free",
                                           [KIND_MESSAGE] = "MPI_Mrecv",
                                           [KIND_OP] = "MPI_Op_free",
                                           [KIND_REQUEST] = "MPI_Request_free",
                                           [KIND_WIN] = "MPI_Win_free"};
    int kind = line->sort;
    struct finding *finding = finding_new(
        kind == KIND_MESSAGE ? "unreceived message" : "leak", "%s never %s %s", own_name().text,
        kind == KIND_FILE      ? "closed"
        : kind == KIND_MESSAGE ? "received"
                               : "freed",
        some(line->times, kind_noun((enum object_kind)kind)).text);
    finding_mention(finding, THIS_PROCESS, line->site, "%s by %s",
                    kind == KIND_MESSAGE ? "matched" : "made", site_info(line->site)->name);
    call_site again = (uintptr_t)handle_map_find(&given_again, line->first);
    if (again && again != line->site)
        finding_mention(finding, THIS_PROCESS, again, "given out again by %s",
                        site_info(again)->name);
    if (again)
        APPEND(finding->explanation, "It must be freed once for each call that has returned it.");
    if (this_thread.call)
        finding_mention_this_call(finding, "still there in");
    APPEND(finding->advice, "Call %s on %s%s.", freed_by[kind], line->times == 1 ? "it" : "each",
           kind == KIND_MESSAGE ? "" : ", once it is no longer needed and before MPI ends");
    if (kind == KIND_MESSAGE)
        finding_defer(finding);
    else
        finding_warn(finding);
}

static bool is_leak(const struct object *object, enum object_kind kind, bool at_exit)
{
    /* These two may be freed after MPI has ended. */
    if (at_exit != (kind == KIND_INFO || kind == KIND_ERRHANDLER) || object_is_predefined(object))
        return false;
    /* Java leaves these to its garbage collector: the older dialect has no way to free them. */
    if ((object->created & (SITE_IS_TEXT | SITE_IS_PYTHON)) == SITE_IS_TEXT &&
        (kind == KIND_GROUP || kind == KIND_DATATYPE || kind == KIND_OP))
        return false;
    if (kind == KIND_COMM && python_keeps_for_itself(object->created))
        return false;
    int maker = site_call_id(object->created);
    return kind != KIND_KEYVAL && kind != KIND_TOOL && kind != KIND_SESSION &&
           !(kind == KIND_DATATYPE && ((const struct type *)object)->predefined) &&
           maker != CALL_ID_INIT && maker != CALL_ID_INIT_THREAD;
}

static int sort_of(const struct handle_entry *entry)
{
    const struct request *request = (const struct request *)entry->object;
    if (entry->kind != KIND_REQUEST || !request->active)
        return (int)entry->kind;
    bool awaits_message = request->kind->has_transfer && !request->transfer.is_send &&
                          !request->transfer.matched && !request->complete;
    return awaits_message ? UNMATCHED : UNFINISHED;
}

void leaks_of_objects(bool at_exit)
{
    struct leak_tally tally = {0};
    for (const struct handle_entry *entry = handle_table; entry < handle_table + handle_count;
         entry++) {
        if (!entry->live_handle || !is_leak(entry->object, entry->kind, at_exit))
            continue;
        count_in(&tally, entry->object->created, sort_of(entry), entry->object);
    }
    for (int i = 0; i < tally.count; i++)
        (tally.lines[i].sort < 0 ? report_unfinished : report_leak)(&tally.lines[i]);
    free(tally.lines);
}

/* A communicator's group or error handler is older than the handle that the program must free. */
void leaks_after(const struct call *call)
{
    int last = site_info(call->site)->parameter_count - 1;
    const struct parameter *result = last < 0 ? NULL : call_parameter(call, last);
    if (!result || result->is_read ||
        (result->kind != PARAMETER_GROUP && result->kind != PARAMETER_ERRHANDLER))
        return;
    struct object *object =
        object_find(*(void *const *)call->arguments[last].pointer,
                    result->kind == PARAMETER_GROUP ? KIND_GROUP : KIND_ERRHANDLER);
    if (!object || object_is_predefined(object))
        return;
    if (object->handles == 1)
        object->created = call->site;
    handle_map_replace(&given_again, object, object->handles == 1 ? NULL : (void *)call->site);
}
