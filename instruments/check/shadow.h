/* Shadow memory: tells quickly whether a load or a store may concern MPI.
 *
 * It counts the loans that forbid each kind of access: by the page where a loan covers one whole,
 * and by the word elsewhere. Addresses far apart share a count, so a hit is only a hint. Counts
 * change under loans_lock, and are read without it.
 */
#ifndef CHALK_CHECK_SHADOW_H
#define CHALK_CHECK_SHADOW_H

#include "instruments/check/hooks.h"
#include "src/type/type.h"

#define SHADOW_PAGE 4096
#define SHADOW_WORD 4
#define SHADOW_PAGES ((size_t)1 << 23)
#define SHADOW_WORDS ((size_t)1 << 25)

/* The last index is 0 for loads and 1 for stores. */
struct shadow {
    struct page_marks {
        uint32_t loans[2];
        uint32_t windows;
        bool has_words[2]; /* some word of it has been counted, ever */
    } pages[SHADOW_PAGES];
    uint8_t words[SHADOW_WORDS][2]; /* one that reaches 255 stays there */
};

/* Some of the program was compiled with mpicc --check. Without that, there is no shadow. */
extern bool program_has_hooks;
extern struct shadow *shadow;

/* It is `when_marked` while anything is marked, and otherwise null. */
extern touch_observer *volatile shadow_observer;
void shadow_start(touch_observer *when_marked);

/* `step` is 1 where a loan or a window begins, and -1 where it ends. */
void shadow_mark_loan(const struct buffer *buffer, bool mpi_writes, int step);
void shadow_mark_window(uintptr_t start, size_t bytes, int step);

/* Zeroed address space, which takes memory only where it is written. */
void *shadow_reserve(size_t bytes);

static inline struct page_marks *marks_of_page(uintptr_t address)
{
    return &shadow->pages[address / SHADOW_PAGE % SHADOW_PAGES];
}

static inline uint8_t *marks_of_word(uintptr_t address)
{
    return shadow->words[address / SHADOW_WORD % SHADOW_WORDS];
}

#endif
