/* Asks CPython where a script is, and hears of the exception that ends it.
 *
 * The interpreter's functions are weak symbols, so Chalk needs neither its headers nor its library.
 */
#include "instruments/report/python.h"

#include "instruments/report/finding.h"
#include "instruments/report/stuck_threads.h"
#include "src/base/threads.h"
#include "src/shm/cleanup.h"

#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

WEAK int Py_IsInitialized(void);
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
WEAK int PyGILState_Check(void);
WEAK void *PyEval_GetFrame(void);
WEAK int PySys_AddAuditHook(int (*hook)(const char *, void *, void *), void *data);
WEAK void *PySys_GetObject(const char *name);
WEAK void *PyObject_GetAttrString(void *object, const char *name);
WEAK void *PyObject_CallObject(void *function, void *arguments);
WEAK int PyDict_Next(void *dictionary, ssize_t *position, void **key, void **value);
WEAK unsigned long PyLong_AsUnsignedLong(void *number);
WEAK void *PyTuple_GetItem(void *tuple, ssize_t position);
WEAK const char *PyUnicode_AsUTF8(void *string);
WEAK void *PyObject_Str(void *object);
WEAK void PyErr_Clear(void);
WEAK void Py_DecRef(void *object);
WEAK extern char _Py_NoneStruct;

#define EXIT_UNCAUGHT 1 /* Python's own status */

/* How long to wait for the interpreter's lock. A thread that runs hands it over after 5 ms. */
#define PATIENCE_NS 2000000000L
#define SHORT_PATIENCE_NS 15000000L

static bool is_python;
static pthread_t main_thread;    /* 0 unless it is the one that started MPI */
static struct phrase uncaught;   /* the exception's type; empty while there is none */
static struct phrase last_place; /* where it was raised */

bool python_is_running(void)
{
    return is_python;
}

/* An attribute that its object keeps alive; null for None. */
static void *part_of(void *object, const char *name)
{
    void *part = PyObject_GetAttrString(object, name);
    Py_DecRef(part);
    return part == &_Py_NoneStruct ? NULL : part;
}

/* An attribute as text; of a path, only the last part. */
static struct phrase text_of(void *object, const char *name)
{
    struct phrase phrase = {""};
    void *value = PyObject_GetAttrString(object, name), *string = PyObject_Str(value);
    const char *text = string ? PyUnicode_AsUTF8(string) : NULL;
    if (!text)
        PyErr_Clear();
    const char *slash = text ? strrchr(text, '/') : NULL;
    APPEND(phrase.text, "%s", slash ? slash + 1 : text ? text : "?");
    Py_DecRef(string);
    Py_DecRef(value);
    return phrase;
}

static struct phrase place_of_frame(void *frame, struct phrase line)
{
    struct phrase place = text_of(part_of(frame, "f_code"), "co_filename");
    APPEND(place.text, ":%s", line.text);
    return place;
}

struct known_place {
    struct phrase place;
    call_site site;
};

