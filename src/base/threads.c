/* The library's lock. It is recursive because a user's operator runs under it, and may ask MPI
 * about its datatype. */
#include "src/base/threads.h"

bool threads_multiple;
pthread_mutex_t library_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
