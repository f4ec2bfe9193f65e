/* The moments and the horizon. window_watch.h says what they are. */
#include "instruments/check/window_watch.h"

struct link watches = EMPTY_LIST(watches);
static uint64_t latest_news;

uint64_t next_moment(void)
{
    return fetch_add(&job_note()->moments, 1) + 1;
}

void learn_of(uint64_t moment)
{
    latest_news = MAX(latest_news, moment);
}

/* News also comes by plain loads: of what others put here, or store into shared memory. */
uint64_t horizon(void)
{
    LIST_EACH (link, &watches) {
        const struct window_watch *watch = CONTAINER_OF(link, struct window_watch, link);
        learn_of(load_acquire(&((struct log *)shared_at(watch->log))->written));
        if (watch->window->flavor == MPI_WIN_FLAVOR_SHARED && watch->window->size > 1)
            learn_of(next_moment());
    }
    return latest_news;
}
