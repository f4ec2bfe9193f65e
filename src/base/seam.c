/* The seam's state. seam.h has the rules. */
#include "src/base/seam.h"

const struct events *listeners[MAX_LISTENERS];
int listener_count;
bool calls_need_care = true;
void (*poll_failed)(const struct waiter *poll);
struct policies policies;
const struct gate *gate;
const struct pace *pace;
uint64_t (*program_clock)(void);

void listen_to_events(const struct events *listener)
{
    if (listener_count == MAX_LISTENERS)
        die("more than %d instruments listen; raise MAX_LISTENERS", MAX_LISTENERS);
    listeners[listener_count++] = listener;
}
