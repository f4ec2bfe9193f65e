/* Says what limits the last run: a sentence for its largest loss, and one for a second that
 * matters. The lines that made ranks wait follow it, from trace/losses.h. */
#include "tools/mpiexec/scaling/series.h"
#include "tools/mpiexec/trace/run.h"

#include <string.h>

#define GOOD_EFFICIENCY 0.9
#define NOTABLE_LOSS 0.1

static const struct measured_run *last(void)
{
    return &series->runs[series->count - 1];
}

/* A time that more ranks do not shorten is Amdahl's limit. Shared work would have shrunk by the
 * ratio of the ranks; this must have kept nearly all of that difference. */
static void print_limit(FILE *file, double ns, double earlier_ns)
{
    const struct measured_run *run = last();
    double shrinking = 1 - (double)run[-1].ranks / run->ranks;
    if (!series->is_weak && ns >= earlier_ns * (1 - shrinking / 8))
        fprintf(file, ", so the speed-up cannot pass %.1f", ideal_ns_of(run) * run->ranks / ns);
}

static bool has_explained_alone;

/* Whether one rank's computing alone accounts for most of this loss, and that is news. */
static bool is_due_to_one_rank(enum loss loss)
{
    return !has_explained_alone && last()->alone.ns > last()->lost_ns[loss] / 2;
}

static void explain_alone(FILE *file)
{
    const struct measured_run *run = last();
    has_explained_alone = true;
    fprintf(file, "rank %d computes alone for %s before %s", run->alone.rank,
            DURATION(run->alone.ns), run->alone.place);
    print_limit(file, run->alone.ns, run[-1].alone.ns);
}

static void explain_imbalance(FILE *file)
{
    const struct measured_run *run = last();
    double others_ns = (run->computing_ns * run->ranks - run->idlest.ns) / (run->ranks - 1);
    if (others_ns - run->computing_ns > run->lost_ns[LOSS_IMBALANCE] / 2) {
        fprintf(file, "rank %d computes for only %s, and the others for %s on average",
                run->idlest.rank, DURATION(run->idlest.ns), DURATION(others_ns));
        return;
    }
    fprintf(file, "rank %d computes for %s, and the average rank for %s", run->slowest.rank,
            DURATION(run->slowest.ns), DURATION(run->computing_ns));
    if (is_due_to_one_rank(LOSS_IMBALANCE)) {
        fputs("; ", file);
        explain_alone(file);
    }
}

static void explain_serialisation(FILE *file)
{
    const struct measured_run *run = last();
    if (is_due_to_one_rank(LOSS_SERIALISATION))
        explain_alone(file);
    else
        fprintf(file,
                "the ranks wait for each other's results, so that on average only "
                "%.1f of them compute at a time",
                run->computing_ns * run->ranks / run->ns);
}

static void explain_transfer(FILE *file)
{
    const struct measured_run *run = last();
    fprintf(file, "messages add %s to the run's %s", DURATION(run->lost_ns[LOSS_TRANSFER]),
            DURATION(run->ns));
}

static double computing_at(const struct measured_run *run, const char *place)
{
    for (int i = 0; i < PLACES_KEPT; i++)
        if (strcmp(run->computing[i].place, place) == 0)
            return run->computing[i].ns;
    return 0;
}

static void explain_extra_work(FILE *file)
{
    const struct measured_run *run = last(), *first = series->runs;
    double scale = ideal_ns_of(run) / first->ns, most_ns = -run->ns;
    const struct time_at_place *worst = run->computing;
    for (const struct time_at_place *at = run->computing; at < run->computing + PLACES_KEPT; at++) {
        double extra_ns = at->ns - scale * computing_at(first, at->place);
        if (at->ns > 0 && extra_ns > most_ns) {
            most_ns = extra_ns;
            worst = at;
        }
    }
    /* Fewer ranks may have done the same work before another call. */
    if (most_ns > 1.2 * run->lost_ns[LOSS_EXTRA_WORK]) {
        fprintf(file,
                "the average rank computes for %s, where perfect scaling would take %s. The most "
                "is before %s",
                DURATION(run->computing_ns), DURATION(scale * first->computing_ns),
                run->computing[0].place);
        return;
    }
    fprintf(file,
            "the average rank computes for %s before %s, which is %s more than in perfect scaling",
            DURATION(worst->ns), worst->place, DURATION(most_ns));
    if (computing_at(run - 1, worst->place) > 0)
        print_limit(file, worst->ns, computing_at(run - 1, worst->place));
}

static void explain(FILE *file, enum loss loss)
{
    static void (*const explanations[LOSSES])(FILE *) = {explain_imbalance, explain_serialisation,
                                                         explain_transfer, explain_extra_work};
    fprintf(file, "%s: ", loss_names[loss]);
    explanations[loss](file);
    fputs(".\n", file);
}

static enum loss largest_loss_but(enum loss excluded)
{
    enum loss largest = excluded == 0;
    for (enum loss loss = 0; loss < LOSSES; loss++)
        if (loss != excluded && loss_of(last(), loss) > loss_of(last(), largest))
            largest = loss;
    return largest;
}

void verdict_print(FILE *file)
{
    enum loss largest = largest_loss_but(LOSSES), second = largest_loss_but(largest);
    if (efficiency_of(last()) >= GOOD_EFFICIENCY) {
        fprintf(file, "\n  It scales well up to %d ranks.\n", last()->ranks);
        return;
    }
    fprintf(file, "\n  On %d ranks, most is lost to ", last()->ranks);
    explain(file, largest);
    if (loss_of(last(), second) >= NOTABLE_LOSS) {
        fputs("  Next comes ", file);
        explain(file, second);
    }
}
