/* The library's lock. threads.h has the rules. */
#include "src/base/threads.h"

/* Some calls are safe from any thread while MPI is not running, so they take the lock then too. */
bool threads_multiple = true;
pthread_mutex_t library_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
int (*count_program_threads)(void);
