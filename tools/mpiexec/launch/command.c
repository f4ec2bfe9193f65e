/* Finds a program's file, and says in plain words why it cannot run. */
#include "tools/mpiexec/launch/command.h"

#include "src/shm/exit_status.h"
#include "tools/mpiexec/launch/java.h"
#include "tools/mpiexec/launch/preloading.h"
#include "tools/mpiexec/launch/simulation.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0, or the errno that running the file would give. */
static int why_not_runnable(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : access(path, X_OK) ? errno : 0;
}

/* Keeps the most telling reason in `*error`. The path is absolute, as ranks may change folder. */
static char *try_folder(const char *folder, const char *name, int *error)
{
    char absolute[PATH_MAX] = "";
    if (*name != '/' && !realpath(*folder ? folder : ".", absolute))
        return NULL;
    char *path = format_string("%s%s%s", absolute, *name == '/' ? "" : "/", name);
    int why = why_not_runnable(path);
    if (!why)
        return path;
    if (why != ENOENT && (*name == '/' || access(absolute, X_OK) == 0))
        *error = why;
    free(path);
    return NULL;
}

/* A bare name is looked for along PATH. Then come the ranks' folder and mpiexec's own. */
static char *find_file(const struct command *command, int *error)
{
    const char *name = command->arguments.at[0];
    const char *search = words_value(&command->environment, "PATH");
    char *folders = format_string("%s", search ? search : "/usr/local/bin:/usr/bin:/bin");
    char *path = NULL, *rest = strchr(name, '/') ? NULL : folders;
    *error = ENOENT;
    for (const char *folder; !path && (folder = strsep(&rest, ":"));)
        path = try_folder(folder, name, error);
    free(folders);
    if (!path && command->directory)
        path = try_folder(command->directory, name, error);
    return path ? path : try_folder(".", name, error);
}

const char *path_of_mpiexec(void)
{
    static char *path;
    if (!path)
        path = realpath("/proc/self/exe", NULL);
    return path;
}

char *path_in_installation(const char *tail)
{
    if (!path_of_mpiexec())
        return NULL;
    char mpiexec[PATH_MAX];
    snprintf(mpiexec, sizeof mpiexec, "%s", path_of_mpiexec());
    return format_string("%s%s", dirname(dirname(mpiexec)), tail);
}

static bool is_source_file(const char *name)
{
    static const char *const suffixes[] = {".c", ".cc", ".cpp", ".cxx", ".f", ".f90", ".java"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < LENGTH(suffixes); i++)
        if (strcasecmp(dot, suffixes[i]) == 0)
            return true;
    return false;
}

struct refusal command_refusal(const struct command *command, int error)
{
    const char *name = command->arguments.at[0], *why = strerror(error);
    int count;
    if (error == ENOENT && command->path)
        why = "its interpreter is missing (see its #! line, which must not end with CRLF)";
    else if (error == ENOENT && parse_integer(name, 1, INT_MAX, &count))
        why = "there is no such program; the number of ranks needs -n before it";
    else if (error == ENOENT)
        why = "there is no such program";
    else if (is_source_file(name))
        why = "it is source code; compile it first, with mpicc, mpicxx, mpifort or mpijavac";
    else if (error == ENOEXEC)
        why = "it is neither a program for this machine nor a script that starts with #!";
    return (struct refusal){error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN,
                            format_string("cannot run %s: %s", name, why)};
}

static void assign_all(struct words *environment, const struct words *assignments)
{
    for (int i = 0; i < assignments->count; i++)
        words_assign(environment, "%s", assignments->at[i]);
}

static struct refusal enter_directory(struct command *command)
{
    char absolute[PATH_MAX];
    char *inside = format_string("%s/.", command->directory);
    int error = access(inside, X_OK) || !realpath(command->directory, absolute) ? errno : 0;
    free(inside);
    if (error) {
        return (struct refusal){EXIT_LAUNCHER, format_string("cannot run in the folder %s: %s",
                                                             command->directory, strerror(error))};
    }
    words_assign(&command->environment, "PWD=%s", absolute);
    return (struct refusal){0};
}

struct refusal command_prepare(struct command *command, const struct program *program)
{
    *command =
        (struct command){.directory = program->directory ? program->directory : options.directory};
    words_add_all(&command->arguments, &program->arguments);
    for (char **variable = environ; *variable; variable++)
        words_add(&command->environment, "%s", *variable);
    /* The library does the same for C's stdout: a crash must not lose what was printed before. */
    if (!getenv("PYTHONUNBUFFERED"))
        words_add(&command->environment, "PYTHONUNBUFFERED=1");
    /* Or the order in a set of strings would differ from run to run. */
    if ((options.explore || options.record || options.replay) && !getenv("PYTHONHASHSEED"))
        words_add(&command->environment, "PYTHONHASHSEED=0");
    /* For a program that sets no value, the first that does decides, as with Open MPI. */
    for (int i = options.program_count - 1; i >= 0; i--)
        assign_all(&command->environment, &options.programs[i].exports);
    assign_all(&command->environment, &program->exports);
    assign_all(&command->environment, &options.environment);
    assign_all(&command->environment, &program->environment);
    java_add_bindings(command);
    simulation_add_variables(&command->environment);
    const char *check = words_value(&command->environment, "CHALK_CHECK");
    if (check && strcmp(check, "1") == 0)
        preload(&command->environment, "allocator.so");

    struct refusal refusal = command->directory ? enter_directory(command) : (struct refusal){0};
    if (refusal.status)
        return refusal;
    int error;
    if (!(command->path = find_file(command, &error)))
        return command_refusal(command, error);
    return refusal;
}

void command_free(struct command *command)
{
    free(command->path);
    words_free(&command->arguments);
    words_free(&command->environment);
}