static int compare_places(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* A rank may be asked again and again, so each text goes to shared memory only once. */
static call_site site_of_text(const char *text)
{
    static void *places;
    struct known_place **known = tfind(text, &places, compare_places);
    if (known)
        return (*known)->site;
    shared_offset copy = *text ? cleanup_add_text(self->world, text) : 0;
    if (!copy)
        return 0;
    struct known_place *place = allocate(1, sizeof *place);
    APPEND(place->place.text, "%s", text);
    place->site = SITE_IS_TEXT | copy;
    if (!tsearch(place, &places, compare_places))
        free(place);
    return SITE_IS_TEXT | copy;
}

/* ---- Exceptions ---- */

/* Python announces this event just before it prints a traceback. That is the script's end, unless
 * a frame is still running or there is a prompt to return to. */
static int hear_event(const char *event, void *arguments, void *unused)
{
    (void)unused;
    if (strcmp(event, "sys.excepthook") != 0 || PyEval_GetFrame() || PySys_GetObject("ps1"))
        return 0;
    uncaught = text_of(PyTuple_GetItem(arguments, 1), "__name__");
    void *traceback = PyTuple_GetItem(arguments, 3);
    if (traceback == &_Py_NoneStruct)
        return 0;
    while (part_of(traceback, "tb_next"))
        traceback = part_of(traceback, "tb_next");
    last_place = place_of_frame(part_of(traceback, "tb_frame"), text_of(traceback, "tb_lineno"));
    return 0;
}

void python_watch(void)
{
    if (!PySys_AddAuditHook || !Py_IsInitialized())
        return;
    if (syscall(SYS_gettid) == getpid())
        main_thread = pthread_self();
    int state = PyGILState_Ensure();
    is_python = PyEval_GetFrame() && PySys_AddAuditHook(hear_event, NULL) == 0;
    PyGILState_Release(state);
    if (is_python)
        chalk_describe_runtime(&(struct runtime_threads){.stop_signals = SIGNAL_BIT(SIGINT)});
}

void python_end_if_failed(void)
{
    if (!uncaught.text[0] || load_acquire32(&job->process_count) == 1)
        return;
    struct finding *finding =
        finding_new("exception", "%s ended with an uncaught %s", own_name().text, uncaught.text);
    finding->status = EXIT_UNCAUGHT;
    finding_mention(finding, THIS_PROCESS, site_of_text(last_place.text),
                    "raised here; Python's traceback is above");
    finding_end_job(finding);
}

/* ---- Stacks ---- */

struct python_stacks {
    struct python_stacks *next;
    uintptr_t start; /* of the thread's C stack, which holds its `struct call` */
    size_t size;
    int depth;
    struct phrase places[8]; /* innermost first */
};

static struct python_stacks *add_thread(struct python_stacks *others, pthread_t thread, void *frame)
{
    struct python_stacks *stack = allocate(1, sizeof *stack);
    stack->next = others;
    pthread_attr_t attributes;
    if (pthread_getattr_np(thread, &attributes) == 0) {
        void *start;
        if (pthread_attr_getstack(&attributes, &start, &stack->size) == 0)
            stack->start = (uintptr_t)start;
        pthread_attr_destroy(&attributes);
    }
    for (; frame && stack->depth < (int)LENGTH(stack->places); frame = part_of(frame, "f_back"))
        stack->places[stack->depth++] = place_of_frame(frame, text_of(frame, "f_lineno"));
    return stack;
}

static struct python_stacks *read_stacks(void)
{
    /* It has no frames while it runs the exit functions. */
    struct python_stacks *stacks = main_thread ? add_thread(NULL, main_thread, NULL) : NULL;
    int state = PyGILState_Ensure();
    void *function = PySys_GetObject("_current_frames"), *thread, *frame;
    void *frames = function ? PyObject_CallObject(function, NULL) : NULL;
    if (!frames)
        PyErr_Clear();
    for (ssize_t at = 0; frames && PyDict_Next(frames, &at, &thread, &frame);)
        stacks = add_thread(stacks, (pthread_t)PyLong_AsUnsignedLong(thread), frame);
    Py_DecRef(frames);
    PyGILState_Release(state);
    return stacks;
}

void python_free_stacks(struct python_stacks *stacks)
{
    for (struct python_stacks *next; stacks; stacks = next) {
        next = stacks->next;
        free(stacks);
    }
}

static void *run_reader(void *unused)
{
    return prctl(PR_SET_NAME, OWN_THREAD_NAME) ? unused : read_stacks();
}

/* The interpreter's lock may be with a thread that waits for this one, and Python has no way to
 * only try for it. So a new thread takes it, and is left behind if that takes too long. */
static struct python_stacks *ask_interpreter(long patience_ns, bool lets_others_in)
{
    static pthread_t late_reader;
    static bool reader_is_late;
    if (!is_python || !Py_IsInitialized())
        return NULL;
    if (PyGILState_Check())
        return read_stacks();

    void *stacks = NULL;
    if (reader_is_late && pthread_tryjoin_np(late_reader, &stacks))
        return NULL;
    python_free_stacks(stacks);
    reader_is_late = false;

    pthread_t reader;
    struct timespec limit;
    if (clock_gettime(CLOCK_REALTIME, &limit) || start_own_thread(&reader, run_reader, NULL))
        return NULL;
    limit.tv_sec += (limit.tv_nsec + patience_ns) / 1000000000;
    limit.tv_nsec = (limit.tv_nsec + patience_ns) % 1000000000;
    if (lets_others_in)
        threads_unlock();
    bool is_late = pthread_timedjoin_np(reader, &stacks, &limit);
    if (lets_others_in)
        threads_lock();
    if (!is_late)
        return stacks;
    late_reader = reader;
    reader_is_late = true;
    return NULL;
}

struct python_stacks *python_read_stacks(void)
{
    return ask_interpreter(PATIENCE_NS, false);
}

/* Meanwhile no message moves, which must not hold up a job that is still at work. */
struct python_stacks *python_read_stacks_while_waiting(bool others_may_run)
{
    return ask_interpreter(others_may_run ? SHORT_PATIENCE_NS : PATIENCE_NS, true);
}

void python_locate(const struct python_stacks *stacks, const struct call *call,
                   struct finding *finding, int row)
{
    while (stacks && (uintptr_t)call - stacks->start >= stacks->size)
        stacks = stacks->next;
    call_site place;
    if (stacks && stacks->depth)
        place = site_of_text(stacks->places[0].text);
    else if (stacks || (is_python && !Py_IsInitialized()))
        place = site_of_text(last_place.text[0] ? last_place.text : "python:exit");
    else
        return;
    call_site *site = &finding->mentions[row].site;
    *site = (*site - site_address(*site)) | place;
    if (row > 0)
        return;
    finding->stack.depth = stacks ? MAX(stacks->depth - 1, 0) : 0;
    for (int i = 0; i < finding->stack.depth; i++)
        finding->stack.addresses[i] = site_of_text(stacks->places[i + 1].text);
}
