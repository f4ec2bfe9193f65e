/* As a Fortran program starts, libgfortran takes the signals of crashes, for a backtrace. Its
 * handler cannot run once the stack is full, and knows nothing of ranks or buffers. So those
 * signals go back to any handler that they had before, as Chalk's. */
#include "instruments/report/spare_stacks.h"

#include <dlfcn.h>
#include <signal.h>

/* The shared library exports this as _gfortran_set_options, which gfortran's main calls. */
EXPORT void chalk_set_fortran_options(int count, int options[]);

void chalk_set_fortran_options(int count, int options[])
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    struct sigaction before[LENGTH(crashes)] = {0};
    for (size_t i = 0; i < LENGTH(crashes); i++)
        (void)sigaction(crashes[i], NULL, &before[i]);
    void (*set_options)(int, int[]);
    *(void **)&set_options = dlsym(RTLD_NEXT, "_gfortran_set_options");
    if (set_options)
        set_options(count, options);
    for (size_t i = 0; i < LENGTH(crashes); i++)
        if (before[i].sa_handler != SIG_DFL)
            (void)sigaction(crashes[i], &before[i], NULL);
}

/* And this as pthread_create. A Fortran program may not name the core library, whose own then comes
 * after the C library's in the search for symbols. */
EXPORT thread_starter chalk_start_fortran_thread;

int chalk_start_fortran_thread(pthread_t *id, const pthread_attr_t *attributes,
                               void *(*run)(void *), void *argument)
{
    return chalk_start_thread_by((thread_starter *)dlsym(RTLD_NEXT, "pthread_create"), id,
                                 attributes, run, argument);
}
