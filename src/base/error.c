/* The latest sentence of each error class. */
#include "src/base/error.h"

#include "src/base/threads.h"

#include <stdarg.h>
#include <stdio.h>

_Thread_local struct thread this_thread;

static struct error_record records[MPI_ERR_ABI + 1];
static struct error_record *last = &records[MPI_SUCCESS];

static bool is_predefined(int error_class)
{
    return error_class > MPI_SUCCESS && error_class <= MPI_ERR_ABI;
}

void record_error(int error_class, const char *format, ...)
{
    /* Long work, such as writing a file, runs without the lock and may fail. */
    threads_lock();

    /* A user's own code, from a failed callback, has its own string; this record is never read. */
    last = &records[is_predefined(error_class) ? error_class : MPI_SUCCESS];

    /* The arguments may quote the record that is about to be replaced. */
    struct error_record record = {.site = current_site()};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record.sentence, sizeof record.sentence, format, arguments);
    va_end(arguments);
    *last = record;
    threads_unlock();
}

void error_suspect(enum mistake mistake)
{
    last->mistake = mistake;
}

void error_relate(const char *label, int process, call_site site)
{
    if (!site || last->related_count == LENGTH(last->related))
        return;
    struct related_site *related = &last->related[last->related_count++];
    snprintf(related->label, sizeof related->label, "%s", label);
    related->process = process;
    related->site = site;
}

const struct error_record *error_latest(int error_class)
{
    bool recorded = is_predefined(error_class) && records[error_class].sentence[0];
    return recorded ? &records[error_class] : NULL;
}

int error_latest_class(void)
{
    return (int)(last - records);
}

static int unchanged(int number)
{
    return number;
}

int (*rank_as_passed)(int) = unchanged, (*tag_as_passed)(int) = unchanged;
