/* The history is a sparse table by address, four times as large as the memory that is touched. */
#include "instruments/check/history.h"

#include "instruments/check/loans.h"
#include "instruments/check/shadow.h"

#include <sys/mman.h>

/* An entry: the time, above the index of a site, a bit for a poll, and a bit for each byte. */
#define BYTE_BITS 0xfU
#define POLL_BIT 0x10U
#define SITE_SHIFT 5
#define SITE_BITS 17
#define TIME_SHIFT (SITE_SHIFT + SITE_BITS)

#define CHUNK_BYTES ((size_t)1 << 24)
#define CHUNKS (((size_t)1 << SITE_ADDRESS_BITS) / CHUNK_BYTES)

/* The first index is 0 for loads and 1 for stores. */
struct history_chunk {
    atomic64 page_times[2][CHUNK_BYTES / SHADOW_PAGE]; /* so that a search can skip whole pages */
    atomic64 entries[2][CHUNK_BYTES / SHADOW_WORD];
    struct history_chunk *next;
};

static struct tables {
    atomic64 chunks[CHUNKS];
    atomic64 sites[1 << SITE_BITS];
} * tables;

static struct history_chunk *all_chunks;
static int64_t regions;
static atomic64 stamp; /* the time and the poll bit of an entry made now */
static atomic64 has_grown, has_polls;

static struct history_chunk *chunk_at(uintptr_t address)
{
    return (struct history_chunk *)load_relaxed(&tables->chunks[address / CHUNK_BYTES % CHUNKS]);
}

static void add_chunks(uintptr_t start, uintptr_t end)
{
    if (!tables)
        tables = shadow_reserve(sizeof *tables);
    for (uintptr_t address = start - start % CHUNK_BYTES; address < end; address += CHUNK_BYTES) {
        if (chunk_at(address))
            continue;
        struct history_chunk *chunk = shadow_reserve(sizeof *chunk);
        chunk->next = all_chunks;
        all_chunks = chunk;
        store_release(&tables->chunks[address / CHUNK_BYTES % CHUNKS], (uintptr_t)chunk);
    }
}

void history_follow(uintptr_t start, size_t bytes, int step)
{
    if (!bytes)
        return;
    loans_lock();
    add_chunks(start, start + bytes);
    shadow_mark_window(start, bytes, step);
    loans_unlock();
    /* Other threads may be writing, so the memory goes back but the addresses stay. */
    if ((regions += step) == 0)
        for (struct history_chunk *chunk = all_chunks; chunk; chunk = chunk->next)
            madvise(chunk, offsetof(struct history_chunk, next), MADV_DONTNEED);
}

void history_set_time(uint64_t time, bool after_poll)
{
    store_relaxed(&stamp, time << TIME_SHIFT | (after_poll ? POLL_BIT : 0));
}

/* 0 if the table is too full. */
static COLD uint64_t search_for_site(call_site site, size_t index)
{
    for (int tries = 0; tries < 64; tries++, index = index % (LENGTH(tables->sites) - 1) + 1) {
        atomic64 *place = &tables->sites[index];
        if (UNLIKELY(!load_relaxed(place)))
            compare_swap(place, 0, site);
        if (LIKELY(load_relaxed(place) == site))
            return index;
    }
    return 0;
}

/* Threads would fight over the cache line if each wrote what is there already. */
static void set_once(atomic64 *word, uint64_t value)
{
    if (load_relaxed(word) != value)
        store_relaxed(word, value);
}

static unsigned bytes_of_word(uintptr_t word, uintptr_t start, uintptr_t end)
{
    unsigned from = start > word ? (unsigned)(start - word) : 0;
    unsigned to = (unsigned)MIN(end - word, SHADOW_WORD);
    return (1U << to) - (1U << from);
}

INLINE void add_to_word(atomic64 *place, uint64_t entry, unsigned bytes)
{
    uint64_t old = load_relaxed(place);
    if ((old ^ entry) >> SITE_SHIFT == 0 && old & bytes)
        entry |= POLL_BIT;
    if ((old ^ entry) >> TIME_SHIFT == 0)
        entry |= old & (BYTE_BITS | POLL_BIT);
    store_relaxed(place, entry | bytes);
}

