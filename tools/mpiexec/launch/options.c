/* The table of mpiexec's options, and the parser that reads it. */
#include "tools/mpiexec/launch/options.h"

#include "src/shm/job.h"
#include "tools/mpiexec/launch/hosts.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct options options = {.debugged = -1};

/* A row sets any of flag, text, setting and take. With none, it is accepted and ignored. */
struct option {
    const char *names;  /* with spaces between; one dash or two may go before any of them */
    const char *values; /* a word for each argument that follows; null if none does */
    const char *help;   /* null keeps it out of --help */
    bool *flag;
    const char **text;
    const char *setting;                /* the ranks' variable that gets the value, or 1 */
    char *(*take)(char *const *values); /* returns null, or what is wrong with them */
};

static struct program *this_program(void)
{
    return &options.programs[options.program_count - 1];
}

static char *read_count(const char *text, int *count)
{
    if (parse_integer(text, 1, MAX_PROCESSES, count))
        return NULL;
    return format_string("\"%s\" is not a number from 1 to %d, the most ranks that a job can have",
                         text, MAX_PROCESSES);
}

static char *take_count(char *const *values)
{
    return read_count(values[0], &this_program()->count);
}

static char *take_ranks_per_node(char *const *values)
{
    return read_count(values[0], &options.ranks_per_node);
}

static char *take_cores_per_rank(char *const *values)
{
    return read_count(values[0], &options.cores_per_rank);
}

static char *take_core_binding(char *const *values)
{
    (void)values;
    options.bind_to = "core";
    return NULL;
}

static char *take_output_style(char *const *values)
{
    if (strcasecmp(values[0], "tag") != 0 && strcasecmp(values[0], "rank") != 0)
        return format_string("\"%s\" is not tag or rank, the styles that there are", values[0]);
    options.tag_output = true;
    return NULL;
}

static char *take_path(char *const *values)
{
    const char *path = getenv("PATH");
    words_add(&this_program()->environment, "PATH=%s:%s", values[0], path ? path : "");
    return NULL;
}

static char *take_universe_size(char *const *values)
{
    return read_count(values[0], &options.universe_size);
}

static char *take_job_file(char *const *values)
{
    return parse_integer(values[0], 1, INT_MAX, &options.job_file)
               ? NULL
               : format_string("this option is for the library's use");
}

static char *take_directory(char *const *values)
{
    this_program()->directory = values[0];
    return NULL;
}

static char *assign(struct words *environment, const char *name, const char *value)
{
    if (!*name || *name == '=')
        return format_string("\"%s\" is not the name of a variable", name);
    if (value)
        words_add(environment, "%s=%s", name, value);
    else if (strchr(name, '='))
        words_add(environment, "%s", name);
    return NULL; /* a bare name asks for what the ranks inherit anyway */
}

static char *take_export(char *const *values)
{
    return assign(&options.environment, values[0], NULL);
}

static char *take_variable(char *const *values)
{
    return assign(&this_program()->environment, values[0],
                  strchr(values[0], '=') ? NULL : values[1]);
}

static char *take_global_variable(char *const *values)
{
    return assign(&options.environment, values[0], strchr(values[0], '=') ? NULL : values[1]);
}

static char *take_timeout(char *const *values)
{
    char *end;
    options.timeout = strtod(values[0], &end);
    if (end != values[0] && !*end && options.timeout >= 0 && options.timeout <= 1e9)
        return NULL;
    return format_string("\"%s\" is not a number of seconds from 0 to 1e9", values[0]);
}

static char *take_debugged(char *const *values)
{
    if (parse_integer(values[0], 0, MAX_PROCESSES - 1, &options.debugged))
        return NULL;
    return format_string("\"%s\" is not the number of a rank", values[0]);
}

static char *take_seed(char *const *values)
{
    char *end;
    errno = 0;
    if (strtoll(values[0], &end, 10) >= 0 && !errno && end != values[0] && !*end)
        return NULL;
    return format_string("\"%s\" is not a whole number from 0 to %lld", values[0], LLONG_MAX);
}

static char *take_network(char *const *values)
{
    return parse_network(values[0], &options.network);
}

static char *take_node_size(char *const *values)
{
    return read_count(values[0], &options.node_size);
}

static char *take_scaling(char *const *values)
{
    return parse_counts(values[0], &options.scaling);
}

static char *take_plot(char *const *values)
{
    const char *suffix = strrchr(values[0], '.');
    options.plot = values[0];
    return suffix && strcasecmp(suffix, ".svg") == 0
               ? NULL
               : format_string("\"%s\" does not end in .svg; for example: --plot speedup.svg",
                               values[0]);
}

static char *take_hosts(char *const *values)
{
    return hosts_read_list(values[0], &options.slots);
}

