/* Versions, timers, the processor's name, and the facts about the job. */
#include "api/environment.h"

#include "api_calls.h"
#include "attr/attr.h"
#include "src/base/error_codes.h"
#include "src/shm/job.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static struct info environment;

__attribute__((constructor)) static void predefine_environment(void)
{
    object_predefine(&environment.object, KIND_INFO, MPI_INFO_ENV, "MPI_INFO_ENV");
}

__attribute__((destructor)) static void free_environment(void)
{
    info_clear(&environment);
}

void environment_init(void)
{
    attr_describe_job(MPI_TAG_UB, INT_MAX);
    attr_describe_job(MPI_IO, MPI_ANY_SOURCE);
    attr_describe_job(MPI_HOST, MPI_PROC_NULL);
    attr_describe_job(MPI_WTIME_IS_GLOBAL, true);
    attr_describe_job(MPI_LASTUSEDCODE, error_last_class());
    attr_describe_job(MPI_APPNUM, self->app_number);
    /* Programs take a universe no larger than their world to mean that they cannot spawn. */
    int size = world_of(self)->size, chosen = job->universe_size;
    attr_describe_job(MPI_UNIVERSE_SIZE, chosen ? MAX(chosen, size) : MAX(job->cores, size + 1));
}

/* The first of `words`, each of which ends with a null, is the command. */
static void describe_command(struct info *info, char *words, size_t length)
{
    info_set(info, "command", words);
    size_t first = strlen(words) + 1;
    for (size_t i = first; i + 1 < length; i++)
        if (!words[i])
            words[i] = ' ';
    if (first < length)
        info_set(info, "argv", words + first);
}

void environment_describe(struct info *info, int argc, char *argv[])
{
    char words[MPI_MAX_INFO_VAL + 1] = "";
    size_t length = 0;
    for (int i = 0; i < argc && argv[i] && length < sizeof words; i++)
        length += (size_t)snprintf(words + length, sizeof words - length, "%s", argv[i]) + 1;
    FILE *own = argc == 0 ? fopen("/proc/self/cmdline", "re") : NULL;
    if (own) {
        length = fread(words, 1, MPI_MAX_INFO_VAL, own);
        fclose(own);
    }
    if (length > 0)
        describe_command(info, words, MIN(length, sizeof words));

    struct utsname machine;
    uname(&machine);
    info_set(info, "host", machine.nodename);
    info_set(info, "arch", machine.machine);
    if (!info_get(info, "wdir") && getcwd(words, sizeof words))
        info_set(info, "wdir", words);
    job_join(); /* the answer must be the same before MPI_Init */
    snprintf(words, sizeof words, "%d", world_of(self)->size);
    info_set(info, "maxprocs", words);
    info_set(info, "mpi_initial_errhandler", "mpi_errors_are_fatal");
    info_set(info, "mpi_memory_alloc_kinds", "mpi,system");
}

int api_get_version(int *version, int *subversion)
{
    if (!version || !subversion)
        return MPI_ERR_ARG;
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

int api_get_library_version(char *version, int *resultlen)
{
    if (!version || !resultlen)
        return MPI_ERR_ARG;
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING,
                          "Chalk MPI %s (MPI %d.%d, standard ABI %d.%d)", PACKAGE_VERSION,
                          MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    return MPI_SUCCESS;
}

int api_get_processor_name(char *name, int *resultlen)
{
    struct utsname machine;
    uname(&machine);
    *resultlen = snprintf(name, MPI_MAX_PROCESSOR_NAME, "%s", machine.nodename);
    return MPI_SUCCESS;
}

double api_wtime(void)
{
    return (double)program_time_ns() * 1e-9;
}

double api_wtick(void)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    return (double)tick.tv_sec + (double)tick.tv_nsec * 1e-9;
}

/* The standard leaves this call to profiling tools. */
int api_pcontrol(int level)
{
    (void)level;
    return MPI_SUCCESS;
}
