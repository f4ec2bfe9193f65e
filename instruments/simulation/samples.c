/* Samples take the same memory however long a run is, and however many calls it makes. */
#include "instruments/simulation/samples.h"

#include "instruments/simulation/agenda.h"
#include "src/shm/cleanup.h"

static struct samples *samples;

void samples_start(uint64_t start_ns)
{
    if (!agenda->keeps_samples)
        return;
    shared_offset block = shared_allocate_or_die(sizeof *samples);
    cleanup_add(self->world, block, sizeof *samples, ONCE_FORGOTTEN);
    participant_of(self->index)->samples = block;
    samples = shared_at(block);
    samples->step_ns = 1;
    samples_record(start_ns, SAMPLE_IN_MPI);
}

void samples_record(uint64_t until_ns, call_site sample)
{
    if (!samples)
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
