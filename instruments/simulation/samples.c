/* Samples take the same memory however long a run is, and however many calls it makes. */
#include "instruments/simulation/samples.h"

#include "instruments/simulation/agenda.h"
#include "src/shm/cleanup.h"

static struct samples *samples;
static bool is_query[CALL_ID_LIMIT];

static bool communicates(const struct call_info *info)
{
    return call_takes(info, PARAMETER_TAG) || call_takes(info, PARAMETER_REQUEST) ||
           call_takes(info, PARAMETER_MESSAGE) || call_takes(info, PARAMETER_WIN) ||
           call_takes(info, PARAMETER_FILE) || info->flags & CALL_COLLECTIVE ||
           info->base_id == CALL_ID_FINALIZE || info->base_id == CALL_ID_SESSION_FINALIZE;
}

void samples_start(uint64_t start_ns)
{
    if (!agenda->keeps_samples)
        return;
    shared_offset block = shared_allocate_or_die(sizeof *samples);
    cleanup_add(self->world, block, sizeof *samples, ONCE_FORGOTTEN);
    own_participant()->samples = block;
    samples = shared_at(block);
    samples->step_ns = 1;
    for (int id = CALL_ID_NONE + 1; id < CALL_ID_LIMIT; id++)
        is_query[id] = !communicates(&call_table[id]);
    samples_record(start_ns, SAMPLE_IN_MPI);
}

void samples_record(uint64_t until_ns, call_site sample)
{
    if (!samples || is_query[site_call_id(sample & ~SAMPLE_IN_MPI)])
        return;
    while (until_ns > SAMPLES * samples->step_ns) {
        samples->step_ns *= 2;
        samples->count = (samples->count + 1) / 2;
        for (size_t i = 0; i < samples->count; i++)
            samples->at[i] = samples->at[2 * i];
    }
    while (samples->count * samples->step_ns < until_ns)
        samples->at[samples->count++] = sample;
}

void samples_mark_waiting(uint64_t from_ns)
{
    if (!samples)
        return;
    for (uint64_t i = (from_ns + samples->step_ns - 1) / samples->step_ns; i < samples->count; i++)
        samples->at[i] |= SAMPLE_IN_MPI;
}
