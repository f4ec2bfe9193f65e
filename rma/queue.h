/* Each process that exposes private memory has one queue of active messages, for all its windows.
 *
 * Whoever holds the queue's lock serves it, in order. That is the owner while it waits in MPI;
 * else the origin that needs an active message done, through process_vm_readv and
 * process_vm_writev; else, where the kernel refuses those, a service thread that sleeps in the
 * owner. One of the three is always able to, so a wait for an active message is short, never
 * sleeps, and never shows in a deadlock.
 *
 * tests/models/queue.pml checks that each message runs once and in order, and that every wait ends.
 */
#ifndef CHALK_RMA_QUEUE_H
#define CHALK_RMA_QUEUE_H

#include "rma/active_message.h"
#include "src/shm/job.h"

#define QUEUE_SLOTS 256

struct queue {
    OWN_LINES atomic64 lock;
    atomic64 served; /* the next ticket to serve */
    /* Twice the next ticket to give out, plus 1 while an origin fills that slot. */
    OWN_LINES atomic64 issued;
    OWN_LINES atomic32 owner_polls; /* a hint: it has polled since an origin gave up on it */
    atomic32 thread_state;          /* the service thread's futex */
    int owner;
    shared_offset payloads[QUEUE_SLOTS]; /* each is allocated when its slot first needs it */
    OWN_LINES struct active_message slots[QUEUE_SLOTS];
};

/* The owner's side. The first call makes the queue and its thread; 0 and a reason if it cannot. */
shared_offset queue_open(const char **shortage);

/* Serves all that is in this process's queue, if it has one. */
void queue_drain(void);

/* The origin's side. Takes the next slot, and keeps other origins out until queue_submit. If the
 * queue is full, waits for room, or returns null. A caller that has answers to collect must not
 * wait, since they may be what fills the queue. */
struct active_message *queue_reserve(struct queue *queue, bool may_wait, uint64_t *ticket);
void queue_submit(struct queue *queue, uint64_t ticket);

/* The payload of a reserved slot, or null if shared memory is short. The first slot has one. */
struct payload *queue_payload(struct queue *queue, uint64_t ticket);

/* An active message that answers keeps its slot from queue_await until queue_release. */
struct active_message *queue_await(struct queue *queue, uint64_t ticket);
void queue_release(struct queue *queue, uint64_t ticket);

/* Return when this process's active messages for that one, or for all, have been served. */
void queue_flush(int process);
void queue_flush_all(void);

/* Returns when everybody's active messages so far have been served. */
void queue_flush_all_origins(struct queue *queue);

/* Whether the owner is likely to serve a message at once. Wakes it if it is asleep in MPI. */
bool queue_owner_polls(struct queue *queue);

#endif
