/* Ended worlds wait in a queue, oldest first, until they are forgotten. */
#include "tools/mpiexec/launch/worlds.h"

#include "instruments/notes.h"
#include "src/shm/cleanup.h"
#include "src/shm/procfs.h"

#define REMEMBERED_PROCESSES 128

static struct world *remembered[MAX_PROCESSES];
static size_t oldest, newest;
static int remembered_processes;

static void forget_oldest(void)
{
    struct world *world = remembered[oldest++ % MAX_PROCESSES];
    remembered_processes -= world->size;
    for (int rank = 0; rank < world->size; rank++) {
        struct process *process = process_at(world->first_process + rank);
        note_of_process(process)->statement = 0;
        store_release(&note_of_process(process)->modules, 0);
    }
    cleanup_run(world, ONCE_FORGOTTEN);
    world->vacant_places = world->size;
}

static int first_fit(int size)
{
    int first = 0;
    for (int index = 0; index < first + size && index < MAX_PROCESSES; index++)
        if (!job_place_is_vacant(index))
            first = index + 1;
    return first + size <= MAX_PROCESSES ? first : -1;
}

int worlds_find_places(int size)
{
    while (remembered_processes > REMEMBERED_PROCESSES)
        forget_oldest();
    if (first_fit(size) < 0)
        while (remembered_processes)
            forget_oldest();
    return first_fit(size);
}

/* A script that mpiexec started may have left its program running. */
static bool has_really_ended(const struct process *process)
{
    pid_t pid = (pid_t)load_acquire32(&process->pid);
    return !pid || pid == process->started_pid || process->foreign_pid || process_has_ended(pid);
}

void worlds_note_end(struct world *world)
{
    /* A trace, the journals and the findings are read when the job ends. */
    bool is_needed = job_note()->trace || job_note()->choices;
    if (world->number == 0)
        return;
    for (int rank = 0; rank < world->size; rank++) {
        const struct process *process = process_at(world->first_process + rank);
        uint32_t stage = load_acquire32(&process->stage);
        /* One that died in MPI may hold a lock, or a place in the others' work. */
        if (!has_really_ended(process) || (stage != STAGE_FINALIZED && stage != STAGE_STARTING))
            return;
        is_needed |= load_acquire(&note_of_process(process)->findings) != 0;
    }
    cleanup_run(world, AT_WORLDS_END);
    if (is_needed)
        return;
    remembered[newest++ % MAX_PROCESSES] = world;
    remembered_processes += world->size;
}
