/* Reads the values of --stdin, --output and their kin, as Open MPI and MPICH spell them. */
#include "src/shm/job.h"
#include "tools/mpiexec/options/options.h"

#include <stdlib.h>
#include <string.h>

static struct stream_options *const streams = &options.streams;

char *take_reader(char *const *values)
{
    if (strcasecmp(values[0], "none") == 0)
        streams->reader = NO_RANK;
    else if (strcasecmp(values[0], "all") == 0)
        streams->reader = EVERY_RANK;
    else if (!parse_integer(values[0], 0, MAX_PROCESSES - 1, &streams->reader))
        return format_string("\"%s\" is not the number of a rank, all or none", values[0]);
    return NULL;
}

char *take_rank_tag(char *const *values)
{
    (void)values;
    streams->tag = "[%n] ";
    return NULL;
}

char *take_pattern(char *const *values)
{
    for (const char *mark = values[0]; (mark = strchr(mark, '%')); mark += 2)
        if (!mark[1] || !strchr(PATTERN_LETTERS, mark[1]))
            return format_string("\"%s\" has a %% that is none of %%r, %%n, %%g, %%p, %%h, %%t and "
                                 "%%%%; the rank is %%r",
                                 values[0]);
    return NULL;
}

static bool take_qualifier(const char *word)
{
    bool *flag = !strcasecmp(word, "nocopy")    ? &streams->no_copy
                 : !strcasecmp(word, "nojobid") ? &streams->no_job_id
                                                : NULL;
    return flag && (*flag = true);
}

/* Cuts them off the end. Any other colon or comma belongs to the name. */
static void take_qualifiers(char *text)
{
    for (char *at = text + strlen(text); at-- > text;)
        if ((*at == ':' || *at == ',') && take_qualifier(at + 1))
            *at = '\0';
}

static char *take_name(const char *text, char **name)
{
    free(*name);
    take_qualifiers(*name = format_string("%s", text));
    return **name ? NULL : format_string("the name is empty");
}

static char *take_file_name(const char *text)
{
    char *problem = take_name(text, &streams->file);
    if (!problem && streams->file[strlen(streams->file) - 1] == '/')
        return format_string("%s is a folder; add a file's name, or use --output-directory",
                             streams->file);
    return problem;
}

char *take_output_file(char *const *values)
{
    return take_file_name(values[0]);
}

char *take_output_folder(char *const *values)
{
    return take_name(values[0], &streams->folder);
}

/* Open MPI lets a style's name be cut short. */
static bool is_style(const char *typed, const char *name)
{
    size_t length = strcspn(typed, "=");
    return length >= 3 && strncasecmp(typed, name, length) == 0;
}

static char *take_style(char *style)
{
    take_qualifiers(style);
    const char *value = strchr(style, '=');
    if (value && is_style(style, "filename"))
        return take_file_name(value + 1);
    if (value && is_style(style, "directory"))
        return take_name(value + 1, &streams->folder);
    if (!value && (is_style(style, "tag") || is_style(style, "rank")))
        return take_rank_tag(NULL);
    if (!value && is_style(style, "merge-stderr-to-stdout"))
        streams->merge = true;
    else if (!take_qualifier(style))
        return format_string("\"%s\" is not tag, rank, merge, file=NAME or dir=NAME, the styles "
                             "that there are",
                             style);
    return NULL;
}

char *take_output_styles(char *const *values)
{
    char *copy = format_string("%s", values[0]), *rest = copy, *problem = NULL;
    for (char *style; !problem && (style = strsep(&rest, ","));)
        problem = take_style(style);
    free(copy);
    return problem;
}

char *check_stream_options(void)
{
    if (!!streams->file + !!streams->folder + (streams->patterns[0] || streams->patterns[1]) > 1)
        return format_string("give only one of --output-filename, --output-directory and "
                             "-outfile-pattern with -errfile-pattern");
    if (streams->merge && streams->patterns[1])
        return format_string("--merge-stderr-to-stdout leaves nothing for -errfile-pattern");
    bool is_debugged = options.debug.way == GDB_STARTS && streams->reader == options.debug.last;
    if (options.debug.way && options.debug.way != USER_ATTACHES && streams->reader != 0 &&
        streams->reader != NO_RANK && !is_debugged)
        return format_string("--stdin cannot go with --gdb, which takes the input");
    return NULL;
}
