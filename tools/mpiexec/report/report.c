/* Builds the rows of reports, and prints reports for people. */
#include "tools/mpiexec/report/report.h"

#include "instruments/report/ignorable.h"
#include "src/shm/foreign.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define CALLERS_SHOWN 4
#define FRAMES_SHOWN 12
#define RUNS_NAMED 5
#define WIDEST_COLUMN 32

struct report *reports;

struct report *report_new(const char *kind, char *headline)
{
    struct report *report = allocate(1, sizeof *report);
    report->kind = kind;
    report->headline = headline;
    return report;
}

void report_keep(struct report *report)
{
    struct report **end = &reports;
    while (*end)
        end = &(*end)->next;
    *end = report;
}

void report_set_subject(struct report *report, int process, call_site site, uint64_t program_ns)
{
    report->has_subject = true;
    report->subject = (struct subject){process, site, .program_ns = program_ns};
}

void add_sentence(char *text, size_t capacity, const char *format, ...)
{
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    char *spelled = spell_out_places(sentence);
    if (*spelled)
        append_text(text, capacity, "%s%c%s", *text ? " " : "", toupper((unsigned char)*spelled),
                    spelled + 1);
    free(spelled);
}

/* ---- Rows ---- */

struct row *rows_add_place(struct rows *rows, int process, const struct place *place, char *text)
{
    rows->at = reallocate(rows->at, (size_t)rows->count + 1, sizeof *rows->at);
    struct row *row = &rows->at[rows->count++];
    *row = (struct row){allocate(1, sizeof *row->ranks), place, NULL, text, NULL};
    process_set_add(row->ranks, process);
    return row;
}

void rows_add(struct rows *rows, int process, call_site site, char *text)
{
    const struct place *place = place_of(process, site);
    struct row *row = rows_add_place(rows, process, place, text);
    row->call =
        site_call_id(site)
            ? call_table[place->is_python ? site_base_id(site) : (enum call_id)site_call_id(site)]
                  .name
            : NULL;
    row->method = method_at(place, site);
    rows->lack_lines |= site && !place->file;
}

void rows_move(struct rows *to, struct rows from)
{
    if (!from.count)
        return;
    to->at = reallocate(to->at, (size_t)to->count + (size_t)from.count, sizeof *to->at);
    memcpy(to->at + to->count, from.at, (size_t)from.count * sizeof *to->at);
    to->count += from.count;
    to->lack_lines |= from.lack_lines;
    free(from.at);
}

void rows_free(struct rows *rows)
{
    for (int i = 0; i < rows->count; i++) {
        free(rows->at[i].ranks);
        free(rows->at[i].text);
    }
    free(rows->at);
}

static bool is_in_chalk(const struct place *place)
{
    return place->module ? place->library != NOT_IN_CHALK : !place->file;
}

/* Some systems keep debug information for these. */
static bool is_in_c_library(const struct place *place)
{
    return place->module &&
           (strstr(place->module, "/libc.so") || strstr(place->module, "/ld-linux") ||
            strstr(place->module, "/ld-musl"));
}

bool is_in_openmp(const struct place *place)
{
    return place && place->module && lists_library(OPENMP_LIBRARIES, place->module);
}

static bool has_users_line(const struct place *place)
{
    return place->file && !is_in_chalk(place) && !is_in_c_library(place) &&
           strncmp(place->file, "/usr/include/", 13) != 0 && !strstr(place->file, "/include/c++/");
}

/* The best that a program without debug information offers. */
static bool is_users_function(const struct place *place)
{
    return place->function && !is_in_chalk(place) && !is_in_c_library(place) &&
           strcmp(place->function, "_start") != 0;
}

/* The compiler's own main, which calls a Fortran program. */
static bool is_fortran_start(const struct place *place)
{
    const char *suffix = place->file ? strrchr(place->file, '.') : NULL;
    return suffix && tolower((unsigned char)suffix[1]) == 'f' && place->function &&
           strcmp(place->function, "main") == 0;
}

struct frames {
    const struct place *at[2 * LENGTH(((struct stack *)NULL)->addresses)];
    int count;
};

static void add_frames(struct frames *frames, const struct place *place)
{
    for (; place && frames->count < (int)LENGTH(frames->at); place = place->inlined_at)
        if (!is_fortran_start(place))
            frames->at[frames->count++] = place;
}

