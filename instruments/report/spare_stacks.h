/* A thread that has run out of stack needs another one, for the handler that reports it. */
#ifndef CHALK_REPORT_SPARE_STACKS_H
#define CHALK_REPORT_SPARE_STACKS_H

#include "src/base/support.h"

#include <pthread.h>
#include <signal.h>

/* Gives one to this thread, and to each that starts while `handler` is that of SIGSEGV. */
void spare_stacks_start(void (*handler)(int, siginfo_t *, void *));

typedef int thread_starter(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* What stands in for pthread_create. `create` is the real one. */
EXPORT int chalk_start_thread_by(thread_starter *create, pthread_t *id,
                                 const pthread_attr_t *attributes, void *(*run)(void *),
                                 void *argument);

/* Near the top of this thread's own stack; or 0 if that is not known. */
extern _Thread_local uintptr_t stack_top __attribute__((tls_model("initial-exec")));

/* For --check. It runs in the thread that starts another, without the library's lock. */
extern void (*before_new_thread)(void);

#endif
