/* Questions the ranks, and folds the answers of many into a screenful. */
#include "tools/mpiexec/report/whereabouts.h"

#include "src/shm/doorbell.h"
#include "tools/mpiexec/launch/ranks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WAITERS_ANSWER_MS 20
#define OTHERS_ANSWER_MS 500
#define LISTED_ONE_BY_ONE 4
#define CROWDS_SHOWN 16
#define DIGITS "0123456789"

static bool can_answer(int index)
{
    uint32_t stage = load_acquire32(&process_at(index)->stage);
    return ranks[index].running && stage != STAGE_STARTING && stage != STAGE_ABORTED;
}

static bool owes_answer(int index)
{
    return can_answer(index) &&
           load_acquire32(&note_of_process(process_at(index))->question) != QUESTION_NONE;
}

void question(int process)
{
    compare_swap32(&note_of_process(process_at(process))->question, QUESTION_NONE, QUESTION_OPEN);
    wake(process_at(process));
}

bool await_answers(int milliseconds)
{
    uint64_t deadline = now_ns() + (uint64_t)milliseconds * 1000000;
    for (int index = 0; index < rank_count; index++) {
        while (owes_answer(index)) {
            if (now_ns() > deadline)
                return false;
            usleep(500);
        }
    }
    return true;
}

struct statement *statement_of(int process)
{
    if (!can_answer(process) || owes_answer(process) ||
        !note_of_process(process_at(process))->statement)
        return NULL;
    return shared_at(note_of_process(process_at(process))->statement);
}

bool question_waiters(void)
{
    for (int index = 0; index < rank_count; index++)
        if (can_answer(index))
            question(index);
    return await_answers(WAITERS_ANSWER_MS);
}

void question_everyone(void)
{
    if (question_waiters())
        return;
    for (int index = 0; index < rank_count; index++) {
        pid_t pid = (pid_t)load_acquire32(&process_at(index)->pid);
        if (owes_answer(index) && !process_at(index)->foreign_pid)
            (void)syscall(SYS_tgkill, pid, pid, QUESTION_SIGNAL); /* or it "does not answer" */
    }
    await_answers(OTHERS_ANSWER_MS);
}

static struct rows rows_of(int process)
{
    struct rows rows = {0};
    const struct statement *statement = statement_of(process);
    if (statement)
        rows_add_finding(&rows, &statement->account);
    uint32_t stage = load_acquire32(&process_at(process)->stage);
    bool ended = !ranks[process].running;
    const char *state = stage == STAGE_STARTING && ended ? "has exited without calling MPI_Init"
                        : stage == STAGE_STARTING        ? "has not called MPI_Init yet"
                        : ended                          ? "has exited"
                        : statement                      ? "is outside MPI"
                                                         : "does not answer; it may be stopped";
    if (!rows.count)
        rows_add(&rows, process, 0, format_string("%s", state));
    return rows;
}

/* The length of the number that starts here, or 0. */
static size_t number_length(const char *text)
{
    size_t sign = *text == '-';
    size_t digits = *text == '*' ? 1 : strspn(text + sign, DIGITS);
    return digits ? sign + digits : 0;
}

/* Null unless the texts differ only in numbers. Those that differ become "*", in a copy to free. */
static char *merge_texts(const char *left, const char *right)
{
    char *merged = format_string("%s", left), *end = merged;
    while (*left || *right) {
        size_t left_length = number_length(left), right_length = number_length(right);
        bool numbers = left_length && right_length;
        if (!numbers && *left != *right) {
            free(merged);
            return NULL;
        }
        if (!numbers)
            left_length = right_length = 1;
        bool equal = left_length == right_length && memcmp(left, right, left_length) == 0;
        end = mempcpy(end, equal ? left : "*", equal ? left_length : 1);
        left += left_length;
        right += right_length;
    }
    *end = '\0';
    return merged;
}

/* Ranks of one world, on the same lines. */
struct crowd {
    struct rows rows;
    struct process_set members;
    int first, size;
    bool varies;
};

static bool join(struct crowd *crowd, const struct rows *rows, int process)
{
    bool alike = crowd->rows.count == rows->count &&
                 process_at(process)->world == process_at(crowd->first)->world;
    for (int i = 0; alike && i < rows->count; i++) {
        char *merged = strcmp(crowd->rows.at[i].place->text, rows->at[i].place->text) == 0
                           ? merge_texts(crowd->rows.at[i].text, rows->at[i].text)
                           : NULL;
        alike = merged;
        free(merged);
    }
    if (!alike)
        return false;
    for (int i = 0; i < rows->count; i++) {
        struct row *row = &crowd->rows.at[i];
        char *merged = merge_texts(row->text, rows->at[i].text);
        crowd->varies |= strcmp(row->text, rows->at[i].text) != 0;
        free(row->text);
        row->text = merged;
        process_set_add(row->ranks, process);
    }
    process_set_add(&crowd->members, process);
    crowd->size++;
    return true;
}

/* A program that spawns again and again leaves many worlds behind that have nothing to tell. */
static bool is_forgotten(int process)
{
    if (ranks[process].running || world_of(process_at(process))->first_process == 0)
        return false;
    for (int other = 0; other < rank_count; other++)
        if (statement_of(other) && process_set_has(&statement_of(other)->awaited, process))
            return false;
    return true;
}

void add_whereabouts(struct report *report)
{
    struct crowd *crowds = allocate(CROWDS_SHOWN, sizeof *crowds);
    struct process_set left_out = {0};
    int crowd_count = 0;
    for (int process = 0; process < rank_count; process++) {
        if (is_forgotten(process))
            continue;
        struct rows rows = rows_of(process);
        int found = 0;
        while (found < crowd_count && !join(&crowds[found], &rows, process))
            found++;
        if (found == CROWDS_SHOWN)
            process_set_add(&left_out, process);
        if (found == crowd_count && found < CROWDS_SHOWN) {
            crowds[crowd_count++] = (struct crowd){rows, .first = process, .size = 1};
            process_set_add(&crowds[found].members, process);
        } else {
            rows_free(&rows);
        }
    }

    for (struct crowd *crowd = crowds; crowd < crowds + crowd_count; crowd++) {
        if (!crowd->varies || crowd->size > LISTED_ONE_BY_ONE) {
            rows_move(&report->rows, crowd->rows);
            continue;
        }
        rows_free(&crowd->rows);
        for (int process = crowd->first; process < rank_count; process++)
            if (process_set_has(&crowd->members, process))
                rows_move(&report->rows, rows_of(process));
    }
    if (count_ranks(&left_out)) {
        rows_add(&report->rows, 0, 0, format_string("in yet other places"));
        *report->rows.at[report->rows.count - 1].ranks = left_out;
    }
    free(crowds);
}

void point_at(struct report *report, int process)
{
    const struct statement *statement = statement_of(process);
    call_site site =
        statement && statement->account.mention_count ? statement->account.mentions[0].site : 0;
    report_set_subject(report, process, site, program_time_ns());
}
