/* The library's lock. It is recursive because a user's operator runs under it, and may ask MPI
 * about its datatype. */
#include "src/base/threads.h"

/* Some calls are safe from any thread while MPI is not running, so they take the lock then too. */
bool threads_multiple = true;
pthread_mutex_t library_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
int (*count_program_threads)(void);
