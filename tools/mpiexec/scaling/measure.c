/* Splits a run's time, from the ranks' clocks and samples.
 *
 * The split is that of the POP project's efficiency metrics, with one change. Computing that no
 * other rank shares counts as serialisation, as in Amdahl's law, and not as imbalance.
 */
#include "instruments/simulation/agenda.h"
#include "tools/mpiexec/report/python_methods.h"
#include "tools/mpiexec/scaling/series.h"
#include "tools/mpiexec/trace/table.h"

#include <stdlib.h>
#include <string.h>

/* A rank's computing before a call is serial if it is alone for this part of it. */
#define SERIAL_PART 0.9

/* Sums over the ranks, and over the rank that is being looked at. */
struct place_sums {
    const struct place *place;
    call_site site;
    double computing;
    double own_computing, own_alone;
};

static ARRAY_OF(struct place_sums) places;
static uint64_t step_ns, sample_count;
static int computing_at[SAMPLES]; /* how many ranks */

static const struct samples *samples_of(int rank)
{
    return shared_at(participant_of(rank)->samples);
}

/* The ranks' steps are powers of two, and may differ. */
static call_site sample_of(int rank, uint64_t number)
{
    const struct samples *samples = samples_of(rank);
    uint64_t own = number * (step_ns / samples->step_ns);
    return own < samples->count ? samples->at[own] : SAMPLE_IN_MPI;
}

static struct place_sums *sums_of(int rank, call_site site)
{
    static struct table known;
    const struct place *place = place_of(rank, site);
    uintptr_t key[] = {(uintptr_t)place, site_base_id(site)};
    int number = table_number(&known, key, sizeof key);
    if (number == places.count)
        PUSH(places, (struct place_sums){place, .site = site});
    return &places.at[number];
}

static void keep_if_longer(struct time_at_place *kept, const struct place_sums *sums, int rank,
                           double ns)
{
    if (ns <= kept->ns)
        return;
    *kept = (struct time_at_place){.rank = rank, .ns = ns};
    const char *call = name_as_written(sums->place, sums->site);
    if (sums->place->file)
        snprintf(kept->place, sizeof kept->place, "%s (%s)", sums->place->text, call);
    else
        snprintf(kept->place, sizeof kept->place, "%s", *call ? call : "the end");
}

static void count_samples(int rank)
{
    for (int i = 0; i < places.count; i++)
        places.at[i].own_computing = places.at[i].own_alone = 0;
    struct place_sums *sums = NULL;
    call_site latest = 0;
    for (uint64_t number = 0; number < sample_count; number++) {
        call_site site = sample_of(rank, number);
        if (site & SAMPLE_IN_MPI)
            continue;
        if (!sums || site != latest)
            sums = sums_of(rank, latest = site);
        sums->computing += (double)step_ns;
        sums->own_computing += (double)step_ns;
        sums->own_alone += computing_at[number] == 1 ? (double)step_ns : 0;
    }
}

/* Gives the rank's computing that is not serial. */
static double measure_rank(struct measured_run *run, int rank)
{
    double all_ns = (double)participant_of(rank)->computed_ns, serial_ns = 0;
    count_samples(rank);
    for (const struct place_sums *sums = places.at; sums < places.at + places.count; sums++) {
        serial_ns += sums->own_alone >= SERIAL_PART * sums->own_computing ? sums->own_computing : 0;
        keep_if_longer(&run->alone, sums, rank, sums->own_alone);
    }
    run->computing_ns += all_ns / run->ranks;
    if (rank == 0 || all_ns < run->idlest.ns)
        run->idlest = (struct time_at_place){.rank = rank, .ns = all_ns};
    if (all_ns > run->slowest.ns)
        run->slowest = (struct time_at_place){.rank = rank, .ns = all_ns};
    return MAX(all_ns - serial_ns, 0);
}

static int compare_computing(const void *left, const void *right)
{
    double first = ((const struct place_sums *)left)->computing;
    double second = ((const struct place_sums *)right)->computing;
    return (first < second) - (first > second);
}

static void name_places(struct measured_run *run)
{
    for (int i = 0; i < places.count; i++)
        places.at[i].computing /= run->ranks;
    SORT(places, compare_computing);
    for (int i = 0; i < MIN(places.count, PLACES_KEPT); i++)
        keep_if_longer(&run->computing[i], &places.at[i], 0, places.at[i].computing);
}

bool measure_run(struct measured_run *run)
{
    run->ranks = world_of(process_at(0))->size;
    struct instant end = {0};
    for (int process = 0; process < (int)load_acquire32(&job->process_count); process++)
        end = later_of(end, participant_of(process)->ended);
    for (int rank = 0; rank < run->ranks; rank++) {
        if (!participant_of(rank)->ended.ns)
            return false;
        step_ns = MAX(step_ns, samples_of(rank)->step_ns);
    }
    sample_count = MIN((end.ns - 1) / step_ns + 1, SAMPLES);
    for (int rank = 0; rank < run->ranks; rank++)
        for (uint64_t number = 0; number < sample_count; number++)
            computing_at[number] += !(sample_of(rank, number) & SAMPLE_IN_MPI);

    double most_shared_ns = 0, shared_ns = 0;
    for (int rank = 0; rank < run->ranks; rank++) {
        double ns = measure_rank(run, rank);
        most_shared_ns = MAX(most_shared_ns, ns);
        shared_ns += ns / run->ranks;
    }
    name_places(run);

    run->ns = (double)end.ns;
    double idle_ns = MAX((double)end.ideal_ns - run->computing_ns, 0);
    run->lost_ns[LOSS_IMBALANCE] = MIN(most_shared_ns - shared_ns, idle_ns);
    run->lost_ns[LOSS_SERIALISATION] = idle_ns - run->lost_ns[LOSS_IMBALANCE];
    run->lost_ns[LOSS_TRANSFER] = run->ns - run->computing_ns - idle_ns;
    run->lost_ns[LOSS_EXTRA_WORK] =
        run->computing_ns - ideal_ns_of(run) * series->runs[0].computing_ns / series->runs[0].ns;
    return true;
}
