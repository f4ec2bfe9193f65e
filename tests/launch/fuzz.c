/* A libFuzzer target for mpiexec's parsers. An input is the command line, with spaces between its
 * words, and then from the second line on the contents of any file that it names. */
#include "src/shm/job.h"
#include "tools/mpiexec/options/options.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
FILE *__wrap_fopen(const char *path, const char *mode); // NOLINT: the linker's names
FILE *__real_fopen(const char *path, const char *mode); // NOLINT

static const char *contents; /* null while libFuzzer itself runs */
static size_t contents_bytes;

FILE *__wrap_fopen(const char *path, const char *mode) // NOLINT
{
    return contents ? fmemopen((void *)contents, contents_bytes, "r") : __real_fopen(path, mode);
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
    contents = newline ? newline + 1 : text + size;
    contents_bytes = (size_t)(text + size - contents);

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
    contents = NULL;
    return 0;
}
