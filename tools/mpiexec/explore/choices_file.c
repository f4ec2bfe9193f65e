/* A heading, four lines about the job, each rank's decisions, and "end". */
#include "tools/mpiexec/explore/choices_file.h"

#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/options/text_file.h"
#include "tools/mpiexec/report/places.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define CHOICES_VERSION 1
#define BLANKS " \t"

/* The word after a call's name. It stands for one value, or a number follows it. */
static const struct verb {
    const char *word;
    enum choice_kind kind;
    int64_t least, most;
} verbs[] = {
    {"sender", CHOICE_SENDER, 0, MAX_PROCESSES}, {"unmatched", CHOICE_SENDER, UNDECIDED, UNDECIDED},
    {"request", CHOICE_REQUEST, 0, INT_MAX},     {"also", CHOICE_ANOTHER, 0, INT_MAX},
    {"no-more", CHOICE_ANOTHER, MISS, MISS},     {"succeeds", CHOICE_POLL, 0, 0},
    {"fails", CHOICE_POLL, 1, INT64_MAX},        {"too-late", CHOICE_CANCEL, 0, 0},
    {"cancels", CHOICE_CANCEL, 1, INT64_MAX},    {"ticket", CHOICE_ACCESS, 1, INT64_MAX},
};

/* ---- Writing ---- */

char *programs_as_text(void)
{
    struct words all = {0};
    for (int i = 0; i < options.program_count; i++) {
        if (i)
            words_add(&all, ":");
        words_add_all(&all, &options.programs[i].arguments);
    }
    char *text = words_for_shell(&all);
    words_free(&all);
    for (char *letter = text; *letter; letter++)
        *letter = iscntrl((unsigned char)*letter) ? '?' : *letter;
    return text;
}

static void write_decision(FILE *file, int process, const struct decision *decision)
{
    for (const struct verb *verb = verbs; verb < verbs + LENGTH(verbs); verb++) {
        if (verb->kind != decision->kind || decision->value < verb->least ||
            decision->value > verb->most)
            continue;
        fprintf(file, "  %s %s", call_table[site_base_id(decision->site)].name, verb->word);
        if (verb->least < verb->most)
            fprintf(file, " %" PRId64, decision->value);
        const struct place *place = place_of(process, decision->site);
        fputs(place->file ? " at " : "", file);
        for (const char *letter = place->text; place->file && *letter; letter++)
            fputc(iscntrl((unsigned char)*letter) ? '?' : *letter, file);
        fputc('\n', file);
    }
}

void choices_write(FILE *file)
{
    char *program = programs_as_text();
    int count = (int)load_acquire32(&job->process_count), ranks = 0;
    for (int i = 0; i < options.program_count; i++)
        ranks += options.programs[i].count;
    fprintf(file, CHOICES_HEADING "%d\nprogram %s\nranks %d\n", CHOICES_VERSION, program, ranks);
    free(program);
    int64_t buffering = (int64_t)load_acquire(&plan->buffering);
    if (buffering >= 0)
        fprintf(file, "buffering %" PRId64 "\n", buffering);
    else
        fprintf(file, "buffering %s\n", buffering == BUFFER_NOTHING ? "none" : "all");
    fprintf(file, "status %d\n", ending.status);
    for (int process = 0; process < count; process++) {
        fprintf(file, "rank %d\n", number_of(process_at(process)));
        for (shared_offset next = note_of_process(process_at(process))->journal; next;) {
            const struct journal_page *page = shared_at(next);
            for (int i = 0; i < page->count; i++)
                write_decision(file, process, &page->decisions[i]);
            next = page->next;
        }
    }
    fputs("end\n", file);
}

/* ---- Reading ---- */

/* Moves past the word and the blanks after it, if it comes next. */
static bool take_word(const char **text, const char *word)
{
    size_t length = strlen(word);
    if (strncasecmp(*text, word, length) != 0 || !strchr(BLANKS, (*text)[length]))
        return false;
    *text += length + strspn(*text + length, BLANKS);
    return true;
}

static bool take_number(const char **text, int64_t least, int64_t most, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    if (errno || end == *text || !strchr(BLANKS, *end) || *number < least || *number > most)
        return false;
    *text = end + strspn(end, BLANKS);
    return true;
}

static char *read_choice(const char *text, struct recorded_choice *choice)
{
    static int id; /* the same call often comes again */
    for (int tried = 0; !take_word(&text, call_table[id].name); id = (id + 1) % CALL_ID_LIMIT)
        if (++tried == CALL_ID_LIMIT)
            return format_string("\"%.*s\" is not an MPI call, \"rank\" or \"end\"",
                                 (int)MIN(strcspn(text, BLANKS), 40), text);
    const struct verb *verb = verbs;
    while (!take_word(&text, verb->word))
        if (++verb == verbs + LENGTH(verbs))
            return format_string("a word such as \"sender\" or \"fails\" must follow %s",
                                 call_table[id].name);
    choice->decision =
        (struct decision){(call_site)id << SITE_ADDRESS_BITS, verb->least, .kind = verb->kind};
    if (verb->least < verb->most &&
        !take_number(&text, verb->least, verb->most, &choice->decision.value))
        return format_string("a number from %" PRId64 " to %" PRId64 " must follow \"%s\"",
                             verb->least, verb->most, verb->word);
    if (*text && !take_word(&text, "at"))
        return format_string("only \"at\" and a place may follow the choice");
    choice->place = text;
    return NULL;
}