static char *take_host_file(char *const *values)
{
    return hosts_read_file(values[0], &options.slots);
}

/* Only the parts that change how many ranks there are, or how many cores each is bound to. */
static char *take_mapping(char *const *values)
{
    char *copy = format_string("%s", values[0]), *rest = copy, *problem = NULL;
    for (char *part; !problem && (part = strsep(&rest, ":,"));) {
        if (strcasecmp(part, "ppr") == 0 && rest)
            problem = read_count(strsep(&rest, ":"), &options.ranks_per_node);
        else if (strncasecmp(part, "pe=", 3) == 0)
            problem = read_count(part + 3, &options.cores_per_rank);
    }
    free(copy);
    return problem;
}

static const struct option table[] = {
    {"n np c", "COUNT", "start this many ranks (default: one for each core)", .take = take_count},
    {"wdir wd", "FOLDER", "run the program in this folder", .take = take_directory},
    {"x", "NAME=VALUE", "set a variable for every program", .take = take_export},
    {"env", "NAME VALUE", "set a variable for this program", .take = take_variable},
    {"check", NULL, "look for more mistakes, also in programs that work by luck",
     .setting = "CHALK_CHECK"},
    {"seed", "NUMBER", "vary what wildcard receives and MPI_Waitany pick", .setting = "CHALK_SEED",
     .take = take_seed},
    {"report", "FILE", "also write what went wrong as JSON", .text = &options.report},
    {"trace", "FILE", "write a timeline: FILE.html for a browser, or FILE.json for Perfetto",
     .text = &options.trace},
    {"profile", NULL, "print calls, bytes and time by function and rank", .flag = &options.profile},
    {"simulate", NULL, "run in simulated time, as if each rank had a core of its own",
     .flag = &options.simulate},
    {"network", "MODEL", "simulate a network with this latency and bandwidth, such as 50us,1GB/s",
     .flag = &options.simulate, .take = take_network},
    {"ranks-per-node", "COUNT", "let so many ranks share a node of that network, and its link",
     .flag = &options.simulate, .take = take_node_size},
    {"scaling", "COUNTS", "simulate on each of 1,2,4,8, say, and print the speed-up and its limits",
     .flag = &options.simulate, .take = take_scaling},
    {"plot", "FILE.svg", "draw the curves of --scaling", .take = take_plot},
    {"gdb", "RANK", "run this rank under gdb, in this terminal", .take = take_debugged},
    {"timeout", "SECONDS", "end the job after this long", .take = take_timeout},
    {"tag-output l prepend-rank", NULL, "start each line with its rank",
     .flag = &options.tag_output},
    {"ordered-output", NULL, "print all of rank 0's output, then rank 1's, and so on",
     .flag = &options.ordered_output},
    {"bind-to", "PART", "none (the default), hwthread, core, l2cache, l3cache, numa or socket",
     .text = &options.bind_to},
    {"report-bindings", NULL, "say where each rank may run", .flag = &options.report_bindings},
    {"help h", NULL, "print this", .flag = &options.help},
    {"version V", NULL, "print the version", .flag = &options.version},

    /* How a program that spawns starts its mpiexec. No program follows it. */
    {"spawn-for", "FILE", .take = take_job_file},

    /* What scripts written for other launchers pass. */
    {"genv", "NAME VALUE", .take = take_global_variable},
    {"gwdir", "FOLDER", .text = &options.directory},
    {"host hosts H", "HOSTS", .take = take_hosts},
    {"hostfile machinefile f default-hostfile", "FILE", .take = take_host_file},
    {"ppn N npernode perhost", "COUNT", .take = take_ranks_per_node},
    {"map-by", "POLICY", .take = take_mapping},
    {"cpus-per-proc cpus-per-rank", "COUNT", .take = take_cores_per_rank},
    {"bind-to-core", .take = take_core_binding},
    {"output", "STYLE", .take = take_output_style},
    {"path", "FOLDERS", .take = take_path},
    {"usize", "COUNT", .take = take_universe_size},
    {"mca gmca prtemca pmixmca", "KEY VALUE", .help = NULL},
    {"rank-by launcher bootstrap rmk iface prefix arch envlist genvlist display launcher-exec "
     "bootstrap-exec demux topolib membind localhost memory-alloc-kinds tune",
     "VALUE", .help = NULL},
    {"oversubscribe nooversubscribe allow-run-as-root use-hwthread-cpus envall genvall quiet q "
     "verbose v noprefix bynode byslot bycore bysocket rr bind-to-none display-map "
     "display-allocation print-rank-map print-all-exitcodes enable-x disable-x "
     "disable-hostname-propagation",
     .help = NULL},
};

/* The next name in a row's list, or its end. */
static const char *next_name(const char *name)
{
    name += strcspn(name, " ");
    return name + (*name == ' ');
}

