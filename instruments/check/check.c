/* Turns the checks on, and runs them around each call. */
#include "instruments/check/check.h"

#include "call_ids.h"
#include "instruments/check/buffers.h"
#include "instruments/check/memory.h"
#include "instruments/check/window_check.h"
#include "src/base/seam.h"

static bool is_free_for_all(const struct call *call)
{
    int id = site_call_id(call->site);
    return site_info(call->site)->flags & CALL_ANYTIME || id == CALL_ID_IS_THREAD_MAIN ||
           id == CALL_ID_QUERY_THREAD || id == CALL_ID_ABORT;
}

static void before(struct call *call)
{
    if (call->outer || is_free_for_all(call))
        return;
    thread_rules_before(call);
    buffers_before();
}

static void after(struct call *call, int error)
{
    if (is_free_for_all(call))
        return;
    if (!error)
        leaks_after(call);
    if (call->outer)
        return;
    buffers_after(call, error);
    thread_rules_after();
}

static void look_for_late_leaks(void)
{
    leaks_of_objects(true);
}

void check_open(int thread_level)
{
    static const struct events events = {
        .call_begins = before, .call_ends = after, .process_exits = look_for_late_leaks};
    static bool started;
    if (!started) {
        memory_checks_start(); /* first, since bad memory is the cause of what others find */
        listen_to_events(&events);
        buffers_start();
        messages_start();
        collectives_start();
        window_checks_start();
    }
    started = true;
    thread_rules_open(thread_level);
}

void check_close(void)
{
    leaks_of_objects(false);
    thread_rules_close();
}
