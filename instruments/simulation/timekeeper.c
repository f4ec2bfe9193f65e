/* Sleeps until it is asked, and then reports until its process is no longer the laggard. */
#include "instruments/simulation/timekeeper.h"

#include "instruments/simulation/clock.h"
#include "instruments/simulation/remarks.h"
#include "src/base/threads.h"
#include "src/shm/doorbell.h"
#include "src/shm/procfs.h"

#include <string.h>

#define MS UINT64_C(1000000)
#define SHORTEST_NAP_NS 20000
#define LONGEST_NAP_NS (2 * MS)
#define LOOK_NS (20 * MS)

/* A process that neither computes nor sleeps has a clock that stands still. It may be waiting for
 * a rank that it holds up, so after this many looks the others go on without it. */
static int idle_looks_allowed = 25;

static void step_away(bool is_in_mpi)
{
    if (!is_in_mpi)
        remark(REMARK_WAIT,
               "waits outside MPI, for input, another program or a thread. Such a wait "
               "takes no simulated time, and the others do not wait for it");
    idle_looks_allowed = 1;
    agenda_attend(self->index, ABSENT);
}

static void report_while_needed(atomic32 *asked)
{
    uint64_t nap_ns = 0, reported_ns = 0, looked_ns = now_ns();
    for (int idle_looks = 0;;) {
        uint64_t reached_ns = clock_peek(), behind_ns = agenda_report(reached_ns);
        if (!behind_ns)
            return;
        /* A clock runs no faster than the host's, and not at all while its process has no core. */
        nap_ns = MAX(behind_ns, reached_ns > reported_ns ? SHORTEST_NAP_NS : 2 * nap_ns);
        nap_ns = MIN(nap_ns, LONGEST_NAP_NS);
        reported_ns = reached_ns;
        futex_wait_until(asked, load_acquire32(asked), now_ns() + nap_ns);
        if (now_ns() - looked_ns < LOOK_NS)
            continue;
        looked_ns = now_ns();
        idle_looks = clock_is_in_sleep() || another_thread_runs() ? 0 : idle_looks + 1;
        if (idle_looks >= idle_looks_allowed)
            step_away(!reached_ns);
    }
}

static void *keep_time(void *unused)
{
    atomic32 *asked = &own_participant()->asked;
    for (;;) {
        futex_wait(asked, NOT_ASKED);
        if (load_acquire32(asked) != NOT_ASKED)
            report_while_needed(asked);
    }
    return unused;
}

pthread_t timekeeper_start(void)
{
    pthread_t thread;
    int error = start_own_thread(&thread, keep_time, NULL);
    if (error)
        die("--simulate needs a second thread in each rank: %s (see ulimit -u and ulimit -v)",
            strerror(error));
    pthread_detach(thread);
    store_release32(&self->helper_threads, load_acquire32(&self->helper_threads) + 1);
    return thread;
}