static const char *dashes_for(const char *name)
{
    bool is_word = !strncmp(name, "help", 4) || !strcmp(name, "seed") || !strcmp(name, "plot") ||
                   !strcmp(name, "gdb");
    return strcspn(name, " ") > 4 || is_word ? "--" : "-";
}

static const struct option *find_option(const char *name, size_t length)
{
    for (const struct option *row = table; row < table + LENGTH(table); row++)
        for (const char *known = row->names; *known; known = next_name(known))
            if (strcspn(known, " ") == length && strncmp(known, name, length) == 0)
                return row;
    return NULL;
}

#define LONGEST_NAME 32

/* How many letters must be added, removed or changed to turn one into the other. */
static size_t edit_distance(const char *typed, size_t typed_length, const char *known)
{
    size_t known_length = strcspn(known, " "), row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= known_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= typed_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= known_length; j++) {
            size_t changed = diagonal + (typed[i - 1] != known[j - 1]);
            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[known_length];
}

static char *refuse_unknown(const char *argument, const char *name, size_t length)
{
    size_t letters = strcspn(name, "0123456789");
    if (letters < length && find_option(name, letters))
        return format_string("unknown option %s; did you mean %.*s %s?", argument,
                             (int)(name + letters - argument), argument, name + letters);
    const char *nearest = NULL;
    size_t least = MIN(length, length / 3 + 2);
    for (const struct option *row = table; row < table + LENGTH(table); row++) {
        for (const char *known = row->names; *known; known = next_name(known)) {
            bool cut_short = length >= 3 && strncmp(known, name, length) == 0;
            size_t distance = cut_short ? 1 : edit_distance(name, length, known);
            if (distance < least) {
                least = distance;
                nearest = known;
            }
        }
    }
    if (!nearest)
        return format_string("unknown option %s; mpiexec --help lists the options", argument);
    return format_string("unknown option %s; did you mean %s%.*s?", argument, dashes_for(nearest),
                         (int)strcspn(nearest, " "), nearest);
}

static char *apply(const struct option *row, char *const *values)
{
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

    char *problem = apply(row, values);
    char *sentence = problem ? format_string("%s: %s", argument, problem) : NULL;
    free(problem);
    return sentence;
}

static char *parse_program(char *const **next)
{
    options.programs =
        reallocate(options.programs, (size_t)++options.program_count, sizeof *options.programs);
    *this_program() = (struct program){0};
    while (**next && ***next == '-') {
        if (strcmp(**next, "--") == 0) {
            ++*next;
            break;
        }
        char *problem = parse_option(next);
        if (problem || options.help || options.version)
            return problem;
    }
    for (; **next && strcmp(**next, ":") != 0; ++*next)
        words_add(&this_program()->arguments, "%s", **next);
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
        : options.debugged >= 0     ? "cannot go with --gdb; debug one run, with --simulate and -n"
        : options.plot && options.report && !strcmp(options.plot, options.report)
            ? "cannot write --plot and --report to one file"
            : NULL;
    return problem ? format_string("--scaling %s", problem) : NULL;
}

char *options_parse(char *const *arguments)
{
    char *timeout = getenv("MPIEXEC_TIMEOUT");
    char *problem = timeout && *timeout ? take_timeout(&timeout) : NULL;
    if (problem) {
        char *sentence = format_string("MPIEXEC_TIMEOUT: %s", problem);
        free(problem);
        return sentence;
    }
    do
        problem = parse_program(&arguments);
    while (!problem && !options.help && !options.version && *arguments++);
    return problem || options.help || options.version ? problem : check_scaling();
}

void programs_free(struct program *programs, int count)
{
    for (int i = 0; i < count; i++) {
        words_free(&programs[i].arguments);
        words_free(&programs[i].environment);
    }
    free(programs);
}

void options_free(void)
{
    programs_free(options.programs, options.program_count);
    words_free(&options.environment);
    options = (struct options){.debugged = -1};
}

void options_print_help(FILE *file)
{
    fputs("Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM ...]\n"
          "Runs copies of PROGRAM on this machine, as the ranks of one MPI job.\n\n",
          file);
    for (const struct option *row = table; row < table + LENGTH(table); row++) {
        if (!row->help)
            continue;
        int width =
            fprintf(file, "  %s%.*s %s", dashes_for(row->names), (int)strcspn(row->names, " "),
                    row->names, row->values ? row->values : "");
        fprintf(file, "%*s %s\n", MAX(22 - width, 0), "", row->help);
    }
    fputs("\nThe usual options of other launchers work too, such as -np, --oversubscribe, --mca,\n"
          "-ppn, -genv, -host and -hostfile. See man mpiexec.\n",
          file);
}
