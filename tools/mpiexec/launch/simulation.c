/* Makes the agenda, and gives the ranks the library of timers. */
#include "tools/mpiexec/launch/simulation.h"

#include "instruments/simulation/agenda.h"
#include "tools/mpiexec/launch/preloading.h"
#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/options/options.h"

/* The program's clock, for a trace. A job that fails gets room to show its last calls. */
static uint64_t latest_time_ns(void)
{
    uint64_t epoch_ns = load_acquire(&agenda->epoch_ns), latest_ns = 0;
    for (int index = 0; index < rank_count; index++)
        latest_ns = MAX(latest_ns, load_acquire(&participant_of(index)->clock_ns));
    return epoch_ns ? epoch_ns + latest_ns + latest_ns / 3 : now_ns();
}

void simulation_prepare(void)
{
    static const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME,
                                       CLOCK_TAI};
    if (!options.simulate)
        return;
    job_note()->agenda = shared_allocate_or_die(sizeof *agenda);
    agenda = shared_at(job_note()->agenda);
    if (options.network.bytes_per_second > 0) {
        agenda->latency_ns = options.network.latency_seconds * 1e9;
        agenda->ns_per_byte = 1e9 / options.network.bytes_per_second;
        agenda->ranks_per_node = MAX(options.node_size, 1);
    }
    agenda->named_node_size = options.node_size;
    agenda->keeps_samples = options.scaling.count;
    for (size_t i = 0; i < LENGTH(clocks); i++) {
        uint64_t monotonic_ns = now_ns();
        struct timespec time;
        if (clock_gettime(clocks[i], &time) == 0)
            agenda->clock_offsets[clocks[i]] =
                time.tv_sec * 1000000000 + time.tv_nsec - (int64_t)monotonic_ns;
    }
    program_clock = latest_time_ns;
}

void simulation_add_variables(struct words *environment)
{
    /* Threads that spin for work would pass for threads that compute. */
    static const char *const defaults[][2] = {{"OMP_WAIT_POLICY", "passive"},
                                              {"OPENBLAS_THREAD_TIMEOUT", "4"}};
    if (!agenda)
        return;
    preload(environment, "timers.so");
    for (size_t i = 0; i < LENGTH(defaults); i++)
        if (!words_value(environment, defaults[i][0]))
            words_add(environment, "%s=%s", defaults[i][0], defaults[i][1]);
}

void simulation_tick(void)
{
    if (agenda)
        agenda_insist();
}

uint64_t simulation_time_of(int process)
{
    uint64_t epoch_ns = agenda ? load_acquire(&agenda->epoch_ns) : 0;
    return epoch_ns ? epoch_ns + load_acquire(&participant_of(process)->clock_ns) : now_ns();
}
