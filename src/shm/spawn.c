/* Requests for new worlds, and the mpiexec of a program that was started without one.
 *
 * Such a program, the host, starts mpiexec as its child. If the job fails, mpiexec exits first, and
 * a thread of the host exits with the same status. Otherwise the host waits for mpiexec as it exits
 * itself. Either way, the shell's prompt returns only when the whole job has ended.
 */
#include "src/shm/spawn.h"

#include "src/base/threads.h"
#include "src/shm/doorbell.h"
#include "src/shm/exit_status.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t own_launcher;
static pthread_t launcher_watcher;

static void *watch_launcher(void *unused)
{
    int wait_status = 0;
    bool known = waitpid(own_launcher, &wait_status, 0) > 0; /* not if SIGCHLD is ignored */
    /* A host that is exiting without MPI_Finalize keeps its own status. */
    if (load_acquire32(&job->host_has_left) &&
        (!wait_status || load_acquire32(&self->stage) != STAGE_FINALIZED))
        return unused;
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    _exit(!known                   ? EXIT_LAUNCHER
          : WIFEXITED(wait_status) ? WEXITSTATUS(wait_status)
                                   : EXIT_SIGNAL + WTERMSIG(wait_status));
}

static void wait_for_launcher(void)
{
    if (getpid() != (pid_t)load_acquire32(&self->pid))
        return; /* a forked child is exiting */
    fflush(NULL);
    store_release32(&job->host_has_left, true);
    job_alert_launcher();
    pthread_join(launcher_watcher, NULL);
}

char *find_launcher(void)
{
    static char path[PATH_MAX];
    Dl_info library;
    if (!dladdr(&own_launcher, &library) || !realpath(library.dli_fname, path))
        return "mpiexec";
    char *name = strrchr(path, '/') + 1;
    snprintf(name, path + sizeof path - name, "../bin/mpiexec");
    return access(path, X_OK) == 0 ? path : "mpiexec";
}

/* Returns an errno, or 0. */
static int start_launcher(void)
{
    /* The new number is past the standard files, whichever of them are open. It is made from a
     * copy, since before glibc 2.29 a dup2 onto itself leaves the file to be closed on exec. */
    int file = MAX(heap_descriptor(), STDERR_FILENO + 1);
    int copy = fcntl(heap_descriptor(), F_DUPFD_CLOEXEC, file + 1);
    if (copy < 0)
        return errno;
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, copy, file))
        die("out of memory");
    char *arguments[] = {find_launcher(), format_string("--spawn-for=%d", file), NULL};
    int error = posix_spawnp(&own_launcher, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(copy);
    free(arguments[1]);
    if (error)
        return error;

    job->launcher_pid = own_launcher;
    (void)prctl(PR_SET_PTRACER, own_launcher); /* only kernels with Yama know it, or need it */
    store_release32(&self->helper_threads, load_acquire32(&self->helper_threads) + 1);
    if ((error = start_own_thread(&launcher_watcher, watch_launcher, NULL)))
        die("cannot start a thread to watch mpiexec: %s", strerror(error));
    if (atexit(wait_for_launcher))
        die("out of memory");
    return 0;
}

static void write_program(FILE *text, const struct spawn_program *program, const char *here)
{
    fprintf(text, "%c%d%c", SPAWN_COUNT, program->count, 0);
    const char *directory = program->directory ? program->directory : "";
    fprintf(text, "%c%s/%s%c", SPAWN_DIRECTORY, *directory == '/' ? "" : here,
            directory + (*directory == '/'), 0);
    fprintf(text, "%c%s%c", SPAWN_ARGUMENT, program->command, 0);
    for (char *const *argument = program->arguments; argument && *argument; argument++)
        fprintf(text, "%c%s%c", SPAWN_ARGUMENT, *argument, 0);
    for (char **variable = environ; *variable; variable++)
        fprintf(text, "%c%s%c", SPAWN_VARIABLE, *variable, 0);
    const char *path = getenv("PATH");
    if (program->path)
        fprintf(text, "%cPATH=%s:%s%c", SPAWN_VARIABLE, program->path, path ? path : "", 0);
}

/* Returns 0 if shared memory is short. */
static shared_offset make_request(const struct spawn_program *programs, int count, size_t *bytes)
{
    char *text, *here = getcwd(NULL, 0);
    size_t length;
    FILE *file = open_memstream(&text, &length);
    for (int i = 0; file && i < count; i++)
        write_program(file, &programs[i], here ? here : ".");
    if (!file || fclose(file))
        die("out of memory");
    *bytes = sizeof(struct spawn_request) + length + 1;
    shared_offset block = shared_allocate(*bytes);
    if (block)
        memcpy(((struct spawn_request *)shared_at(block))->text, text, length);
    free(text);
    free(here);
    return block;
}

int job_spawn(const struct spawn_program *programs, int program_count, shared_offset parent,
              size_t parent_bytes, char **problem)
{
    int error = job->launcher_pid ? 0 : start_launcher();
    size_t bytes;
    shared_offset block = error ? 0 : make_request(programs, program_count, &bytes);
    if (!block) {
        *problem = error ? format_string("cannot run mpiexec: %s", strerror(error))
                         : format_string("%s", shared_shortage());
        return 0;
    }
    struct spawn_request *request = shared_at(block);
    request->parent = parent;
    request->parent_bytes = parent_bytes;
    store_release(&self->spawn_request, block);
    job_alert_launcher();
    /* Not wait_until: mpiexec will answer whatever the ranks do, so this is never a deadlock. */
    while (!load_acquire32(&request->answered))
        futex_wait(&request->answered, false);

    int first_id = request->first_id;
    *problem = first_id ? NULL : format_string("%s", request->problem);
    shared_free(block, bytes);
    return first_id;
}
