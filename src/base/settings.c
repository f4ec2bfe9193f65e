/* The table of settings, and reading it from the environment. */
#include "src/base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

struct settings settings;

const struct setting setting_table[] = {
    {"CHALK_SINGLE_COPY", &settings.single_copy, 1, 0, 1,
     "Copy between processes with process_vm_readv and process_vm_writev where the kernel allows "
     "it. With 0, all data goes through shared memory."},
    {"CHALK_SINGLE_COPY_FROM", &settings.single_copy_from, 1024 * MIB, 0, INT64_MAX,
     "Bytes from which a contiguous message takes a single copy even though its sender is waiting "
     "in MPI."},
    {"CHALK_EAGER_LIMIT", &settings.eager_limit, 64 * KIB, 0, 64 * KIB,
     "Bytes up to which a standard send is buffered. A larger one waits for its receive."},
    {"CHALK_UNMATCHED_BUDGET", &settings.unmatched_budget, 128 * MIB, 0, INT64_MAX,
     "Bytes that a rank holds for messages that it has not received yet. Past this, sends to it "
     "wait for their receives."},
    {"CHALK_SPIN_US", &settings.spin_us, 20, 0, 1000000,
     "Microseconds that a waiting rank spins, if every rank has a core."},
    {"CHALK_YIELD_US", &settings.yield_us, 1000, 0, 1000000,
     "Microseconds that a waiting rank then yields its core for, at most, before it sleeps."},
    {"CHALK_CHECK", &settings.check, 0, 0, 1, "Look for more mistakes, as mpiexec --check does."},
    {"CHALK_STRICT", &settings.strict, 0, 0, 1,
     "Fail for a warning too, as mpiexec --strict does."},
    {"CHALK_KEEP_GOING", &settings.keep_going, 0, 0, 1,
     "Go on after a mistake that CHALK_CHECK finds, as mpiexec --keep-going does."},
    {"CHALK_SEED", &settings.seed, -1, -1, INT64_MAX,
     "Vary what wildcard receives and MPI_Waitany pick, as mpiexec --seed does. -1 is for none."},
    {"CHALK_TRACE_MEMORY", &settings.trace_memory, 48 * MIB, 0, 1024 * MIB,
     "Bytes that all ranks together may record for mpiexec --trace, --profile or --scaling. Then "
     "the trace is cut off."},
    {"CHALK_CONNECT_TIMEOUT", &settings.connect_timeout, 120, 0, 1000000000,
     "Seconds after which MPI_Comm_connect gives up, in a program that handles errors itself."},
    {"CHALK_ASSERTIONS", &assertions_are_on, 0, 0, 1,
     "Test the library's own invariants as it runs, for work on Chalk itself."},
};

const int setting_count = LENGTH(setting_table);

/* A whole number, with K, M or G for powers of 1024. */
static bool parse_number(const char *text, int64_t *value)
{
    static const char units[] = "KMG";
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (errno || end == text)
        return false;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        end++;
        if (__builtin_mul_overflow(*value, KIB << (10 * (unit - units)), value))
            return false;
    }
    return end[strspn(end, " \t\r\n")] == '\0';
}

void settings_load(void)
{
    static bool loaded;
    if (loaded)
        return;
    loaded = true;
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        const char *text = getenv(row->name);
        *row->value = row->initial;
        if (text && *text &&
            (!parse_number(text, row->value) || *row->value < row->minimum ||
             *row->value > row->maximum))
            die("%s is \"%s\", but must be a whole number from %" PRId64 " to %" PRId64
                " (K, M or G may follow it)",
                row->name, text, row->minimum, row->maximum);
    }
}
