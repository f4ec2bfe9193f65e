#!/bin/bash
# --check must not disturb a program that is built or run in an unusual way, given as the argument.
source "$TOP_SRCDIR/tests/check.sh"

cat >program.c <<'END'
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef OWN_ALLOCATOR
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);
void *malloc(size_t bytes) { return __libc_malloc(bytes); }
void *calloc(size_t count, size_t size) { return __libc_calloc(count, size); }
void *realloc(void *memory, size_t bytes) { return __libc_realloc(memory, bytes); }
void free(void *memory) { __libc_free(memory); }
#endif

static void *churn(void *unused)
{
    for (int i = 0; i < 20000; i++)
        free(realloc(malloc(i % 5000), 100));
    return unused;
}

int main(int argc, char **argv)
{
    int provided, status, *values = calloc(4, sizeof *values), *unset;
    pthread_t thread;
    MPI_Request request;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Ibcast(values, 4, argc > 1 ? MPI_FLOAT : MPI_INT, 0, MPI_COMM_WORLD, &request);
#ifdef FORKS
    pthread_create(&thread, NULL, churn, NULL);
    for (int i = 0; i < 20; i++) {
        if (fork() == 0) {
            free(values);
            _exit(malloc(1) == NULL);
        }
        if (wait(&status) < 0 || status)
            return 1;
    }
    pthread_join(thread, NULL);
#endif
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(values);
    MPI_Finalize();
}
END

runner=()
flags=()
case $1 in
forks) flags=(-DFORKS) ;;
own_allocator) flags=(-DOWN_ALLOCATOR) ;;
valgrind) need valgrind && runner=(valgrind -q --error-exitcode=1) ;;
*) flags=("$1") ;;
esac
mpicc -w -pthread "${flags[@]}" program.c -o program || skip "cannot compile with ${flags[*]}"
mpiexec -n 1 "${runner[@]}" ./program || skip "it does not run even without --check"
check_equal "$(mpiexec --check -n 2 "${runner[@]}" ./program 2>&1 && echo fine)" fine
[ "$1" = -static ] ||
    check_contains "$(mpiexec --check -n 2 "${runner[@]}" ./program wrong 2>&1)" "'values' holds int"
