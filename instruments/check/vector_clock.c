/* This process's vector clock. */
#include "instruments/check/vector_clock.h"

#include "instruments/notes.h"

/* Room for spawned processes. */
#define SPARE_TIMES 12

static int width;
static uint64_t now, known[MOST_CLOCKED], news[MOST_CLOCKED];
static bool has_news;

/* For each process, its time as its latest call began. */
static atomic64 *published;

size_t vector_clock_bytes(void)
{
    return sizeof(struct vector_clock) + (size_t)width * sizeof(uint64_t);
}

void vector_clocks_start(void)
{
    shared_allocate_once(&job_note()->times, MOST_CLOCKED * sizeof(atomic64));
}

bool vector_clocks_are_running(void)
{
    if (!published && load_acquire(&job_note()->times)) {
        published = shared_at(load_acquire(&job_note()->times));
        width = MIN(world_of(process_at(0))->size + SPARE_TIMES, MOST_CLOCKED);
        /* An earlier process may have had this one's place. */
        now = 2 + (self->index < width ? load_acquire(&published[self->index]) : 0);
        vector_clock_publish();
    }
    return published;
}

uint64_t own_time(void)
{
    return now;
}

uint64_t time_known_of(int process)
{
    return process == self->index ? now : process < width ? known[process] : UINT64_MAX;
}

void vector_clock_release(struct vector_clock *clock)
{
    spin_lock(&clock->lock);
    for (int process = 0; process < width; process++)
        clock->times[process] = MAX(clock->times[process], time_known_of(process));
    spin_unlock(&clock->lock);
}

static void merge(uint64_t *times, struct vector_clock *clock)
{
    spin_lock(&clock->lock);
    for (int process = 0; process < width; process++)
        times[process] = MAX(times[process], clock->times[process]);
    spin_unlock(&clock->lock);
}

void vector_clock_acquire(struct vector_clock *clock)
{
    merge(news, clock);
    has_news = true;
}

void vector_clock_acquire_at_once(struct vector_clock *clock)
{
    merge(known, clock);
}

void vector_clock_acquire_everything(void)
{
    for (int process = 0; process < width; process++)
        news[process] = MAX(news[process], load_acquire(&published[process]));
    has_news = true;
}

void vector_clock_acquire_the_present(void)
{
    for (int process = 0; process < width; process++)
        known[process] = MAX(known[process], load_acquire(&published[process]) + 1);
}

void vector_clock_publish(void)
{
    if (self->index < width)
        store_release(&published[self->index], now);
}

void vector_clock_tick(void)
{
    for (int process = 0; has_news && process < width; process++)
        known[process] = MAX(known[process], news[process]);
    has_news = false;
    now++;
}
