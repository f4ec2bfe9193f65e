/* Wrong text is worse than none: a file of the same name may be another student's, and an edit
 * moves the lines. GCC records no checksum of a source file, so this goes by the files' times. */
#include "tools/mpiexec/report/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static struct timespec job_start;

static struct timespec time_of_day(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now;
}

void source_note_start(void)
{
    job_start = time_of_day();
}

static bool is_later(struct timespec one, struct timespec other)
{
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

/* mv and unzip keep a file's old mtime, but nothing keeps its ctime. */
static bool is_newer(const struct stat *one, const struct stat *other)
{
    return is_later(one->st_mtim, other->st_mtim) || is_later(one->st_ctim, other->st_ctim);
}

/* A time in the future comes from a file server's clock, and tells nothing. */
static bool has_changed_in_run(const struct stat *file)
{
    return is_later(file->st_ctim, job_start) && !is_later(file->st_ctim, time_of_day());
}

static char *explain_unknown_path(const struct place *place)
{
    if (!place->file || (!place->line && !place->is_python))
        return format_string("Compile with -g to see the source.");
    if (!place->line)
        return format_string("This call was made after the last line of the script.");
    if (place->module || place->is_python)
        return format_string("The program does not record where %s is.", place->file);
    return format_string("%s is shown only if it lies beside its class file and the main class.",
                         place->file);
}

char *source_problem(const struct place *place)
{
    const char *path = place->source;
    struct stat source, compiled;
    if (!path || !place->line)
        return explain_unknown_path(place);
    /* A program that was compiled from a pipe or a terminal names that as its source. */
    if (stat(path, &source) || !S_ISREG(source.st_mode))
        return format_string("The source file was not found at %s.", path);
    if (access(path, R_OK))
        return format_string("%s cannot be read: %s.", path, strerror(errno));
    if (has_changed_in_run(&source))
        return format_string("%s has changed since the job started, so %srun it again.", path,
                             place->compiled ? "compile and " : "");
    if (place->compiled && (stat(place->compiled, &compiled) || is_newer(&source, &compiled)))
        return format_string("%s has changed since the build, so compile again.", path);
    return NULL;
}

FILE *source_open(const struct place *place)
{
    char *problem = source_problem(place);
    FILE *file = problem ? NULL : fopen(place->source, "re");
    free(problem);
    return file;
}

char *source_line(const struct place *place)
{
    FILE *file = source_open(place);
    if (!file)
        return NULL;
    char *line = NULL;
    size_t capacity;
    int number = 0;
    while (number < place->line && getline(&line, &capacity, file) > 0)
        number++;
    fclose(file);
    if (number == place->line)
        return line;
    free(line);
    return NULL;
}
