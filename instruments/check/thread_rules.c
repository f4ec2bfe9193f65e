/* --check of which thread makes a call, and of what the others do meanwhile. */
#include "instruments/check/check.h"
#include "instruments/report/finding.h"
#include "instruments/report/ignorable.h"
#include "instruments/report/spare_stacks.h"
#include "src/base/threads.h"
#include "src/shm/procfs.h"

#include <dlfcn.h>
#include <unistd.h>

static int level;
static pthread_t main_thread;
static call_site opened_by, level_set_by;
static atomic64 occupant; /* the site of the call that is running, under MPI_THREAD_SERIALIZED */

static void mention_level(struct finding *finding)
{
    static const char *const names[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED",
                                        "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"};
    int steps = (level > MPI_THREAD_SINGLE) + (level > MPI_THREAD_FUNNELED) +
                (level > MPI_THREAD_SERIALIZED);
    finding_mention(finding, THIS_PROCESS, level_set_by, "%s %s %s", site_info(level_set_by)->name,
                    site_call_id(level_set_by) == CALL_ID_INIT_THREAD ? "asked for" : "gave",
                    names[steps]);
}

static void advise_level(struct finding *finding, const char *levels)
{
    APPEND(finding->advice, "%s for %s.",
           site_call_id(opened_by) == CALL_ID_SESSION_INIT
               ? "ask MPI_Session_init, by its info key thread_level,"
           : opened_by & SITE_IS_PYTHON ? "ask mpi4py.rc.thread_level"
                                        : "ask MPI_Init_thread",
           levels);
}

/* ---- Which thread may call ---- */

static void refuse_thread(const char *problem, const char *advice, const char *levels,
                          call_site other)
{
    struct finding *finding = finding_new("wrong thread", "%s calls %s %s", own_name().text,
                                          site_info(current_site())->name, problem);
    finding_mention_this_call(finding, "");
    if (other)
        finding_mention(finding, THIS_PROCESS, other, "another thread is in %s",
                        site_info(other)->name);
    APPEND(finding->advice, "%s", advice);
    if (levels) {
        mention_level(finding);
        advise_level(finding, levels);
    } else {
        finding_mention(finding, THIS_PROCESS, opened_by, "another thread called %s",
                        site_info(opened_by)->name);
    }
    finding_raise(finding);
}

static void check_caller(const struct call *call)
{
    bool is_main = pthread_equal(main_thread, pthread_self());
    if (!is_main && site_call_id(call->site) == CALL_ID_FINALIZE &&
        site_call_id(opened_by) != CALL_ID_SESSION_INIT)
        refuse_thread("from a thread that did not start MPI",
                      "At every level, the thread that started MPI must be the one to end it.",
                      NULL, 0);
    else if (!is_main && level < MPI_THREAD_SERIALIZED)
        refuse_thread(
            "from a thread that did not start MPI",
            "If this call is meant once for each rank, make it from the main thread alone. "
            "If other threads are meant to make calls of their own, ",
            "MPI_THREAD_SERIALIZED (one thread at a time) or MPI_THREAD_MULTIPLE", 0);
    call_site other = level == MPI_THREAD_SERIALIZED ? exchange(&occupant, call->site) : 0;
    if (other)
        refuse_thread("from two threads at once", "Put a lock around the MPI calls, or ",
                      "MPI_THREAD_MULTIPLE", other);
}

/* ---- MPI_THREAD_SINGLE promises one thread. Libraries forgive more, so this only warns. ---- */

static atomic32 has_warned;
static int (*is_in_parallel_region)(void);

static void warn_of_threads(struct finding *finding)
{
    store_release32(&has_warned, true);
    mention_level(finding);
    APPEND(finding->explanation, "That level is for a process with only one thread.");
    APPEND(finding->advice, "If only the main thread calls MPI, ");
    advise_level(finding, "MPI_THREAD_FUNNELED");
    finding_warn(finding);
}

static void check_parallel_region(void)
{
    if (load_acquire32(&has_warned) || !is_in_parallel_region || !is_in_parallel_region() ||
        !pthread_equal(main_thread, pthread_self()) || site_is_exempt(current_site()))
        return;
    struct finding *finding =
        finding_new("thread level", "%s calls %s in a parallel region, under MPI_THREAD_SINGLE",
                    own_name().text, site_info(current_site())->name);
    finding_mention_this_call(finding, "");
    warn_of_threads(finding);
}

/* The first address that is in no library which starts threads on its caller's behalf, if it is in
 * the program itself. Otherwise the thread is a library's own, and this gives 0. */
static uint64_t programs_call_in(const struct stack *stack, bool *by_openmp)
{
    static const char agents[] = "mpi_abi,mpifort_abi,stdc++,c++,boost_thread," OPENMP_LIBRARIES;
    for (int i = 0; i < stack->depth; i++) {
        const struct module *module = module_at(self->index, stack->addresses[i]);
        if (!module || module->is_ignored)
            return 0;
        if (!module->is_library)
            return stack->addresses[i];
        if (!lists_library(agents, module_path(module)))
            return 0;
        *by_openmp |= lists_library(OPENMP_LIBRARIES, module_path(module));
    }
    return 0;
}

