/* Forks a run, feeds it its input and passes signals on. */
#include "tools/mpiexec/launch/reruns.h"

#include "tools/mpiexec/launch/ending.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

volatile sig_atomic_t reruns_signal;

static volatile pid_t current;
static int over_end; /* in a run: the parent waits for this pipe to close */

/* ---- Signals ---- */

static const int forwarded[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGUSR1, SIGUSR2};

/* They are held back between two runs, so that the next one gets them. */
static sigset_t held_back, mask_before;
static struct sigaction actions_before[LENGTH(forwarded)];

/* A terminal's signal reaches the run by itself. */
static void forward_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number != SIGUSR1 && number != SIGUSR2)
        reruns_signal = number;
    if (current > 0 && info->si_code != SI_KERNEL)
        kill(current, number);
}

static void begin_forwarding(void)
{
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&held_back);
    for (size_t i = 0; i < LENGTH(forwarded); i++)
        sigaddset(&held_back, forwarded[i]);
    sigprocmask(SIG_BLOCK, &held_back, &mask_before);
    for (size_t i = 0; i < LENGTH(forwarded); i++) {
        sigaction(forwarded[i], NULL, &actions_before[i]);
        /* nohup's choice stands. */
        if (forwarded[i] != SIGHUP || actions_before[i].sa_handler != SIG_IGN)
            sigaction(forwarded[i], &action, NULL);
    }
}

static void end_forwarding(void)
{
    for (size_t i = 0; i < LENGTH(forwarded); i++)
        sigaction(forwarded[i], &actions_before[i], NULL);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
}

/* ---- Input ---- */

static off_t start;   /* in a file; or -1 */
static int copy = -1; /* of what has come from a pipe or a terminal so far */
static bool input_has_ended;

/* The input may never end, so this reads only a little ahead of the run, and stops with it. */
static void feed(int pipe, int over)
{
    char block[PIPE_BUF];
    for (off_t fed = 0;;) {
        ssize_t bytes = pread(copy, block, sizeof block, fed);
        if (bytes < 0 || (!bytes && input_has_ended))
            return;
        struct pollfd files[] = {
            {.fd = over}, {pipe, bytes ? POLLOUT : 0, 0}, {bytes ? -1 : STDIN_FILENO, POLLIN, 0}};
        if (poll(files, LENGTH(files), -1) < 0)
            continue;
        if (files[0].revents || (bytes && write(pipe, block, (size_t)bytes) != bytes))
            return;
        fed += bytes;
        if (!files[2].revents)
            continue;
        bytes = read(STDIN_FILENO, block, sizeof block);
        input_has_ended = bytes <= 0;
        if (bytes > 0 && pwrite(copy, block, (size_t)bytes, fed) != bytes)
            die("no memory is left to keep the input for the next run");
    }
}

/* ---- Runs ---- */

bool reruns_prepare(bool repeats_typing)
{
    bool is_terminal = isatty(STDIN_FILENO);
    start = is_terminal ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (start < 0 && (repeats_typing || !is_terminal) &&
        (copy = memfd_create("input", MFD_CLOEXEC)) < 0)
        return false;
    begin_forwarding();
    return signal(SIGCHLD, SIG_DFL) != SIG_ERR;
}

static void follow(int input, int over)
{
    sigprocmask(SIG_UNBLOCK, &held_back, NULL);
    if (input >= 0) {
        /* In the background, reading the terminal is to fail, and not to stop the search. */
        void (*on_pipe)(int) = signal(SIGPIPE, SIG_IGN), (*on_read)(int) = signal(SIGTTIN, SIG_IGN);
        feed(input, over);
        signal(SIGPIPE, on_pipe);
        signal(SIGTTIN, on_read);
        close(input);
    }
    while (poll(&(struct pollfd){.fd = over}, 1, -1) < 0)
        continue;
    close(over);
    sigprocmask(SIG_BLOCK, &held_back, NULL);
}

pid_t rerun(void)
{
    int input[2] = {-1, -1}, over[2];
    pid_t parent = getpid();
    if ((copy >= 0 && pipe2(input, O_CLOEXEC)) || pipe2(over, O_CLOEXEC) ||
        (start >= 0 && lseek(STDIN_FILENO, start, SEEK_SET) < 0) || (current = fork()) < 0)
        return -1;
    if (current == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent || close(over[0]) ||
            (copy >= 0 && (dup2(input[0], STDIN_FILENO) < 0 || close(input[1]))))
            _exit(EXIT_LAUNCHER);
        over_end = over[1];
        end_forwarding();
        return 0;
    }
    close(over[1]);
    if (copy >= 0)
        close(input[0]);
    follow(input[1], over[0]);
    return current;
}

void rerun_is_over(void)
{
    close(over_end);
}

int rerun_collect(pid_t run)
{
    int wait_status;
    current = run;
    sigprocmask(SIG_UNBLOCK, &held_back, NULL);
    if (waitpid(run, &wait_status, 0) < 0)
        die("cannot wait for a run: %s", strerror(errno));
    sigprocmask(SIG_BLOCK, &held_back, NULL);
    current = 0;
    return wait_status;
}

_Noreturn void exit_as(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));
    end_forwarding();
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    exit(EXIT_SIGNAL + WTERMSIG(wait_status));
}