void history_add(uintptr_t start, uintptr_t end, int how, call_site site)
{
    struct history_chunk *chunk = chunk_at(start);
    if (UNLIKELY(!chunk))
        return;
    size_t index = hash_site(site, SITE_BITS) | 1;
    if (UNLIKELY(load_relaxed(&tables->sites[index]) != site))
        index = search_for_site(site, index);
    uint64_t entry = load_relaxed(&stamp) | index << SITE_SHIFT | (how & TOUCH_POLL ? POLL_BIT : 0);
    int side = how & TOUCH_STORE;
    set_once(&chunk->page_times[side][start % CHUNK_BYTES / SHADOW_PAGE], entry >> TIME_SHIFT);
    set_once(&has_grown, true);

    atomic64 *place = &chunk->entries[side][start % CHUNK_BYTES / SHADOW_WORD];
    if (LIKELY((start | end) % SHADOW_WORD == 0))
        for (; start < end; start += SHADOW_WORD)
            add_to_word(place++, entry, BYTE_BITS);
    else
        for (uintptr_t word = start - start % SHADOW_WORD; word < end; word += SHADOW_WORD)
            add_to_word(place++, entry, bytes_of_word(word, start, end));
}

void history_add_footprint(const struct footprint *footprint, int how)
{
    for (int i = 0; regions && i < footprint->count; i++) {
        const struct buffer *buffer = &footprint->buffers[i];
        struct walk walk;
        walk_start(&walk, buffer, 0, buffer_bytes(buffer));
        for (struct run run; walk_next(&walk, &run);) {
            uintptr_t start = (uintptr_t)buffer->base + (uintptr_t)run.offset;
            for (uintptr_t from = start, to; from < start + run.length; from = to) {
                to = MIN(start + run.length, (from | (SHADOW_PAGE - 1)) + 1);
                if (marks_of_page(from)->windows)
                    history_add(from, to, how, current_site());
            }
        }
    }
}

void history_note_poll(void)
{
    set_once(&has_polls, true);
}

bool history_has_grown(void)
{
    return load_relaxed(&has_grown) && exchange(&has_grown, false);
}

bool history_has_polls(void)
{
    return load_relaxed(&has_polls) && exchange(&has_polls, false);
}

static bool find_in_page(const struct history_chunk *chunk, uintptr_t start, uintptr_t end,
                         bool stores, uint64_t time, struct past_touch *found)
{
    uint64_t first = 0;
    for (uintptr_t word = start - start % SHADOW_WORD; word < end; word += SHADOW_WORD) {
        uint64_t entry = load_relaxed(&chunk->entries[stores][word % CHUNK_BYTES / SHADOW_WORD]);
        unsigned bytes = entry >> TIME_SHIFT > time ? entry & bytes_of_word(word, start, end) : 0;
        if (first && (!bytes || (entry ^ first) >> SITE_SHIFT))
            break;
        if (bytes && !first) {
            first = entry;
            found->start = word + (unsigned)__builtin_ctz(bytes);
            found->site =
                load_relaxed(&tables->sites[entry >> SITE_SHIFT & ((1 << SITE_BITS) - 1)]);
            found->time = entry >> TIME_SHIFT;
            found->is_poll = !stores && entry & POLL_BIT;
        }
        if (bytes)
            found->end = word + 32 - (unsigned)__builtin_clz(bytes);
    }
    return first;
}

bool history_find(uintptr_t start, uintptr_t end, bool stores, uint64_t time,
                  struct past_touch *found)
{
    for (uintptr_t stop; tables && start < end; start = stop) {
        stop = MIN(end, (start | (SHADOW_PAGE - 1)) + 1);
        const struct history_chunk *chunk = chunk_at(start);
        if (chunk &&
            load_relaxed(&chunk->page_times[stores][start % CHUNK_BYTES / SHADOW_PAGE]) > time &&
            find_in_page(chunk, start, stop, stores, time, found))
            return true;
    }
    return false;
}
