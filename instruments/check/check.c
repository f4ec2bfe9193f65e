/* Turns the checks on, runs them around each call, and checks which thread makes it. */
#include "instruments/check/check.h"

#include "call_ids.h"
#include "instruments/check/buffers.h"
#include "instruments/check/window_check.h"
#include "instruments/report/finding.h"
#include "src/base/threads.h"

static int level;
static pthread_t main_thread;
static call_site opened_by;
static atomic64 occupant; /* the site of the call that is running, below MPI_THREAD_MULTIPLE */

static bool is_free_for_all(const struct call *call)
{
    int id = site_call_id(call->site);
    return site_info(call->site)->flags & CALL_ANYTIME || id == CALL_ID_IS_THREAD_MAIN ||
           id == CALL_ID_QUERY_THREAD || id == CALL_ID_ABORT;
}

static void refuse_thread(const char *problem, const char *advice, call_site other)
{
    struct finding *finding = finding_new("wrong thread", "%s calls %s %s", own_name().text,
                                          site_info(current_site())->name, problem);
    finding_mention_this_call(finding, "");
    if (other)
        finding_mention(finding, THIS_PROCESS, other, "another thread is in %s",
                        site_info(other)->name);
    finding_mention(finding, THIS_PROCESS, opened_by, "%s asked for %s", site_info(opened_by)->name,
                    level == MPI_THREAD_SINGLE       ? "MPI_THREAD_SINGLE"
                    : level == MPI_THREAD_FUNNELED   ? "MPI_THREAD_FUNNELED"
                    : level == MPI_THREAD_SERIALIZED ? "MPI_THREAD_SERIALIZED"
                                                     : "MPI_THREAD_MULTIPLE");
    APPEND(finding->advice, "%s", advice);
    finding_raise(finding);
}

static void check_thread(const struct call *call)
{
    bool is_main = pthread_equal(main_thread, pthread_self());
    if (!is_main && level < MPI_THREAD_SERIALIZED)
        refuse_thread("from a thread that did not start MPI",
                      "Make MPI calls only from the main thread, or ask MPI_Init_thread for "
                      "MPI_THREAD_SERIALIZED (one thread at a time) or MPI_THREAD_MULTIPLE.",
                      0);
    if (!is_main && site_call_id(call->site) == CALL_ID_FINALIZE &&
        site_call_id(opened_by) != CALL_ID_SESSION_INIT)
        refuse_thread("from a thread that did not start MPI",
                      "At every level, the thread that started MPI must be the one to end it.", 0);
    if (level == MPI_THREAD_SERIALIZED && !compare_swap(&occupant, 0, call->site))
        refuse_thread("from two threads at once",
                      "Put a lock around the MPI calls, or ask MPI_Init_thread for "
                      "MPI_THREAD_MULTIPLE.",
                      load_acquire(&occupant));
}

static void before(struct call *call)
{
    if (call->outer || is_free_for_all(call))
        return;
    check_thread(call);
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
    store_release(&occupant, 0);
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
        listen_to_events(&events);
        buffers_start();
        messages_start();
        collectives_start();
        window_checks_start();
    }
    started = true;
    if (!opened_by || site_call_id(current_site()) != CALL_ID_SESSION_INIT) {
        opened_by = current_site();
        main_thread = pthread_self();
    }
    level = thread_level;
}

void check_close(void)
{
    leaks_of_objects(false);
    opened_by = 0;
    store_release(&occupant, 0);
}
