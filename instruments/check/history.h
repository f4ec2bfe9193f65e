/* The history of window memory: for each word, the program's latest load and its latest store, with
 * their lines and their times on this process's clock. Any thread adds to it, without a lock. */
#ifndef CHALK_CHECK_HISTORY_H
#define CHALK_CHECK_HISTORY_H

#include "instruments/check/footprint.h"
#include "src/base/call.h"

/* A region of window memory comes (1) or goes (-1). */
void history_follow(uintptr_t start, size_t bytes, int step);

/* The time of the touches that follow. With `after_poll`, their loads count as polls. */
void history_set_time(uint64_t time, bool after_poll);

/* Within one page of the shadow. `how` is a set of `enum touch`. */
void history_add(uintptr_t start, uintptr_t end, int how, call_site site);

/* The current call reads or writes these buffers on the program's behalf. */
void history_add_footprint(const struct footprint *footprint, int how);

/* The program has used a volatile or an atomic variable, anywhere. */
void history_note_poll(void);

/* Since the last time that these were asked. */
bool history_has_grown(void);
bool history_has_polls(void);

struct past_touch {
    uintptr_t start, end; /* what it has in common with the bytes that were asked about */
    call_site site;
    uint64_t time;
    bool is_poll; /* a load that is volatile, atomic, repeated, or next to a call that polls */
};

/* Finds the first of these bytes that were loaded, or stored into, later than `time`. */
bool history_find(uintptr_t start, uintptr_t end, bool stores, uint64_t time,
                  struct past_touch *found);

#endif
