/* The memory of a lane: its shared totals, its log, and its table of sites. */
#include "instruments/trace/lane.h"

#include "src/base/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* since Linux 5.14 */
#endif

/* Small at first, so that thousands of quiet ranks do not spend the budget. */
#define FIRST_CHUNK_BYTES 4096
#define LARGEST_CHUNK_BYTES ((size_t)64 * 1024)
#define FIRST_SITE_SLOTS 64

struct trace *trace;
_Thread_local struct lane *own_lane;

static struct lane *lanes;
static pthread_mutex_t lanes_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t on_thread_exit;

static struct lane *lane_new(void)
{
    shared_offset block = shared_allocate_or_die(sizeof(struct lane_log));
    struct lane *lane = allocate(1, sizeof *lane);
    lane->log = shared_at(block);
    lane->log->began = lane->log->ended = now_ticks();
    lane->log->earlier = note_of_process(self)->trace_log;
    note_of_process(self)->trace_log = block;
    lane->logging = true;
    lane->next_chunk = &lane->log->first_chunk;
    lane->chunk_bytes = FIRST_CHUNK_BYTES;
    lane->sites = allocate(FIRST_SITE_SLOTS, sizeof *lane->sites);
    lane->site_mask = FIRST_SITE_SLOTS - 1;
    return lane;
}

static void leave_lane(void *lane)
{
    pthread_mutex_lock(&lanes_lock);
    ((struct lane *)lane)->has_thread = false;
    own_lane = NULL;
    pthread_mutex_unlock(&lanes_lock);
}

/* A thread takes over the lane of one that has ended, so there are only as many as ran at once. */
struct lane *lane_claim(void)
{
    pthread_mutex_lock(&lanes_lock);
    if (!lanes && pthread_key_create(&on_thread_exit, leave_lane))
        die("no thread-specific key is left for tracing");
    struct lane **link = &lanes;
    while (*link && (*link)->has_thread)
        link = &(*link)->next;
    own_lane = *link = *link ? *link : lane_new();
    own_lane->has_thread = true;
    own_lane->sample = own_thread_times();
    own_lane->sampled_at = now_ticks();
    pthread_setspecific(on_thread_exit, own_lane);
    pthread_mutex_unlock(&lanes_lock);
    return own_lane;
}

static void lane_free(struct lane *lane)
{
    for (size_t i = 0; i <= lane->site_mask; i++)
        free(lane->sites[i]);
    free(lane->sites);
    free(lane->frames);
    free(lane);
}

/* For leak checkers. A thread that is still alive, or still in a call, keeps its lane. */
__attribute__((destructor)) static void free_lanes(void)
{
    if (pthread_mutex_trylock(&lanes_lock))
        return; /* a child of fork may have got it locked */
    if (own_lane && !own_lane->depth) {
        pthread_setspecific(on_thread_exit, NULL);
        own_lane->has_thread = false;
        own_lane = NULL;
    }
    for (struct lane **link = &lanes, *lane; (lane = *link);) {
        if (lane->has_thread) {
            link = &lane->next;
        } else {
            *link = lane->next;
            lane_free(lane);
        }
    }
    pthread_mutex_unlock(&lanes_lock);
}

bool lane_add_chunk(struct lane *lane)
{
    size_t bytes = lane->chunk_bytes;
    size_t budget = MIN((size_t)settings.trace_memory, MIN(job->memory / 8, heap_limit() / 4));
    budget /= trace->is_brief ? 8 : 1;
    shared_offset block =
        fetch_add(&trace->log_bytes, bytes) + bytes <= budget ? shared_allocate(bytes) : 0;
    struct chunk *chunk = block ? shared_map(block) : NULL;
    if (!chunk) {
        compare_swap(&trace->cut_at, 0, now_ticks());
        return lane->logging = false;
    }
    /* Cheaper than a fault for each page, which is what happens if the kernel refuses. */
    (void)madvise(chunk, bytes, MADV_POPULATE_WRITE);
    *lane->next_chunk = block;
    lane->next_chunk = &chunk->next;
    lane->room = chunk->records;
    lane->room_end = (uint8_t *)chunk + bytes;
    lane->chunk_bytes = MIN(2 * bytes, LARGEST_CHUNK_BYTES);
    return true;
}

static int position_of_either(call_site site, enum parameter_id id, enum parameter_id other)
{
    int position = parameter_position(site, id);
    return position >= 0 ? position : parameter_position(site, other);
}

static void study_parameters(struct site *site)
{
    const struct call_info *info = site_info(site->site);
    for (int i = 0; i < info->parameter_count; i++) {
        const struct parameter *parameter = &parameter_table[info->first_parameter + i];
        site->traced |= (unsigned)parameter_is_traced(parameter) << i;
        site->indirect |= (unsigned)parameter->is_written << i;
        site->gives |= parameter->kind == PARAMETER_BUFFER && !parameter->is_written;
        site->takes |= parameter->kind == PARAMETER_BUFFER && parameter->is_written;
    }
    site->flag_at = position_of_either(site->site, NAMED_FLAG, NAMED_OUTCOUNT);
    site->count_at = position_of_either(site->site, NAMED_TARGET_COUNT, NAMED_COUNT);
    site->type_at = position_of_either(site->site, NAMED_TARGET_DATATYPE, NAMED_DATATYPE);
    site->rank_at = position_of_either(site->site, NAMED_TARGET_RANK, NAMED_RANK);
    site->op_at = parameter_position(site->site, NAMED_OP);
    site->window_at = parameter_position(site->site, NAMED_WIN);

    if (info->flags & CALL_POLLS)
        site->epilogue = EPILOGUE_POLL;
    else if (info->base_id == CALL_ID_WIN_LOCK)
        site->epilogue = EPILOGUE_LOCK;
    else if (parameter_position(site->site, NAMED_TARGET_RANK) >= 0)
        site->epilogue = EPILOGUE_WINDOW_ACCESS;
    else if (parameter_position(site->site, NAMED_FH) >= 0 && site->count_at >= 0)
        site->epilogue = EPILOGUE_FILE_ACCESS;
    else if (info->flags & CALL_RENAMES)
        site->epilogue = EPILOGUE_RENAME;
    site->request_at =
        info->flags & CALL_COLLECTIVE ? parameter_position(site->site, NAMED_REQUEST) : -1;
}

static void grow_sites(struct lane *lane)
{
    struct site **old = lane->sites;
    size_t slots = lane->site_mask + 1;
    lane->sites = allocate(2 * slots, sizeof *lane->sites);
    lane->site_mask = 2 * slots - 1;
    for (size_t i = 0; i < slots; i++)
        if (old[i])
            *site_slot(lane, old[i]->site) = old[i];
    free(old);
}

struct site *lane_add_site(struct lane *lane, call_site place)
{
    if (2 * lane->site_count > lane->site_mask)
        grow_sites(lane);
    struct site *site = *site_slot(lane, place) = allocate(1, sizeof *site);
    site->site = place;
    study_parameters(site);

    shared_offset block = shared_allocate_or_die(sizeof *site->tally);
    site->tally = shared_at(block);
    *site->tally = (struct tally){lane->log->latest_tally, place, .number = lane->site_count++};
    lane->log->latest_tally = block;
    return site;
}
