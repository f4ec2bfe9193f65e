/* Nothing tells a process that it is being traced, so it looks. */
#include "instruments/report/debugging.h"

#include "instruments/notes.h"
#include "src/shm/procfs.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void await_debugger(void)
{
    atomic32 *state = &note_of_process(self)->debugging;
    if (load_acquire32(state) != TO_BE_HELD)
        return;
    /* Under Yama, only a parent may attach otherwise. Other kernels refuse this, and need none. */
    (void)prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    store_release32(state, HELD);
    job_alert_launcher();
    /* Not the C library's sleep, which may be in simulated time. */
    while (!tracer_of(getpid()))
        (void)syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 20000000}, NULL);
    (void)prctl(PR_SET_PTRACER, job->launcher_pid);
}

bool is_in_debugger(void)
{
    return load_acquire32(&note_of_process(self)->debugging) && tracer_of(getpid());
}
