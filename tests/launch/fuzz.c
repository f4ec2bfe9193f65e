/* A libFuzzer target for mpiexec's parsers. An input is the command line, with spaces between its
 * words, and then from the second line on the contents of any host file that it names. */
#include "src/shm/job.h"
#include "tools/mpiexec/launch/hosts.h"
#include "tools/mpiexec/launch/options.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
char *read_fuzzed_hosts(const char *path, int *slots);

static const char *host_file;
static size_t host_file_bytes;

/* parsers.sh puts this in the place of hosts_read_file, so that no real file is opened. */
char *read_fuzzed_hosts(const char *path, int *slots)
{
    FILE *file = fmemopen((void *)host_file, host_file_bytes, "r");
    char *problem = hosts_read_stream(file, path, slots);
    fclose(file);
    return problem;
}

static void check_options(void)
{
    assert(options.slots >= 0 && options.timeout >= 0);
    for (int i = 0; i < options.program_count; i++) {
        assert(options.programs[i].count >= 0 && options.programs[i].count <= MAX_PROCESSES);
        assert(options.programs[i].arguments.count || options.help || options.version ||
               options.job_file);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data, *newline = memchr(text, '\n', size);
    host_file = newline ? newline + 1 : text + size;
    host_file_bytes = (size_t)(text + size - host_file);

    char *line = strndup(text, newline ? (size_t)(newline - text) : size), *rest = line;
    struct words arguments = {0};
    for (const char *word; (word = strsep(&rest, " "));)
        words_add(&arguments, "%s", word);
    char *problem = options_parse(arguments.at);
    if (!problem)
        check_options();
    free(problem);
    options_free();
    words_free(&arguments);
    free(line);
    return 0;
}
