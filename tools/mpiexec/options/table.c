/* The table of mpiexec's options, and what each does with its values. */
#include "tools/mpiexec/options/table.h"

#include "instruments/report/ignorable.h"
#include "src/shm/job.h"
#include "tools/mpiexec/options/hosts.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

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
    return NULL;
}

static char *take_export(char *const *values)
{
    /* A bare name asks for the inherited value, whatever another program's -x says. */
    struct words *exports = &this_program()->exports;
    bool inherits = !strchr(values[0], '=') && !words_value(exports, values[0]);
    return assign(exports, values[0], inherits ? getenv(values[0]) : NULL);
}

static char *take_variable(char *const *values)
{
    return assign(&this_program()->environment, values[0],
                  strchr(values[0], '=') ? NULL : values[1]);
}

static char *take_global_variable(char *const *values)
{
    return assign(&this_program()->exports, values[0], strchr(values[0], '=') ? NULL : values[1]);
}

char *take_timeout(char *const *values)
{
    char *end;
    options.timeout = strtod(values[0], &end);
    if (end != values[0] && !*end && options.timeout >= 0 && options.timeout <= 1e9)
        return NULL;
    return format_string("\"%s\" is not a number of seconds from 0 to 1e9", values[0]);
}

static char *take_seed(char *const *values)
{
    char *end;
    errno = 0;
    if (strtoll(values[0], &end, 10) >= 0 && !errno && end != values[0] && !*end)
        return NULL;
    return format_string("\"%s\" is not a whole number from 0 to %lld", values[0], LLONG_MAX);
}

static char *take_choices_file(char *const *values)
{
    return values[0][0] == '-' ? format_string("a file's name must follow, and not %s", values[0])
                               : NULL;
}

static char *take_max_runs(char *const *values)
{
    return parse_integer(values[0], 1, INT_MAX, &options.max_runs)
               ? NULL
               : format_string("\"%s\" is not a number from 1 to %d", values[0], INT_MAX);
}

static char *take_check(char *const *values)
{
    (void)values;
    words_add(&options.environment, "CHALK_CHECK=1");
    return NULL;
}

const char *setting_of_ranks(const char *name)
{
    const char *value = words_value(&options.environment, name);
    return value ? value : getenv(name);
}

static void add_to_list(const char *variable, const char *more)
{
    const char *earlier = setting_of_ranks(variable);
    char *list = format_string("%s%s%s", earlier ? earlier : "", earlier ? "," : "", more);
    words_assign(&options.environment, "%s=%s", variable, list);
    free(list);
}

static char *take_ignored_kinds(char *const *values)
{
    add_to_list(IGNORED_KINDS, values[0]);
    return refuse_unknown_kinds(values[0]);
}

static char *take_ignored_libraries(char *const *values)
{
    const char *list = values[0];
    for (char name[PATH_MAX], path[PATH_MAX]; next_in_list(&list, name, sizeof name);) {
        /* The ranks may run in another folder. */
        bool is_path = strchr(name, '/') || is_archive_name(name);
        if (is_path && !realpath(name, path))
            return format_string("%s: %s", name, strerror(errno));
        add_to_list(IGNORED_LIBRARIES, is_path ? path : name);
    }
    return NULL;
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

const struct option option_table[] = {
    {"n np c", "COUNT", "start this many ranks (default: one for each core)", .take = take_count},
    {"wdir wd", "FOLDER", "run the program in this folder", .take = take_directory},
    {"x", "NAME=VALUE", "set a variable for this program, and for others that set none",
     .take = take_export},
    {"env", "NAME VALUE", "set a variable for this program", .take = take_variable},
    {"configfile app", "FILE", "take the programs and their options from a file, one to a line",
     .text = &options.config_file},
    {"check", NULL, "look for more mistakes, also in programs that work by luck",
     .setting = "CHALK_CHECK"},
    {"strict", NULL, "--check, and fail for a warning too, such as a leak",
     .setting = "CHALK_STRICT", .take = take_check},
    {"keep-going", NULL, "--check, and collect the mistakes instead of stopping at the first",
     .setting = "CHALK_KEEP_GOING", .take = take_check},
    {"ignore", "KIND,...", "leave out findings of these kinds, such as leak,buffer-in-use",
     .take = take_ignored_kinds},
    {"ignore-in", "LIBRARY,...", "do not check the calls that a library makes, such as petsc",
     .take = take_ignored_libraries},
    {"seed", "NUMBER", "vary what wildcard receives and MPI_Waitany pick", .setting = "CHALK_SEED",
     .take = take_seed},
    {"explore", NULL, "run in every order that MPI allows, until one fails",
     .flag = &options.explore, .is_for_search = true},
    {"max-runs", "COUNT", "stop --explore after so many runs (default: 10000)",
     .take = take_max_runs, .is_for_search = true},
    {"record", "FILE", "save the run's choices, such as what each wildcard has matched",
     .text = &options.record, .take = take_choices_file, .is_for_search = true},
    {"replay", "FILE", "make the choices that --record has saved", .text = &options.replay,
     .take = take_choices_file},
    {"report", "FILE", "also write what went wrong as JSON", .text = &options.report,
     .is_for_search = true},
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
    {"gdb", "RANKS", "run a rank, or 0,2-3 or all, under gdb in this terminal", .take = take_gdb},
    {"attach", "RANKS", "hold these ranks in MPI_Init until your own debugger attaches",
     .take = take_attach},
    {"timeout", "SECONDS", "end the job after this long", .take = take_timeout},
    {"tag-output l prepend-rank", NULL, "start each line with its rank", .take = take_rank_tag},
    {"ordered-output", NULL, "print all of rank 0's output, then rank 1's, and so on",
     .flag = &options.streams.ordered},
    {"output-filename", "FILE", "also write each rank's output to FILE.RANK",
     .take = take_output_file},
    {"outfile-pattern", "FILE", "write stdout to this file instead; %r stands for the rank",
     .text = &options.streams.patterns[0], .take = take_pattern},
    {"errfile-pattern", "FILE", "the same for stderr", .text = &options.streams.patterns[1],
     .take = take_pattern},
    {"merge-stderr-to-stdout", NULL, "send the ranks' stderr where their stdout goes",
     .flag = &options.streams.merge},
    {"stdin", "RANK", "give the input to this rank (default: 0), to all or to none",
     .take = take_reader},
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
    {"output", "STYLES", .take = take_output_styles},
    {"output-directory", "FOLDER", .take = take_output_folder},
    {"prepend-pattern", "PATTERN", .text = &options.streams.tag, .take = take_pattern},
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
    {0},
};

const struct option *find_option(const char *name, size_t length)
{
    for (const struct option *row = option_table; row->names; row++)
        for (const char *known = row->names; *known; known = next_name(known))
            if (strcspn(known, " ") == length && strncmp(known, name, length) == 0)
                return row;
    return NULL;
}
