/* What every file needs: branch hints, intrusive lists, memory that cannot fail, assertions and the
 * clock. */
#ifndef CHALK_BASE_SUPPORT_H
#define CHALK_BASE_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define EXPORT __attribute__((visibility("default")))

/* For a body that several callers share: in each, the tests of its constant arguments fold away. */
#define INLINE static inline __attribute__((always_inline))

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ROUND_UP(value, unit) (((value) + (unit)-1) / (unit) * (unit))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define CACHE_LINE 64

/* A circular, doubly linked list. Its head is a link too. */
struct link {
    struct link *next, *previous;
};

#define EMPTY_LIST(head)                                                                           \
    {                                                                                              \
        &(head), &(head)                                                                           \
    }

/* The body may remove `item`, and no other link. */
#define LIST_EACH(item, head)                                                                      \
    for (struct link * (item) = (head)->next, *following = (item)->next; (item) != (head);         \
         (item) = following, following = (item)->next)

static inline void list_init(struct link *head)
{
    head->next = head->previous = head;
}

static inline bool list_is_empty(const struct link *head)
{
    return head->next == head;
}

static inline void list_append(struct link *head, struct link *item)
{
    item->next = head;
    item->previous = head->previous;
    head->previous->next = item;
    head->previous = item;
}

static inline void list_remove(struct link *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
}

/* For the library's own bookkeeping: these end the process when memory runs out. Memory whose size
 * the user chose comes from malloc, and its shortage is MPI_ERR_NO_MEM. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));

/* For faults that no error handler could mend: prints one line and ends the process. */
_Noreturn void die(const char *format, ...) PRINTF(1, 2);

/* An invariant of Chalk's own, which no program should be able to break. It is looked at only under
 * CHALK_ASSERTIONS=1, which the tests set. */
#define ASSERT(condition)                                                                          \
    do {                                                                                           \
        if (UNLIKELY(assertions_are_on) && !(condition))                                           \
            assertion_failed(__FILE__, __LINE__, #condition);                                      \
    } while (0)

extern int64_t assertions_are_on;
COLD _Noreturn void assertion_failed(const char *file, int line, const char *condition);

/* The C library's clock_gettime, also where the program's has been replaced. */
typedef int clock_reader(clockid_t clock, struct timespec *time);
extern clock_reader *host_clock;
uint64_t host_clock_ns(clockid_t clock);

/* The host's time, which is the same on every rank. */
uint64_t now_ns(void);

#endif
