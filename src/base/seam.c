/* The seam's state. seam.h has the rules. */
#include "src/base/seam.h"

const struct events *listeners[8];
int listener_count;
struct policies policies;
const struct gate *gate;
uint64_t (*program_clock)(void);

void listen_to_events(const struct events *listener)
{
    ASSERT(listener_count < (int)LENGTH(listeners));
    listeners[listener_count++] = listener;
}
