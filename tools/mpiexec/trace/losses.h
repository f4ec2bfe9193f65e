/* Where time was lost: the root causes of a run's waiting, for the page, the terminal and --report.
 */
#ifndef CHALK_MPIEXEC_LOSSES_H
#define CHALK_MPIEXEC_LOSSES_H

#include "tools/mpiexec/trace/delays.h"

enum loss_kind {
    LOST_TO_LATE_SENDER,
    LOST_TO_LATE_RECEIVER,
    LOST_TO_IMBALANCE,
    LOST_TO_LOCK,
    LOST_TO_LATE_PARTNER,
    LOST_TO_NO_PROGRESS,
    LOST_TO_IMBALANCE_AT_END,
    LOST_TO_CHAIN,
    LOST_TO_SEND_LOOP,
    LOST_TO_RECEIVE_LOOP,
    LOST_TO_COMMUNICATION,
    LOST_TO_OVERHEAD, /* of a call that needs no other rank */
    LOST_TO_POLLING,
    LOST_TO_CORES,
    LOSS_KINDS
};

struct lost_time {
    enum loss_kind kind;
    double ns;
    const struct activity *activity;
    const struct delay_cost *cost;
    const struct wait_state *longest_wait; /* that it caused directly; or null */
    ARRAY_OF(int) culprits;                /* processes; the one that cost most is first */
    char text[1024], advice[512];
};

struct lost_times {
    ARRAY_OF(struct lost_time) all; /* the largest first */
    double whole_ns;                /* all lanes' time in the log */
    double starved_ns;              /* of their computing, without a core */
};

extern struct lost_times losses;

/* losses.c, after read_logs. */
void find_losses(void);

/* loss_words.c */
struct loss_name {
    const char *key, *title;
};

extern const struct loss_name names_of_losses[LOSS_KINDS];

void describe_loss(struct lost_time *loss);

/* loss_advice.c */
void advise_on_loss(struct lost_time *loss);

/* loss_output.c. The last two write keys of an object, with a comma before each. */
bool losses_are_worth_printing(void);
void losses_print(FILE *file);
void losses_write_report(FILE *file);
void losses_write_page(FILE *file);

#endif
