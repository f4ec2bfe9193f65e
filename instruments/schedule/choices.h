/* A choice: one thing that MPI leaves open, in this process, with its options.
 *
 * A script decides a choice as soon as its option is on offer. Any other waits for a turn
 * (turns.h), by when all its options have come that can come without another choice.
 */
#ifndef CHALK_SCHEDULE_CHOICES_H
#define CHALK_SCHEDULE_CHOICES_H

#include "instruments/schedule/causality.h"
#include "src/shm/wait.h"

struct choice;

/* What --explore needs to know of an option that is on offer. */
struct candidate {
    struct option_source source;
    past_id past;
    uint64_t since;   /* when it came; the earliest is the first option */
    uint32_t renewed; /* the latest step that has made it another option, or 0 */
};

/* Only the first is required. None may wait. */
struct choice_type {
    /* Whether the option can be taken now. Fills in what it knows. */
    bool (*offers)(struct choice *, int option, struct candidate *);

    /* What --seed or --check takes. Else that is the first on offer, or MISS. */
    int (*draw)(struct choice *);

    /* For them too: waiting would bring no further option. */
    bool (*is_settled)(struct choice *);

    /* For --explore, as it decides: looks out for options that come later (late.h). */
    void (*watch)(struct choice *, uint32_t step);

    /* For a choice that no thread waits for: carries out its pick. */
    void (*take)(struct choice *);
};

struct choice {
    const struct choice_type *type;
    enum choice_kind kind;
    int first_option, end_option;
    bool may_miss;

    /* For --explore, from polling_loops.h. */
    uint32_t repeats, poll;
    bool is_vain; /* it would find what it found the last time */
    bool keeps_missing;

    /* From choice_open on. */
    int pick;
    call_site site;
    const struct decision *scripted; /* or null */
    struct link link;
    uint64_t number, since; /* among this process's choices; and the turn when it was opened */
    past_id past;
    uint32_t step;  /* that has decided it, or last deferred it; or 0 */
    bool *excluded; /* while it is deferred: the options that it had, from MISS on */
    int deferral;   /* DEFER, or one of its kin */
};

/* Whether choices wait for turns at all. --check only holds some receives. */
bool choices_take_turns(void);

/* Until then and after that, a choice is made at once. */
void choices_begin(void);
void choices_end(void);
bool choices_are_held(void);

/* With `is_queued`, and unless it is scripted, the choice is given a turn in time. */
void choice_open(struct choice *choice, bool is_queued);
void choice_close(struct choice *choice);

/* The condition of a thread that waits for its choice. */
bool choice_is_made(void *choice);

/* Opens, waits and closes. Gives the pick. */
int choose(struct choice *choice);

/* The first option on offer, or else MISS. */
int first_on_offer(struct choice *choice);

/* Whether any choice that no thread waits for may have an option. That spares looking at all. */
void choices_note_held(bool any);

/* Parts of the gate's progress hook. */
bool choices_advance(void);
bool choices_prepare_sleep(void);

#endif
