/* Each instruction that has been seen has a `struct python_place` in shared memory. A hash table
 * finds it again. Entries are only ever added, at the head of a chain, so it needs no lock. */
#include "instruments/report/python_places.h"

#include "instruments/report/python_api.h"
#include "instruments/report/python_frames.h"
#include "src/shm/cleanup.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CHAIN_BITS 10
#define DEEPEST_WARY_WALK 10000 /* stale pointers may form a circle */

static atomic64 chains[1 << CHAIN_BITS];
static bool is_started;
static char first_folder[PATH_MAX]; /* as MPI starts; the script may leave it later */
static pthread_t main_thread;
static const void *main_state;
static atomic64 scripts_end; /* the place of calls at exit, such as mpi4py's MPI_Finalize */

static struct python_place *place_at(call_site site)
{
    return shared_at(site_address(site));
}

static bool has_any(const char *path, const char *const *parts)
{
    while (*parts && !strstr(path, *parts))
        parts++;
    return *parts;
}

static enum python_owner owner_of(const char *path)
{
    /* Cython adds its own files to tracebacks. */
    if (has_any(path, (const char *[]){"-packages/mpi4py/", "mpi4py/MPI.src/", NULL}))
        return OF_PYTHON;
    if (has_any(path, (const char *[]){"/site-packages/", "/dist-packages/", ".pyx", ".pxi", ".pxd",
                                       NULL}))
        return OF_PACKAGE;
    if (has_any(path, (const char *[]){"/lib/python3", "/lib64/python3", "<frozen ", "<shim>",
                                       PYTHON_HOOKS_NAME, NULL}))
        return OF_PYTHON;
    /* A package's command, such as bin/pytest. */
    const char *name = strrchr(path, '/');
    bool is_command =
        name && name - path >= 4 && strncmp(name - 4, "/bin", 4) == 0 && !strchr(name, '.');
    return is_command ? OF_PACKAGE : OF_USER;
}

static call_site find(uint64_t hash)
{
    call_site site = load_acquire(&chains[hash_site(hash, CHAIN_BITS)]);
    while (site && place_at(site)->hash != hash)
        site = place_at(site)->next;
    return site;
}

/* 0 if shared memory is short. Two threads may both add a place, which does no harm. */
static call_site add(uint64_t hash, const char *file, int line, const char *function)
{
    /* Under python -m mpi4py, a script keeps the name that the user typed. */
    const char *folder = *file != '/' && owner_of(file) == OF_USER ? first_folder : "";
    size_t bytes = sizeof(struct python_place) + strlen(file) + 1 + strlen(folder) + 1;
    shared_offset block = shared_allocate(bytes);
    if (!block)
        return 0;
    cleanup_add(self->world, block, bytes, ONCE_FORGOTTEN);
    struct python_place *place = shared_at(block);
    *place = (struct python_place){.hash = hash, .owner = owner_of(file), .line = line};
    APPEND(place->function, "%s", function);
    memcpy(mempcpy(place->file, file, strlen(file) + 1), folder, strlen(folder) + 1);

    call_site site = SITE_IS_TEXT | SITE_IS_PYTHON | block;
    atomic64 *chain = &chains[hash_site(hash, CHAIN_BITS)];
    do
        place->next = load_acquire(chain);
    while (!compare_swap(chain, place->next, site));
    return site;
}

static COLD call_site add_for_frame(uint64_t hash, struct python_frame frame)
{
    char file[PATH_MAX], function[sizeof((struct python_place *)NULL)->function];
    frame_file(frame, file, sizeof file);
    frame_function(frame, function, sizeof function);
    return add(hash, file, frame_line(frame), function);
}

static call_site site_of(struct python_frame frame)
{
    uint64_t hash = frame_hash(frame);
    call_site site = find(hash);
    return site ? site : add_for_frame(hash, frame);
}

/* Nowhere, and a native frame, rank below all of Python's. */
static int rank_of(call_site site)
{
    return site & SITE_IS_PYTHON ? (int)place_at(site)->owner : -1;
}