static char *read_heading(const char *text)
{
    int64_t version;
    size_t length = strlen(CHOICES_HEADING);
    if (strncasecmp(text, CHOICES_HEADING, length) != 0)
        return format_string("this is no file of --record, which starts with \"%s%d\"",
                             CHOICES_HEADING, CHOICES_VERSION);
    text += length;
    if (!take_number(&text, CHOICES_VERSION, CHOICES_VERSION, &version) || *text)
        return format_string("this Chalk MPI reads only version %d of such files", CHOICES_VERSION);
    return NULL;
}

/* The lines after the heading, in their order. */
enum file_field {
    HEADING,
    PROGRAM,
    RANKS,
    BUFFERING,
    STATUS,
    DECISIONS,
    AFTER_END
};

static char *read_field(enum file_field field, const char *text, int line,
                        struct recording *recording)
{
    static const char *const forms[] = {[PROGRAM] = "program COMMAND",
                                        [RANKS] = "ranks COUNT",
                                        [BUFFERING] = "buffering none, all or BYTES",
                                        [STATUS] = "status NUMBER"};
    int64_t number;
    if (field == PROGRAM && take_word(&text, "program")) {
        recording->program = text;
        recording->program_line = line;
        return NULL;
    }
    if (field == RANKS && take_word(&text, "ranks") &&
        take_number(&text, 1, MAX_PROCESSES, &number)) {
        recording->ranks = (int)number;
        recording->ranks_line = line;
    } else if (field == BUFFERING && take_word(&text, "buffering") &&
               (take_word(&text, "none")  ? (number = BUFFER_NOTHING)
                : take_word(&text, "all") ? (number = BUFFER_EVERYTHING)
                                          : take_number(&text, 0, 65536, &number))) {
        recording->buffering = number;
    } else if (field == STATUS && take_word(&text, "status") &&
               take_number(&text, 0, 255, &number)) {
        recording->status = (int)number;
    } else {
        text = "?";
    }
    return *text ? format_string("this line should read \"%s\"", forms[field]) : NULL;
}

static char *read_decisions(const char *text, int line, struct recording *recording)
{
    int count = recording->by_rank.count;
    int64_t rank;
    if (take_word(&text, "rank")) {
        if (!take_number(&text, count, MIN(count, MAX_PROCESSES - 1), &rank) || *text)
            return format_string("rank %d should come next", count);
        PUSH(recording->by_rank, (struct recorded_rank){.last_line = line});
        return NULL;
    }
    if (!count)
        return format_string("this line should read \"rank 0\"");
    struct recorded_rank *latest = &recording->by_rank.at[count - 1];
    struct recorded_choice choice = {.line = latest->last_line = line, .text = text};
    char *problem = read_choice(text, &choice);
    PUSH(latest->choices, choice);
    return problem;
}

static char *without_blanks(char *line)
{
    char *remark = strstr(line, " #");
    if (remark && strncasecmp(line, "program", strlen("program")) != 0)
        *remark = '\0';
    for (size_t length = strlen(line); length && strchr(BLANKS, line[length - 1]);)
        line[--length] = '\0';
    return line + strspn(line, BLANKS);
}

char *choices_read(const char *path, struct recording *recording)
{
    static struct words lines; /* the recording points into them */
    char *problem = text_file_read(path, &lines);
    enum file_field field = HEADING;
    for (int line = 1; !problem && line <= lines.count; line++) {
        const char *text = without_blanks(lines.at[line - 1]);
        if (!*text || *text == '#')
            continue;
        if (field == HEADING)
            problem = read_heading(text);
        else if (field < DECISIONS)
            problem = read_field(field, text, line, recording);
        else if (field == AFTER_END)
            problem = format_string("nothing may follow \"end\"");
        else if (strcasecmp(text, "end") != 0)
            problem = read_decisions(text, line, recording);
        else if (recording->by_rank.count < recording->ranks)
            problem = format_string("rank %d is missing", recording->by_rank.count);
        if (problem && field == DECISIONS && line == lines.count && strcasecmp(text, "end") != 0) {
            free(problem);
            problem = NULL; /* it is cut off, perhaps within this line */
        }
        problem = at_line(path, line, problem);
        field += field < DECISIONS || strcasecmp(text, "end") == 0;
    }
    if (!problem && field == HEADING)
        return format_string("%s is empty", path);
    if (!problem && field != AFTER_END)
        return at_line(path, lines.count,
                       format_string("the file is cut off: it has no line \"end\""));
    return problem;
}
