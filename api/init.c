/* Starting and ending MPI. */
#include "api/entry.h"
#include "api/environment.h"
#include "api/lifetime.h"
#include "api_calls.h"
#include "attr/attr.h"
#include "comm/comm.h"
#include "instruments/instruments.h"
#include "instruments/report/fatal.h"
#include "instruments/report/finding.h"
#include "instruments/report/ignored_errors.h"
#include "instruments/report/python.h"
#include "src/base/threads.h"
#include "src/p2p/progress.h"
#include "src/p2p/send_buffer.h"
#include "src/p2p/unexpected.h"
#include "src/shm/exit_status.h"
#include "src/shm/wait.h"

struct lifetime lifetime;

static int world_thread_level;
static pthread_t main_thread;

/* Any thread may ask at any time, without the lock. */
static atomic32 world_initialized, world_finalized;

/* The current call holds the lock exactly when `threads_multiple` says so. */
static void use_lock(bool wanted)
{
    if (wanted && !threads_multiple) {
        library_lock_take();
        threads_multiple = true;
    } else if (!wanted && threads_multiple) {
        threads_multiple = false;
        library_lock_release();
    }
    bool need_care = threads_multiple || listener_count || python_is_running;
    if (calls_need_care != need_care)
        calls_need_care = need_care;
}

static void start_layers(void)
{
    job_join();
    python_watch();
    if (lifetime.initialized) {
        lifetime.initialized = current_site(); /* Python's line is known only now */
        world_of(self)->initialized = true;    /* a simulation waits here for all the ranks */
    }
    types_init();
    p2p_init();
    groups_init();
    environment_init();
    instruments_start();
}

void library_open(int thread_level)
{
    static bool started;
    if (!started)
        start_layers();
    started = true;
    bool is_first = lifetime.users++ == 0;
    if (is_first) {
        lifetime.thread_level = MPI_THREAD_SINGLE;
        store_release32(&self->stage, STAGE_RUNNING);
    }
    lifetime.thread_level = MAX(lifetime.thread_level, thread_level);
    instruments_open(is_first, lifetime.thread_level);
    use_lock(lifetime.thread_level == MPI_THREAD_MULTIPLE);
}

void library_close(void)
{
    p2p_flush();
    if (--lifetime.users > 0)
        return;
    /* The rest of the job goes on without a spawned world. */
    if (world_of(self)->number) {
        leave_all_areas();
        cell_free_stacks();
    }
    lifetime.finalized = current_site();
    instruments_close();
    store_release32(&self->stage, STAGE_FINALIZED);
    use_lock(true);
}

int api_init_thread(int *argc, char ***argv, int required, int *provided)
{
    (void)argc;
    (void)argv;
    if (lifetime.initialized) {
        record_error(MPI_ERR_OTHER, "MPI was already started, and a process can do that only once");
        error_relate("it was started by", THIS_PROCESS, lifetime.initialized);
        return MPI_ERR_OTHER;
    }
    /* Old programs pass other libraries' numbers for the levels, which the highest level covers. */
    *provided = required <= MPI_THREAD_SINGLE       ? MPI_THREAD_SINGLE
                : required == MPI_THREAD_FUNNELED   ? MPI_THREAD_FUNNELED
                : required == MPI_THREAD_SERIALIZED ? MPI_THREAD_SERIALIZED
                                                    : MPI_THREAD_MULTIPLE;
    world_thread_level = *provided;
    main_thread = pthread_self();
    lifetime.initialized = current_site();
    library_open(*provided);
    world_of(self)->initialized = true;
    comms_init();
    store_release32(&world_initialized, true);
    return MPI_SUCCESS;
}

int api_init(int *argc, char ***argv)
{
    int provided;
    return api_init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

static bool all_ranks_are_finalizing(void *world)
{
    return load_acquire(&((struct world *)world)->finalizing) ==
           (uint64_t)((struct world *)world)->size;
}

/* Until all have arrived, any rank may still need this one to move a message. */
static void meet_in_finalize(void)
{
    struct world *world = world_of(self);
    store_release32(&self->stage, STAGE_FINALIZING);
    if (fetch_add(&world->finalizing, 1) + 1 < (uint64_t)world->size)
        wait_until(WAIT_FINALIZE, all_ranks_are_finalizing, world);
    else
        for (int rank = 0; rank < world->size; rank++)
            wake_after_fence(process_at(world->first_process + rank));
    store_release32(&self->stage, STAGE_RUNNING);
}

int api_finalize(void)
{
    if (!lifetime.initialized || load_acquire32(&world_finalized))
        return fail(MPI_ERR_OTHER, "there is no MPI_Init that is still open");
    end_if_script_failed();
    TRY(attr_delete_all(&comm_self.object));
    TRY(attr_delete_all(&comm_world.object));
    instruments_finalize();
    send_buffers_detach_all();
    p2p_flush();
    /* A rank that has left may at once open a session, and send on a newer communicator. */
    uint64_t first_newer_id = job_take_context_ids(0);
    meet_in_finalize();
    progress_all();
    if (lifetime.users == 1)
        instruments_see_leftovers(first_newer_id);
    comms_finalize();
    if (lifetime.users == 1)
        unexpected_discard(first_newer_id);
    library_close();
    store_release32(&world_finalized, true);
    return MPI_SUCCESS;
}

int api_abort(MPI_Comm comm, int errorcode)
{
    (void)comm; /* the whole job ends, as the standard allows */
    end_if_script_failed();
    report_ignored_error();
    struct finding *finding =
        finding_new("abort", "%s called MPI_Abort with error code %d", own_name().text, errorcode);
    finding->status = exit_status_of_abort(errorcode);
    finding_mention_this_call(finding, "");
    finding_end_job(finding);
}

int api_initialized(int *flag)
{
    if (!flag)
        return MPI_ERR_ARG;
    *flag = (int)load_acquire32(&world_initialized);
    return MPI_SUCCESS;
}

int api_finalized(int *flag)
{
    if (!flag)
        return MPI_ERR_ARG;
    *flag = (int)load_acquire32(&world_finalized);
    return MPI_SUCCESS;
}

int api_query_thread(int *provided)
{
    *provided = lifetime.initialized ? world_thread_level : lifetime.thread_level;
    return MPI_SUCCESS;
}

int api_is_thread_main(int *flag)
{
    *flag = lifetime.initialized && pthread_equal(main_thread, pthread_self());
    return MPI_SUCCESS;
}