const struct place *innermost_line(int process, const struct stack *stack,
                                   const struct place **callee)
{
    struct frames frames = {0};
    for (int i = 0; i < stack->depth; i++)
        add_frames(&frames, place_of(process, stack->addresses[i]));
    for (int i = 0; i < frames.count; i++) {
        *callee = i ? frames.at[i - 1] : NULL;
        if (has_users_line(frames.at[i]) && !is_in_openmp(frames.at[i]))
            return frames.at[i];
    }
    return NULL;
}

/* The interpreter, the modules that it comes with, and installed packages. */
static bool is_in_python(const struct place *place)
{
    const char *name = place->module ? strrchr(place->module, '/') : NULL;
    return name && (starts_with(name, "/python") || starts_with(name, "/libpython") ||
                    starts_with(name, "/libffi") || strstr(place->module, "/lib-dynload/") ||
                    strstr(place->module, "-packages/"));
}

/* Between a script's line and the place where it has stopped lies native code. Only the user's own
 * lines of that are worth a row. Returns the innermost file of the rest, unless it is the
 * interpreter. */
static const struct place *leave_out_python(struct frames *frames)
{
    const struct place *inside = NULL;
    int kept = 0;
    bool has_reached_python = false;
    for (int i = 0; i < frames->count; i++) {
        const struct place *frame = frames->at[i];
        bool is_package = frame->module && strstr(frame->module, "-packages/");
        if (!kept && !inside && !has_reached_python && frame->module && !is_in_chalk(frame) &&
            (is_package || !is_in_python(frame)) && (is_package || !has_users_line(frame)))
            inside = frame;
        has_reached_python |= is_in_python(frame);
        if (frame->is_python || (!has_reached_python && has_users_line(frame)))
            frames->at[kept++] = frame;
    }
    frames->count = kept;
    return inside;
}

/* After a call's row come its callers. With no call, this is a whole backtrace. */
static void add_stack(struct rows *rows, const struct mention *first, const struct stack *stack)
{
    struct frames frames = {0};
    add_frames(&frames, place_of(first->process, first->site)->inlined_at);
    for (int i = 0; i < stack->depth; i++)
        add_frames(&frames, place_of(first->process, stack->addresses[i]));
    bool is_python = frames.count && frames.at[frames.count - 1]->is_python;
    const struct place *inside = is_python ? leave_out_python(&frames) : NULL;
    bool any_line = first->site;
    for (int i = 0; i < frames.count; i++)
        any_line |= has_users_line(frames.at[i]);

    int shown = 0;
    for (int i = 0; i < frames.count && shown < (first->site ? CALLERS_SHOWN : FRAMES_SHOWN); i++) {
        const struct place *frame = frames.at[i], *callee = i ? frames.at[i - 1] : NULL;
        if (!(any_line ? has_users_line(frame) : is_users_function(frame)) || frame == callee)
            continue;
        const char *function = frame->function    ? frame->function
                               : frame->is_python ? "the script"
                                                  : "here";
        char *text;
        if (first->site || shown)
            text = format_string("called from %s", function);
        else if (inside)
            text = format_string("in %s, inside %s", function,
                                 inside->function ? inside->function
                                                  : strrchr(inside->module, '/') + 1);
        else if (is_in_openmp(callee))
            text = format_string("in %s, inside OpenMP", function);
        else if (callee && callee->function && !is_in_chalk(callee))
            text = format_string("in %s, inside %s", function, callee->function);
        else
            text = format_string("in %s", function);
        rows_add_place(rows, first->process, frame, text);
        rows->lack_lines |= !any_line;
        shown++;
    }
}

bool is_in_library(const struct mention *mention)
{
    return place_of(mention->process, mention->site)->module &&
           module_at(mention->process, mention->site)->is_library;
}

void rows_add_finding(struct rows *rows, const struct finding *finding)
{
    for (int i = 0; i < finding->mention_count; i++) {
        const struct mention *mention = &finding->mentions[i];
        bool lacked_lines = rows->lack_lines;
        if (mention->text[0])
            rows_add(rows, mention->process, mention->site, spell_out_places(mention->text));
        int count = rows->count;
        if (mention->caller)
            add_stack(rows, mention, &(struct stack){1, {mention->caller}});
        else if (i == 0)
            add_stack(rows, mention, &finding->stack);
        /* A library made the call, and the program's own lines come before or after it. */
        if (mention->site && (rows->count > count || (i && is_in_library(mention))))
            rows->lack_lines = lacked_lines;
    }
}

