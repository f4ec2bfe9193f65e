/* Reads the command line, and the configuration files that it names. */
#include "tools/mpiexec/options/options.h"

#include "tools/mpiexec/options/config_file.h"
#include "tools/mpiexec/options/table.h"
#include "tools/mpiexec/options/text_file.h"

#include <stdlib.h>

struct options options;

/* `options` points into these too. */
static struct config_part *kept_parts;

/* The first argument that is neither in options.for_replay nor left out of it. */
static char *const *unkept;

/* With null, up to the end. */
static void keep_for_replay(char *const *end)
{
    for (; *unkept && unkept != end; unkept++)
        words_add(&options.for_replay, "%s", *unkept);
}

static char *apply(const struct option *row, char *const *values)
{
    if (row->text == &options.config_file && options.config_file)
        return format_string("give only one configuration file");
    if (row->flag)
        *row->flag = true;
    if (row->text)
        *row->text = values[0];
    if (row->setting)
        words_add(&options.environment, "%s=%s", row->setting, values[0] ? values[0] : "1");
    return row->take ? row->take(values) : NULL;
}

/* Reads one option and its values, and moves `*next` past them. */
static char *parse_option(char *const **next)
{
    char *const *first = *next;
    char *argument = *(*next)++;
    char *name = argument + (argument[1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    const struct option *row = find_option(name, length);
    if (!row)
        return refuse_unknown(argument, name, length);

    char *values[2] = {name[length] ? name + length + 1 : NULL, NULL};
    if (values[0] && !row->values)
        return format_string("%s: this option takes no value", argument);
    if (!values[0] && row->values && **next)
        values[0] = *(*next)++;
    /* NAME=VALUE stands for both of NAME VALUE. */
    bool wants_second = values[0] && strchr(row->values, ' ') && !strchr(values[0], '=');
    if (wants_second && **next)
        values[1] = *(*next)++;
    if (row->values && !values[wants_second])
        return format_string("%s needs %s after it", argument, row->values);

    if (row->is_for_search && !this_program()->origin) {
        keep_for_replay(first);
        unkept = *next;
    }
    char *problem = apply(row, values);
    char *sentence = problem ? format_string("%s: %s", argument, problem) : NULL;
    free(problem);
    return sentence;
}

static bool is_done(void)
{
    return options.help || options.version;
}

static void add_program(void)
{
    options.programs =
        reallocate(options.programs, (size_t)++options.program_count, sizeof *options.programs);
    *this_program() = (struct program){0};
}

static void program_free(struct program *program)
{
    words_free(&program->arguments);
    words_free(&program->exports);
    words_free(&program->environment);
    free(program->origin);
}

/* Reads options and then a program, up to the end or, if `colon_ends`, a colon. */
static char *parse_part(char *const **next, bool colon_ends)
{
    while (**next && ***next == '-') {
        if (strcmp(**next, "--") == 0) {
            ++*next;
            break;
        }
        char *problem = parse_option(next);
        if (problem || is_done())
            return problem;
    }
    for (; **next && !(colon_ends && strcmp(**next, ":") == 0); ++*next)
        words_add(&this_program()->arguments, "%s", **next);
    return NULL;
}

/* A part without a program may hold options for the whole job, which join `defaults`. */
static char *parse_line(const struct config_part *part, const char *path, struct program *defaults)
{
    add_program();
    struct program *program = this_program();
    words_add_all(&program->exports, &defaults->exports);
    words_add_all(&program->environment, &defaults->environment);
    program->origin = format_string("%s:%d", path, part->line);
    char *const *words = part->words.at;
    char *problem = parse_part(&words, false);
    if (problem || is_done())
        return problem;
    if (options.config_file)
        return format_string("one configuration file cannot name another");
    if (program->arguments.count) {
        program->count = program->count ? program->count : defaults->count;
        program->directory = program->directory ? program->directory : defaults->directory;
        return NULL;
    }
    if (program->count || program->directory ||
        program->environment.count > defaults->environment.count)
        return format_string("no program to run; to go on in the next line, end this one with \\");
    words_free(&defaults->exports);
    words_add_all(&defaults->exports, &program->exports);
    program_free(program);
    options.program_count--;
    return NULL;
}

/* Its parts take the place of the one that names it, whose options are their defaults. */
static char *parse_config_file(void)
{
    const char *path = options.config_file;
    if (this_program()->arguments.count)
        return format_string("%s names the programs, so \"%s\" cannot follow it", path,
                             this_program()->arguments.at[0]);
    options.config_file = NULL;
    struct program defaults = *this_program();
    int count_before = --options.program_count;
    struct config_part **end = &kept_parts;
    while (*end)
        end = &(*end)->next;
    char *problem = config_file_read(path, end);
    for (const struct config_part *part = *end; part && !problem && !is_done(); part = part->next)
        problem = at_line(path, part->line, parse_line(part, path, &defaults));
    if (!problem && options.program_count == count_before)
        problem = format_string("%s names no program; a line is like: -n 4 ./hello", path);
    /* Those from lines after the last program. */
    for (int i = 0; !problem && i < defaults.exports.count; i++)
        if (!words_value(&this_program()->exports, defaults.exports.at[i]))
            words_add(&this_program()->exports, "%s", defaults.exports.at[i]);
    program_free(&defaults);
    return problem;
}

static char *parse_program(char *const **next)
{
    add_program();
    char *problem = parse_part(next, true);
    if (problem || is_done())
        return problem;
    if (options.config_file)
        return parse_config_file();
    if (!this_program()->arguments.count && !options.job_file)
        return format_string("no program to run%s; for example: mpiexec -n 4 ./hello",
                             options.program_count > 1 ? " after the colon" : "");
    return NULL;
}

static char *check_scaling(void)
{
    if (!options.scaling.count)
        return options.plot
                   ? format_string("--plot draws the curves of --scaling, so it needs that "
                                   "too; for example: --scaling 1,2,4,8 --plot speedup.svg")
                   : NULL;
    const char *problem =
        options.program_count > 1   ? "runs one program, so it cannot go with a colon"
        : options.programs[0].count ? "sets the number of ranks itself, so it cannot go with -n"
        : options.streams.reader >= options.scaling.at[0]
            ? "has a run without the rank that --stdin names"
        : options.debug.way
            ? "cannot go with --gdb or --attach; debug one run, with --simulate and -n"
        : options.plot && options.report && !strcmp(options.plot, options.report)
            ? "cannot write --plot and --report to one file"
            : NULL;
    return problem ? format_string("--scaling %s", problem) : NULL;
}

static char *check_choices(void)
{
    const struct stream_options *streams = &options.streams;
    const char *name = options.explore ? "--explore" : options.replay ? "--replay" : "--record";
    if (options.max_runs && !options.explore)
        return format_string("--max-runs limits --explore, so it needs that too");
    if (!options.explore && !options.replay && !options.record)
        return NULL;
    options.max_runs = options.max_runs ? options.max_runs : 10000;
    const char *written[] = {options.report, options.trace, options.replay};
    for (size_t i = 0; options.record && i < LENGTH(written); i++)
        if (written[i] && strcmp(written[i], options.record) == 0)
            return format_string("--record needs a file of its own, and not %s", options.record);
    const char *problem =
        options.simulate ? "cannot go with simulated time, which decides the order itself"
        : options.explore && options.replay ? "tries every order, so it cannot go with --replay"
        : (options.explore || options.replay) && words_value(&options.environment, "CHALK_SEED")
            ? "decides the order itself, so it cannot go with --seed"
        : options.explore && options.debug.way
            ? "cannot go with --gdb or --attach; find the failing run first, and debug its --replay"
        : options.explore &&
                (streams->file || streams->folder || streams->patterns[0] || streams->patterns[1])
            ? "shows only one run's output, and cannot write it to files; use --record, and then "
              "--replay"
            : NULL;
    return problem ? format_string("%s %s", name, problem) : NULL;
}

char *options_parse(char *const *arguments)
{
    unkept = arguments;
    char *timeout = getenv("MPIEXEC_TIMEOUT");
    char *problem = timeout && *timeout ? take_timeout(&timeout) : NULL;
    if (problem) {
        char *sentence = format_string("MPIEXEC_TIMEOUT: %s", problem);
        free(problem);
        return sentence;
    }
    do
        problem = parse_program(&arguments);
    while (!problem && !is_done() && *arguments++);
    if (problem || is_done() || (problem = check_scaling()) || (problem = check_choices()))
        return problem;
    keep_for_replay(NULL);
    return check_stream_options();
}

void programs_free(struct program *programs, int count)
{
    for (int i = 0; i < count; i++)
        program_free(&programs[i]);
    free(programs);
}

void options_free(void)
{
    programs_free(options.programs, options.program_count);
    words_free(&options.environment);
    words_free(&options.for_replay);
    free(options.streams.file);
    free(options.streams.folder);
    config_parts_free(kept_parts);
    kept_parts = NULL;
    options = (struct options){0};
}
