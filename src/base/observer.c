/* The list of observers. */
#include "src/base/observer.h"

const struct call_observer *call_observers[MAX_OBSERVERS];
int call_observer_count;
