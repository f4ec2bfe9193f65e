/* Processes are numbered as they are started, so spawns must come in the same order in every run.
 * A spawn's ticket is the number of the world that it starts. */
#include "comm/comm.h"
#include "instruments/schedule/journal.h"
#include "instruments/schedule/parts.h"

static bool spawns(const struct call *call)
{
    return site_base_id(call->site) == CALL_ID_COMM_SPAWN ||
           site_base_id(call->site) == CALL_ID_COMM_SPAWN_MULTIPLE;
}

static bool offers(struct choice *choice, int option, struct candidate *candidate)
{
    (void)option, (void)candidate;
    return !choice->scripted || job->worlds_started >= choice->scripted->value;
}

static void call_begins(struct call *call)
{
    static const struct choice_type type = {.offers = offers};
    if (spawns(call) && is_explored())
        pause_for_others(never, NULL);
    else if (spawns(call) && is_replayed())
        choose(&(struct choice){&type, CHOICE_ACCESS, .end_option = 1});
}

static void call_ends(struct call *call, int error)
{
    if (!spawns(call))
        return;
    const MPI_Comm *handle =
        call->arguments[parameter_position(call->site, NAMED_INTERCOMM)].pointer;
    const struct comm *children = error ? NULL : object_find(*handle, KIND_COMM);
    journal_add(CHOICE_ACCESS,
                children ? world_of(process_at(children->remote->processes[0]))->number : 1);
    for (int index = 0; is_replayed() && index < (int)load_acquire32(&job->process_count); index++)
        wake(process_at(index));
}

void spawns_start(void)
{
    static const struct events events = {.call_begins = call_begins, .call_ends = call_ends};
    listen_to_events(&events);
}
