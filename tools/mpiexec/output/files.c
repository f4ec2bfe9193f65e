/* Knows a file by its inode, since several names may lead to it. */
#include "tools/mpiexec/output/files.h"

#include "tools/mpiexec/options/options.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct identity {
    dev_t device;
    ino_t inode;
};

struct output_file {
    struct identity identity;
    char *path; /* null until this run opens it */
    int users, first_rank;
    struct sink sink;
};

/* The main thread opens files, and the relay thread closes them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *known_files;
static const struct output_file *first_failure;
static bool others_have_failed;

static int emptied = -1; /* the identities of the files, for the later runs of --scaling */

static int compare_identities(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct identity));
}

static struct output_file *add_file(struct identity identity)
{
    struct output_file *file = allocate(1, sizeof *file);
    file->identity = identity;
    if (!tsearch(file, &known_files, compare_identities))
        die("out of memory");
    return file;
}

char *files_prepare(void)
{
    if (options.scaling.count && (emptied = memfd_create("files", MFD_CLOEXEC)) < 0)
        return format_string("--scaling: %s", strerror(errno));
    return NULL;
}

static void recall_earlier_runs(void)
{
    struct identity identity;
    for (off_t at = 0; emptied >= 0 && pread(emptied, &identity, sizeof identity, at) > 0;
         at += sizeof identity)
        add_file(identity);
}

/* Null with errno set. */
static struct output_file *find_or_empty(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return NULL;
    if (!known_files)
        recall_earlier_runs();
    struct identity identity = {status.st_dev, status.st_ino};
    struct output_file **known = tfind(&identity, &known_files, compare_identities);
    if (known)
        return *known;
    if ((S_ISREG(status.st_mode) && ftruncate(descriptor, 0)) ||
        (emptied >= 0 && write(emptied, &identity, sizeof identity) < 0))
        return NULL;
    return add_file(identity);
}

static bool make_folders_above(const char *path)
{
    char *copy = format_string("%s", path);
    bool made = true;
    for (char *slash = copy; made && *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        made = mkdir(copy, 0777) == 0 || errno == EEXIST;
    }
    int error = errno;
    free(copy);
    errno = error;
    return made;
}

/* Signals are blocked by now, so this must not wait for the reader of a named pipe. */
static int open_for_adding(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
}

struct sink *files_open(const char *path, int index, struct sink *spare, bool *is_first)
{
    int descriptor = open_for_adding(path);
    if (descriptor < 0 && errno == ENOENT && make_folders_above(path))
        descriptor = open_for_adding(path);
    if (descriptor < 0)
        return NULL;
    pthread_mutex_lock(&lock);
    struct output_file *file = find_or_empty(descriptor);
    int error = errno;
    if (file && !file->path) {
        file->path = format_string("%s", path);
        file->first_rank = index;
        sink_init(&file->sink, descriptor, spare);
    }
    if (file && !file->users++)
        file->sink.file = descriptor;
    else
        close(descriptor);
    *is_first = file && file->first_rank == index;
    pthread_mutex_unlock(&lock);
    errno = error;
    return file ? &file->sink : NULL;
}

void files_close(struct sink *sink)
{
    struct output_file *file = CONTAINER_OF(sink, struct output_file, sink);
    pthread_mutex_lock(&lock);
    if (!--file->users) {
        sink_close(sink);
        if (sink->error && !first_failure)
            first_failure = file;
        others_have_failed |= sink->error && file != first_failure;
    }
    pthread_mutex_unlock(&lock);
}

bool files_have_failed(void)
{
    return first_failure;
}

void files_report_failures(FILE *report)
{
    fprintf(report, "mpiexec: cannot write %s%s: %s; the rest of that output is above\n",
            first_failure->path, others_have_failed ? " and other files" : "",
            strerror(first_failure->sink.error));
}
