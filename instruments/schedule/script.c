/* Follows a script, and notices where the program departs from it. */
#include "instruments/schedule/script.h"

#include "instruments/report/modules.h"
#include "src/shm/wait.h"

#include <stdlib.h>

static int64_t failed_polls; /* of the decision that was begun last */

static struct script *own_script(void)
{
    return &plan->scripts[self->index];
}

static struct decision *decision_at(int64_t index)
{
    return (struct decision *)shared_at(own_script()->decisions) + index;
}

static _Noreturn void depart(void)
{
    own_script()->stray_call = current_site();
    publish_modules();
    store_release32(&own_script()->has_departed, true);
    job_alert_launcher();
    for (;;)
        wait_until(WAIT_OTHER, never, NULL);
}

static bool is_failure(const struct decision *decision)
{
    return decision->kind == CHOICE_POLL && decision->value;
}

const struct decision *script_next(enum choice_kind kind)
{
    struct script *script = own_script();
    if (kind == CHOICE_PAUSE)
        return NULL;
    struct decision *last = script->begun ? decision_at(script->begun - 1) : NULL;
    if (last && is_failure(last) && failed_polls < last->value) {
        if (kind != CHOICE_POLL) {
            script->begun--;
            depart();
        }
        failed_polls++;
        return last;
    }
    if (script->begun == script->count) {
        if (plan->script_is_whole)
            depart();
        script->stray_call = script->stray_call ? script->stray_call : current_site();
        return NULL;
    }
    /* The polls that fail in a row may be of several calls, but the first is the one recorded. */
    struct decision *next = decision_at(script->begun);
    if (next->kind != kind || site_base_id(next->site) != site_base_id(current_site()))
        depart();
    next->site = current_site();
    script->begun++;
    failed_polls = 1;
    return next->value == UNDECIDED ? NULL : next;
}

void script_meet(const struct decision *decision)
{
    ((struct decision *)decision)->is_met =
        !is_failure(decision) || failed_polls == decision->value;
}

int scripted_pick(const struct decision *decision)
{
    if (decision->kind == CHOICE_ACCESS)
        return 0;
    if (decision->kind == CHOICE_POLL || decision->kind == CHOICE_CANCEL)
        return decision->value ? MISS : 0;
    return (int)decision->value;
}

static int compare_numbers(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

bool script_cancels(uint64_t receive)
{
    static uint64_t *cancelled;
    static size_t count;
    if (!cancelled) {
        cancelled = allocate((size_t)own_script()->count + 1, sizeof *cancelled);
        for (int64_t i = 0; i < own_script()->count; i++)
            if (decision_at(i)->kind == CHOICE_CANCEL && decision_at(i)->value)
                cancelled[count++] = (uint64_t)decision_at(i)->value;
        qsort(cancelled, count, sizeof *cancelled, compare_numbers);
    }
    return bsearch(&receive, cancelled, count, sizeof *cancelled, compare_numbers);
}
