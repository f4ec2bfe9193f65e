/* The list of progress hooks. progress.h has the rules. */
#include "src/shm/progress.h"

#include "src/shm/inbox.h"

size_t pending_work;
struct progress_hook *progress_hooks;

void progress_add(struct progress_hook *hook)
{
    if (hook->added)
        return;
    hook->added = true;
    struct progress_hook **end = &progress_hooks;
    while (*end)
        end = &(*end)->next;
    *end = hook;
}

void progress_all(void)
{
    for (int round = 0; round < INBOX_SLOTS && progress(); round++)
        continue;
}

bool progress_may_sleep(const struct progress_hook *except, uint64_t *alarm_ns)
{
    *alarm_ns = 0;
    for (const struct progress_hook *hook = progress_hooks; hook; hook = hook->next) {
        if (hook == except)
            continue;
        if (hook->may_sleep && !hook->may_sleep())
            return false;
        if (hook->alarm_ns)
            *alarm_ns = earlier_alarm(*alarm_ns, hook->alarm_ns());
    }
    return true;
}