/* The interpreter's own code with no file to look into, such as the importer and our hooks. */
static bool is_hidden(call_site site)
{
    return rank_of(site) == OF_PYTHON && place_at(site)->file[0] == '<';
}

/* ---- Stacks ---- */

static void push(struct stack *stack, call_site site)
{
    if (is_hidden(site))
        return;
    while (stack->depth && stack->addresses[stack->depth - 1] & SITE_IS_PYTHON &&
           rank_of(stack->addresses[stack->depth - 1]) < rank_of(site))
        stack->depth--;
    if (site && stack->depth < (int)LENGTH(stack->addresses) &&
        (!stack->depth || rank_of(stack->addresses[stack->depth - 1]) <= rank_of(site)))
        stack->addresses[stack->depth++] = site;
}

void python_add_frame(struct stack *stack, uint64_t hash, const char *file, int line,
                      const char *function)
{
    call_site site = find(hash);
    push(stack, site ? site : add(hash, file, line, function));
}

/* As it ends, the interpreter frees the state of every thread. */
static const void *own_state(void)
{
    return is_started && Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
}

static bool add_frames_of(const void *state, struct stack *stack)
{
    struct frame_walk walk = frames_of_thread(state, true);
    struct python_frame frame;
    int count = 0;
    for (; count < DEEPEST_WARY_WALK && frames_next(&walk, &frame); count++) {
        /* Leaves room for Python's frames after many native ones. */
        if (!count)
            stack->depth = MIN(stack->depth, (int)LENGTH(stack->addresses) * 3 / 4);
        push(stack, site_of(frame));
    }
    return count;
}

bool python_add_own_frames(struct stack *stack)
{
    return add_frames_of(own_state(), stack);
}

call_site python_main_place(void)
{
    struct stack stack = {0};
    add_frames_of(is_started && Py_IsInitialized() ? main_state : NULL, &stack);
    return stack.addresses[0];
}

call_site python_handled_exception(struct phrase *words)
{
    struct frame_walk walk = frames_of_exception(own_state(), words->text, sizeof words->text);
    call_site best = 0;
    for (struct python_frame frame; frames_next(&walk, &frame);)
        if (rank_of(site_of(frame)) >= rank_of(best))
            best = site_of(frame);
    /* Python's own code, such as the importer's, runs in handlers as a matter of course. */
    return rank_of(best) == OF_USER ? best : 0;
}

/* ---- Calls ---- */

/* The script is the outermost of the user's files. */
static COLD void name_scripts_end(void)
{
    struct stack stack = {0};
    if (!python_add_own_frames(&stack) || !stack.depth)
        return;
    call_site outermost = stack.addresses[stack.depth - 1];
    if (rank_of(outermost) > rank_of(load_acquire(&scripts_end)))
        store_release(&scripts_end, add(0, place_at(outermost)->file, 0, ""));
}

void python_locate(struct call *call)
{
    struct frame_walk walk = frames_of_thread(own_state(), false);
    call_site best = 0, end = load_acquire(&scripts_end);
    for (struct python_frame frame; rank_of(best) < OF_USER && frames_next(&walk, &frame);) {
        call_site site = site_of(frame);
        if (rank_of(site) > rank_of(best) && !is_hidden(site))
            best = site;
    }
    if (UNLIKELY(rank_of(best) > rank_of(end)))
        name_scripts_end();
    if (!best && pthread_equal(pthread_self(), main_thread))
        best = end;
    if (!best)
        return;
    if (site_call_id(call->site) == CALL_ID_COMM_SET_ATTR)
        place_at(best)->sets_attribute = true;
    call->site = best | (call_site)site_call_id(call->site) << SITE_ADDRESS_BITS;
}

bool python_keeps_for_itself(call_site made)
{
    return made & SITE_IS_PYTHON && place_at(made)->sets_attribute;
}

void python_places_start(void)
{
    frames_learn_layout();
    if (!getcwd(first_folder, sizeof first_folder))
        *first_folder = '\0';
    is_started = true;
    /* Any other thread's state may be freed before the interpreter ends. */
    if (syscall(SYS_gettid) == getpid()) {
        main_thread = pthread_self();
        main_state = own_state();
    }
}
