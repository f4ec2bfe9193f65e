/* --help, and the option that a mistyped one may have meant. */
#include "tools/mpiexec/options/table.h"

static bool is_among(const char *name, const char *names)
{
    size_t length = strcspn(name, " ");
    for (; *names; names = next_name(names))
        if (strcspn(names, " ") == length && strncmp(names, name, length) == 0)
            return true;
    return false;
}

/* Two for a long name, but for those whose custom is otherwise. */
static const char *dashes_for(const char *name)
{
    bool is_long = strcspn(name, " ") > 4;
    bool is_exception =
        is_among(name, "help seed plot gdb app configfile outfile-pattern errfile-pattern");
    return is_long != is_exception ? "--" : "-";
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

char *refuse_unknown(const char *argument, const char *name, size_t length)
{
    size_t letters = strcspn(name, "0123456789");
    if (letters < length && find_option(name, letters))
        return format_string("unknown option %s; did you mean %.*s %s?", argument,
                             (int)(name + letters - argument), argument, name + letters);
    const char *nearest = NULL;
    size_t least = MIN(length, length / 3 + 2);
    for (const struct option *row = option_table; row->names; row++) {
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

void options_print_help(FILE *file)
{
    fputs("Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM ...]\n"
          "Runs copies of PROGRAM on this machine, as the ranks of one MPI job.\n\n",
          file);
    for (const struct option *row = option_table; row->names; row++) {
        if (!row->help)
            continue;
        int width =
            fprintf(file, "  %s%.*s %s", dashes_for(row->names), (int)strcspn(row->names, " "),
                    row->names, row->values ? row->values : "");
        fprintf(file, "%*s %s\n", MAX(27 - width, 0), "", row->help);
    }
    fputs("\nThe usual options of other launchers work too, such as -np, --oversubscribe, --mca,\n"
          "-ppn, -genv, -host and -hostfile. See man mpiexec.\n",
          file);
}
