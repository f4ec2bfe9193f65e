/* Only a thread can set its own spare stack, and OpenMP starts its threads out of the program's
 * sight. So the shared library exports chalk_start_thread as pthread_create; see Makefile.mk. */
#include "instruments/report/spare_stacks.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#define SPARE_BYTES (64 * 1024)

_Thread_local uintptr_t stack_top;

void (*before_new_thread)(void);

static void (*own_handler)(int, siginfo_t *, void *);

static void use_spare(void *spare)
{
    stack_t stack;
    stack_top = (uintptr_t)__builtin_frame_address(0);
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        (void)sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = SPARE_BYTES}, NULL);
}

void spare_stacks_start(void (*handler)(int, siginfo_t *, void *))
{
    static char spare[SPARE_BYTES];
    own_handler = handler;
    use_spare(spare);
}

struct new_thread {
    void *(*run)(void *);
    void *argument;
    char spare[SPARE_BYTES];
};

static void end_thread(void *thread)
{
    /* This fails only for a thread that exits from a handler, and so still stands on it. */
    if (sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        free(thread);
}

static void *run_thread(void *argument)
{
    struct new_thread *thread = argument;
    void *result;
    use_spare(thread->spare);
    pthread_cleanup_push(end_thread, thread);
    result = thread->run(thread->argument);
    pthread_cleanup_pop(true);
    return result;
}

int chalk_start_thread_by(thread_starter *create, pthread_t *id, const pthread_attr_t *attributes,
                          void *(*run)(void *), void *argument)
{
    if (before_new_thread)
        before_new_thread();
    struct sigaction action;
    if (!own_handler || sigaction(SIGSEGV, NULL, &action) || action.sa_sigaction != own_handler)
        return create(id, attributes, run, argument);
    struct new_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return EAGAIN;
    thread->run = run;
    thread->argument = argument;
    int error = create(id, attributes, run_thread, thread);
    if (error)
        free(thread);
    return error;
}

EXPORT thread_starter chalk_start_thread;

int chalk_start_thread(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                       void *argument)
{
    return chalk_start_thread_by((thread_starter *)dlsym(RTLD_NEXT, "pthread_create"), id,
                                 attributes, run, argument);
}
