/* Runs python_hooks.py in the program's interpreter, and records what that hears of: the exception
 * that ends the script, failed tests, and threads. */
#include "instruments/report/python.h"

#include "instruments/report/finding.h"
#include "instruments/report/python_api.h"
#include "instruments/report/stuck_threads.h"
#include "src/base/error.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define EXIT_UNCAUGHT 1 /* Python's own status */

static const unsigned char hooks_source[] = {
#include "python_hooks.inc"
    0};

bool python_is_running;

static pid_t own_pid; /* a child made by fork is no rank */
static void *own_interpreter, *hear;

static void *none(void)
{
    return Py_BuildValue("");
}

/* The first of `frames` becomes a mention, and the rest its callers. */
static bool mention_frames(struct finding *finding, void *frames, const char *text)
{
    struct stack stack = {0};
    for (ssize_t i = 0; i < PyTuple_Size(frames); i++) {
        void *frame = PyTuple_GetItem(frames, i);
        const char *file, *function;
        int line;
        if (!PyArg_ParseTuple(frame, "yiy", &file, &line, &function))
            return false;
        python_add_frame(&stack, (uint64_t)PyObject_Hash(frame), file, line, function);
    }
    finding_mention(finding, THIS_PROCESS, stack.addresses[0], "%s", text);
    for (int i = 1; i < stack.depth; i++)
        finding->stack.addresses[finding->stack.depth++] = stack.addresses[i];
    return true;
}

/* ---- The exception that ends the script ---- */

static struct finding uncaught; /* the headline is its type, or empty */
static int uncaught_class;

static void *note_uncaught(void *unused, void *arguments)
{
    (void)unused;
    const char *type;
    int is_mpi_error;
    void *frames;
    uncaught = (struct finding){0};
    if (!PyArg_ParseTuple(arguments, "ypO", &type, &is_mpi_error, &frames))
        return NULL;
    /* The exception's own number may be that of MPICH's ABI. */
    uncaught_class = is_mpi_error ? error_latest_class() : MPI_SUCCESS;
    APPEND(uncaught.headline, "%s", type);
    return mention_frames(&uncaught, frames, "raised here; Python's traceback is above") ? none()
                                                                                         : NULL;
}

struct finding *python_uncaught_exception(int *error_class)
{
    if (!uncaught.headline[0] || load_acquire32(&job->process_count) == 1)
        return NULL;
    struct finding *finding = finding_new("exception", "%s ended with an uncaught %s",
                                          own_name().text, uncaught.headline);
    finding->status = EXIT_UNCAUGHT;
    finding->mentions[finding->mention_count++] = uncaught.mentions[0];
    finding->stack = uncaught.stack;
    *error_class = uncaught_class;
    return finding;
}

/* ---- sys.exit ---- */

static call_site exit_site;

static void *note_exit(void *unused, void *arguments)
{
    (void)unused;
    (void)arguments;
    struct stack stack = {0};
    python_add_own_frames(&stack);
    exit_site = stack.addresses[0];
    return none();
}

bool python_mention_exit(struct finding *finding)
{
    /* A script that still runs has caught it, and a runner's own call says nothing of the script.
     */
    const struct python_place *place = exit_site ? shared_at(site_address(exit_site)) : NULL;
    struct stack running = {0};
    if (!place || place->owner != OF_USER || python_add_own_frames(&running))
        return false;
    finding_mention(finding, THIS_PROCESS, exit_site, "called exit here");
    return true;
}

/* ---- Failed tests ---- */

static void *note_failed_test(void *unused, void *arguments)
{
    (void)unused;
    const char *name, *message;
    void *frames;
    if (!PyArg_ParseTuple(arguments, "yyO", &name, &message, &frames))
        return NULL;
    shared_offset block = world_of(self)->number ? 0 : shared_allocate(sizeof(struct finding));
    if (!block)
        return none();
    struct finding *failure = shared_at(block);
    APPEND(failure->headline, "%s", name);
    for (const char *line = message, *end; *line; line = end + (*end == '\n')) {
        struct phrase text = {""};
        end = strchrnul(line, '\n');
        APPEND(text.text, "%.*s", (int)(end - line), line);
        if (line > message)
            finding_mention(failure, THIS_PROCESS, 0, "%s", text.text);
        else if (!mention_frames(failure, frames, text.text))
            return NULL;
    }
    do
        failure->next = load_acquire(&job_note()->failed_tests);
    while (!compare_swap(&job_note()->failed_tests, failure->next, block));
    return none();
}

