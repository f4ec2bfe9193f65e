/* A rank that is killed, or leaves by _exit, says nothing. Only mpiexec sees how and when. */
#include "tools/mpiexec/launch/fates.h"

#include "instruments/report/records.h"
#include "tools/mpiexec/launch/simulation.h"

#include <sys/wait.h>

#define NAMED(signal) [signal] = #signal

/* sigabbrev_np is only in glibc. */
static const char *const signal_names[NSIG] = {
    NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP), NAMED(SIGABRT),
    NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1), NAMED(SIGSEGV), NAMED(SIGUSR2),
    NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS),
};

static struct fate fates[MAX_PROCESSES];

const struct fate *fate_of(int process)
{
    return fates[process].name[0] ? &fates[process] : NULL;
}

void fate_note(int process, const char *name)
{
    if (fate_of(process))
        return;
    APPEND(fates[process].name, "%s", name);
    fates[process].program_ns = simulation_time_of(process);
}

void fate_note_status(int process, int wait_status)
{
    struct phrase name = {""};
    if (!WIFSIGNALED(wait_status))
        APPEND(name.text, "exit %d", WEXITSTATUS(wait_status));
    else if (signal_names[WTERMSIG(wait_status)])
        APPEND(name.text, "killed by %s", signal_names[WTERMSIG(wait_status)]);
    else
        APPEND(name.text, "killed by signal %d", WTERMSIG(wait_status));
    fate_note(process, name.text);
}
