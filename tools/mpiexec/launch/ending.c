/* Keeps the first cause of the job's end. */
#include "tools/mpiexec/launch/ending.h"

#include <stdarg.h>

struct ending ending;

static FILE *words_file;
static char *words;
static size_t words_length;

FILE *closing_words(void)
{
    if (!words_file && !(words_file = open_memstream(&words, &words_length)))
        die("out of memory");
    return words_file;
}

static bool decide(int status, const char *format, va_list arguments)
{
    if (ending.decided)
        return false;
    ending.decided = true;
    ending.status = status;
    if (format) {
        if (vasprintf(&ending.cause, format, arguments) < 0)
            die("out of memory");
        fprintf(closing_words(), "mpiexec: %s\n", ending.cause);
    }
    return true;
}

bool fail_job(int status, const char *format, ...)
{
    ending.stopping = true;
    va_list arguments;
    va_start(arguments, format);
    bool first = decide(status, format, arguments);
    va_end(arguments);
    return first;
}

bool spoil_job(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool first = decide(status, format, arguments);
    va_end(arguments);
    return first;
}

bool have_closing_words(void)
{
    return words_file && fflush(words_file) == 0 && words_length;
}

void print_closing_words(void)
{
    if (have_closing_words())
        fwrite(words, 1, words_length, stderr);
}