static void check_new_thread(void)
{
    /* An interpreter or a virtual machine is no program of the user's. */
    if (!pthread_equal(main_thread, pthread_self()) || this_thread.call || !opened_by ||
        opened_by & SITE_IS_TEXT || level != MPI_THREAD_SINGLE || load_acquire32(&has_warned))
        return;
    struct finding here = {0};
    publish_modules();
    finding_mention_this_thread(&here);
    bool by_openmp = false;
    uint64_t place = programs_call_in(&here.stack, &by_openmp);
    if (!place)
        return;
    struct finding *finding =
        finding_new("thread level", "%s starts a thread under MPI_THREAD_SINGLE", own_name().text);
    /* GCC may give a parallel region the line of the code before it. */
    finding_mention(finding, THIS_PROCESS, place, "%s",
                    by_openmp ? "a parallel region starts about here"
                              : "the thread is started here");
    warn_of_threads(finding);
}

/* ---- Collectives under MPI_THREAD_MULTIPLE ---- */

#define LINGER_STEP_US 500
#define LINGER_STEPS 40
#define LINGERING_SITES 8

static struct link running = EMPTY_LIST(running);
static _Thread_local struct running_collective {
    struct link link;
    const struct object *object; /* null unless this thread is in a collective */
    const void *handle;
    call_site site;
} own;

/* Calls with different tags may make communicators from one at the same time. */
static const struct object *object_of_collective(const struct call *call)
{
    if (!(site_info(call->site)->flags & CALL_COLLECTIVE) ||
        site_base_id(call->site) == CALL_ID_COMM_CREATE_GROUP)
        return NULL;
    const struct object *object = argument_of_kind(call, PARAMETER_WIN);
    object = object ? object : argument_of_kind(call, PARAMETER_FILE);
    return object ? object : argument_of_kind(call, PARAMETER_COMM);
}

/* A thread that has only just been started would come too late to be seen. So a line's first call
 * waits a little, while another thread runs. */
static void linger(call_site site)
{
    static call_site sites[LINGERING_SITES];
    int i = 0;
    while (i < LINGERING_SITES && sites[i] && sites[i] != site)
        i++;
    if (i == LINGERING_SITES || sites[i] || pace)
        return;
    sites[i] = site;
    threads_unlock();
    for (int step = 0; step < LINGER_STEPS && another_thread_runs(); step++)
        usleep(LINGER_STEP_US);
    threads_lock();
}

static void refuse_second_collective(const struct running_collective *other)
{
    struct finding *finding =
        finding_new("wrong thread", "two threads of %s are in collective calls on one %s",
                    own_name().text, kind_noun(kind_of_object(other->object)));
    finding_mention_this_call(finding, "");
    finding_mention(finding, THIS_PROCESS, other->site, "another thread is in %s, on %s",
                    site_info(other->site)->name, describe_object(other->object).text);
    APPEND(finding->explanation, "Collective calls match by their order on each rank, and these "
                                 "two have none. MPI_THREAD_MULTIPLE does not allow that.");
    APPEND(finding->advice, "Let one thread make these calls%s.",
           comm_of(other->object)
               ? ", or give each thread a communicator of its own, from MPI_Comm_dup"
               : "");
    finding_raise(finding);
}

static void begin_collective(const struct call *call)
{
    const struct object *object = object_of_collective(call);
    if (!object)
        return;
    LIST_EACH (link, &running) {
        const struct running_collective *other =
            CONTAINER_OF(link, struct running_collective, link);
        /* An object's memory is used again as soon as it has been freed. */
        if (other->object == object && other->handle == object->handle) {
            refuse_second_collective(other);
            break;
        }
    }
    own =
        (struct running_collective){.object = object, .handle = object->handle, .site = call->site};
    list_append(&running, &own.link);
    linger(call->site);
}

/* ---- Events ---- */

void thread_rules_before(const struct call *call)
{
    check_caller(call);
    if (level == MPI_THREAD_SINGLE)
        check_parallel_region();
    else if (level == MPI_THREAD_MULTIPLE)
        begin_collective(call);
}

void thread_rules_after(void)
{
    store_release(&occupant, 0);
    if (own.object)
        list_remove(&own.link);
    own.object = NULL;
}

void thread_rules_open(int thread_level)
{
    if (!opened_by || site_call_id(current_site()) != CALL_ID_SESSION_INIT) {
        opened_by = current_site();
        main_thread = pthread_self();
    }
    if (!level_set_by || thread_level != level)
        level_set_by = current_site();
    level = thread_level;
    if (level == MPI_THREAD_SINGLE)
        before_new_thread = check_new_thread;
    *(void **)&is_in_parallel_region = dlsym(RTLD_DEFAULT, "omp_in_parallel");
}

void thread_rules_close(void)
{
    opened_by = level_set_by = 0;
    thread_rules_after();
}