/* ---- Threads ---- */

/* By a hash of the thread's number: the number, above its role. One that loses its slot to another
 * only counts as ordinary. */
static atomic64 threads[1021];

static void *note_thread(void *unused, void *arguments)
{
    (void)unused;
    int thread, role;
    if (!PyArg_ParseTuple(arguments, "ii", &thread, &role))
        return NULL;
    store_release(&threads[(size_t)thread % LENGTH(threads)], (uint64_t)thread << 32 | role);
    return none();
}

enum thread_role python_thread_role(int thread)
{
    uint64_t entry = load_acquire(&threads[(size_t)thread % LENGTH(threads)]);
    return entry >> 32 == (uint64_t)thread ? (enum thread_role)(uint32_t)entry : THREAD_ORDINARY;
}

/* ---- Starting ---- */

/* Python announces many events, such as each call of id(). Only a few are worth its time. */
static int pass_event(const char *event, void *arguments, void *unused)
{
    (void)unused;
    /* That is the script's end, unless a frame is still running. */
    bool is_end = strcmp(event, "sys.excepthook") == 0 && !PyEval_GetFrame();
    bool is_wanted = is_end || strcmp(event, "import") == 0 || strcmp(event, "os.putenv") == 0 ||
                     strncmp(event, "_thread.start_", 14) == 0;
    if (!is_wanted || !Py_IsInitialized() || PyInterpreterState_Get() != own_interpreter ||
        getpid() != own_pid)
        return 0;
    void *result = PyObject_CallFunction(hear, "sO", event, arguments);
    Py_DecRef(result);
    return result ? 0 : -1; /* a KeyboardInterrupt is the program's */
}

static void run_hooks(void)
{
    static const struct python_method methods[] = {
        {"note_uncaught", note_uncaught, METH_VARARGS, NULL},
        {"note_failed_test", note_failed_test, METH_VARARGS, NULL},
        {"note_thread", note_thread, METH_VARARGS, NULL},
        {"note_exit", note_exit, METH_VARARGS, NULL}};
    void *globals = Py_BuildValue("{sssNsNsNsN}", "__name__", "chalk_mpi_hooks", methods[0].name,
                                  PyCFunction_NewEx(&methods[0], NULL, NULL), methods[1].name,
                                  PyCFunction_NewEx(&methods[1], NULL, NULL), methods[2].name,
                                  PyCFunction_NewEx(&methods[2], NULL, NULL), methods[3].name,
                                  PyCFunction_NewEx(&methods[3], NULL, NULL));
    void *code = Py_CompileString((const char *)hooks_source, PYTHON_HOOKS_NAME, Py_file_input);
    if (globals && code && PyEval_EvalCode(code, globals, globals))
        hear = PyDict_GetItemString(globals, "hear");
    Py_DecRef(code);
    own_pid = getpid();
    own_interpreter = PyInterpreterState_Get();
    /* If this fails, reports only say less. */
    if (!hear || PySys_AddAuditHook(pass_event, NULL))
        PyErr_Clear();
}

void python_watch(void)
{
    if (python_is_running || !PyInterpreterState_Get || !Py_IsInitialized() ||
        !PyGILState_GetThisThreadState())
        return;
    int state = PyGILState_Ensure();
    if (PyEval_GetFrame()) {
        job_join();
        python_places_start();
        python_is_running = true;
        python_locate(this_thread.call);
        run_hooks();
        chalk_describe_runtime(&(struct runtime_threads){.stop_signals = SIGNAL_BIT(SIGINT)});
    }
    PyGILState_Release(state);
}
