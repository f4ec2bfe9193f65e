/* The mapping of a file, and the handler that guards stores into it. mapping.h has the rules. */
#include "io/mapping.h"

#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* A network file system sends a stored page whole, over what another machine has written there. */
bool mapping_suits(int descriptor, bool is_unique)
{
    enum {
        EXT4 = 0xef53,
        XFS = 0x58465342,
        BTRFS = 0x9123683e,
        F2FS = 0xf2f52010,
        TMPFS = 0x01021994,
        OVERLAY = 0x794c7630
    };
    struct statfs system;
    if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDWR || fstatfs(descriptor, &system) != 0)
        return false;
    uint32_t type = (uint32_t)system.f_type;
    return is_unique || type == EXT4 || type == XFS || type == BTRFS || type == F2FS ||
           type == TMPFS || type == OVERLAY;
}

/* ---- The guard. The handler is installed only while some thread is storing. ---- */

struct guard {
    const char *start;
    sigjmp_buf escape;
};

static _Thread_local struct guard *volatile own_guard __attribute__((tls_model("initial-exec")));
static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static int guard_count;
static struct sigaction programs_action;

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    struct guard *guard = own_guard;
    bool is_fault = info->si_code > 0;
    if (guard && is_fault && (uintptr_t)info->si_addr - (uintptr_t)guard->start < MAPPING_BYTES)
        siglongjmp(guard->escape, 1);

    if (programs_action.sa_handler == SIG_IGN && !is_fault)
        return;
    if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        raise(number);
    } else if (programs_action.sa_flags & SA_SIGINFO) {
        programs_action.sa_sigaction(number, info, context);
    } else {
        programs_action.sa_handler(number);
    }
}

static bool install_handler(void)
{
    const struct sigaction ours = {.sa_sigaction = on_bus_error,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    pthread_mutex_lock(&handler_lock);
    bool installed = guard_count > 0 || sigaction(SIGBUS, &ours, &programs_action) == 0;
    guard_count += installed;
    pthread_mutex_unlock(&handler_lock);
    return installed;
}

/* Another thread of the program may have installed a handler meanwhile, and that one stays. */
static void remove_handler(void)
{
    struct sigaction found;
    pthread_mutex_lock(&handler_lock);
    if (--guard_count == 0 && sigaction(SIGBUS, &programs_action, &found) == 0 &&
        found.sa_sigaction != on_bus_error)
        sigaction(SIGBUS, &found, NULL);
    pthread_mutex_unlock(&handler_lock);
}

static bool store_or_escape(const struct mapping *mapping, const struct patch *patch)
{
    struct guard guard = {.start = mapping->start};
    if (sigsetjmp(guard.escape, false)) {
        own_guard = NULL;
        return false;
    }
    own_guard = &guard;
    patch->store(mapping->start + (patch->offset - mapping->offset), patch->argument);
    own_guard = NULL;
    return true;
}

/* A fault whose signal is blocked would end the process. */
static bool store_guarded(const struct mapping *mapping, const struct patch *patch)
{
    sigset_t bus_error, before;
    sigemptyset(&bus_error);
    sigaddset(&bus_error, SIGBUS);
    if (!install_handler())
        return false;
    bool unblocked = pthread_sigmask(SIG_UNBLOCK, &bus_error, &before) == 0;
    bool stored = unblocked && store_or_escape(mapping, patch);
    if (unblocked && sigismember(&before, SIGBUS))
        pthread_sigmask(SIG_BLOCK, &bus_error, NULL);
    remove_handler();
    return stored;
}

/* ---- The mapping ---- */

void mapping_drop(struct mapping *mapping)
{
    if (mapping->start && munmap(mapping->start, MAPPING_BYTES) != 0)
        die("could not unmap a file: %m");
    *mapping = (struct mapping){0};
}

static bool show_part(struct mapping *mapping, int descriptor, MPI_Offset offset)
{
    if (mapping->start && mapping->offset == offset)
        return true;
    mapping_drop(mapping);
    char *start = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    if (start == MAP_FAILED)
        return false;
    *mapping = (struct mapping){.start = start, .offset = offset};
    return true;
}

/* Reading ahead, the kernel joins pages into large folios, and one store gives a whole folio its
 * place on the disk. That is fast, but fills holes. What it reads on request stays single pages. */
static bool advise(struct mapping *mapping, int descriptor, const struct patch *patch)
{
    if (mapping->patchy != patch->patchy &&
        madvise(mapping->start, MAPPING_BYTES, patch->patchy ? MADV_RANDOM : MADV_NORMAL) != 0)
        return false;
    mapping->patchy = patch->patchy;

    /* Only speed depends on these two. */
    size_t at = patch->offset - mapping->offset, lead = at % (size_t)getpagesize();
    if (patch->patchy)
        (void)posix_fadvise(descriptor, patch->offset, (off_t)patch->bytes, POSIX_FADV_WILLNEED);
    else
        (void)madvise(mapping->start + at - lead, lead + patch->bytes, MADV_POPULATE_WRITE);
    return true;
}

/* If this fails, the stores find out whether there is room for their own pages. */
void mapping_reserve(int descriptor, MPI_Offset first, MPI_Offset end)
{
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && facts.st_blocks * 512 < end)
        (void)fallocate(descriptor, FALLOC_FL_KEEP_SIZE, first, end - first);
}

bool mapping_store(struct mapping *mapping, int descriptor, const struct patch *patch)
{
    return show_part(mapping, descriptor, patch->offset - patch->offset % MAPPING_BYTES) &&
           advise(mapping, descriptor, patch) && store_guarded(mapping, patch);
}