/* ---- Sets of ranks ---- */

int count_ranks(const struct process_set *set)
{
    int count = 0;
    for (size_t i = 0; i < LENGTH(set->words); i++)
        count += __builtin_popcountll(set->words[i]);
    return count;
}

static void name_members(struct phrase *name, const int *ranks, int count)
{
    APPEND(name->text, count == 1 ? "rank " : "ranks ");
    for (int i = 0, runs = 0, last; i < count; i = last + 1, runs++) {
        if (runs == RUNS_NAMED) {
            APPEND(name->text, " and %d more", count - i);
            return;
        }
        int step = i + 1 < count ? ranks[i + 1] - ranks[i] : 1;
        for (last = i; last + 1 < count && ranks[last + 1] - ranks[last] == step;)
            last++;
        APPEND(name->text, "%s%d", i == 0 ? "" : i == count - 1 ? " and " : ", ", ranks[i]);
        if (step == 1 && last - i >= 2)
            APPEND(name->text, "-%d", ranks[last]);
        else if (last - i >= 4)
            APPEND(name->text, ", %d, ..., %d", ranks[i + 1], ranks[last]);
        else
            last = i;
    }
}

struct phrase name_ranks(const struct process_set *set)
{
    static int members[MAX_PROCESSES];
    struct phrase name = {""};
    int process_count = (int)load_acquire32(&job->process_count);
    for (int index = 0; index < process_count;) {
        const struct world *world = world_of(process_at(index));
        int count = 0;
        for (; index < process_count && world_of(process_at(index)) == world; index++)
            if (process_set_has(set, index))
                members[count++] = index - world->first_process;
        if (!count)
            continue;
        APPEND(name.text, "%s", name.text[0] ? " and " : "");
        name_members(&name, members, count);
        if (world->number)
            APPEND(name.text, " of spawned world %d", world->number);
    }
    return name;
}

/* ---- Printing ---- */

void print_paragraph(const char *text, FILE *file)
{
    if (*text)
        fputc('\n', file);
    for (const char *end; *text; text = end + (*end == ' ')) {
        for (end = text; *end && !(end[0] == ' ' && end > text && end[-1] == '.' &&
                                   isupper((unsigned char)end[1]));)
            end++;
        fprintf(file, "  %.*s\n", (int)(end - text), text);
    }
}

static void print_rows(const struct rows *rows, FILE *file)
{
    int name_width = 0, place_width = 0, method_width = 0;
    for (const struct row *row = rows->at; row < rows->at + rows->count; row++) {
        name_width = MAX(name_width, MIN((int)strlen(name_ranks(row->ranks).text), WIDEST_COLUMN));
        place_width = MAX(place_width, MIN((int)strlen(row->place->text), WIDEST_COLUMN));
        method_width =
            MAX(method_width, MIN(row->method ? (int)strlen(row->method->text) : 0, WIDEST_COLUMN));
    }
    if (rows->count)
        fputc('\n', file);
    for (const struct row *row = rows->at; row < rows->at + rows->count; row++) {
        bool same = row > rows->at && memcmp(row->ranks, row[-1].ranks, sizeof *row->ranks) == 0;
        fprintf(file, "  %-*s  %-*s%s%-*s%s%s\n", name_width,
                same ? "" : name_ranks(row->ranks).text, place_width, row->place->text,
                place_width ? "  " : "", method_width, row->method ? row->method->text : "",
                method_width ? "  " : "", row->text);
    }
}

void report_print(const struct report *report, const char *speaker, FILE *file)
{
    fprintf(file, "%s: %s%s: %s\n", speaker, report->is_warning ? "warning: " : "", report->kind,
            report->headline);
    print_rows(&report->rows, file);
    print_paragraph(report->explanation, file);
    print_paragraph(report->advice, file);
    if (report->rows.lack_lines)
        print_paragraph("To see file names and lines, compile with mpicc and -g, and do not strip "
                        "the program.",
                        file);
}
