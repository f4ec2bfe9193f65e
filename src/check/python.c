/* Asks CPython where a script is, and hears of the exception that ends it.
 *
 * The interpreter's functions are weak symbols, so Chalk needs neither its headers nor its library.
 */
#include "src/check/python.h"

#include "src/check/finding.h"

#include <string.h>

#define WEAK __attribute__((weak))

WEAK int Py_IsInitialized(void);
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
WEAK void *PyGILState_GetThisThreadState(void);
WEAK void *PyInterpreterState_Main(void);
WEAK void *PyInterpreterState_ThreadHead(void *interpreter);
WEAK void *PyThreadState_Next(void *thread);
WEAK void *PyEval_GetFrame(void);
WEAK int PySys_AddAuditHook(int (*hook)(const char *, void *, void *), void *data);
WEAK void *PySys_GetObject(const char *name);
WEAK void *PyObject_GetAttrString(void *object, const char *name);
WEAK void *PyTuple_GetItem(void *tuple, ssize_t position);
WEAK const char *PyUnicode_AsUTF8(void *string);
WEAK void *PyObject_Str(void *object);
WEAK void PyErr_Clear(void);
WEAK void Py_DecRef(void *object);
WEAK extern char _Py_NoneStruct;

#define EXIT_UNCAUGHT 1 /* Python's own status */

static bool is_python;
static struct phrase uncaught; /* the exception's type; empty while there is none */
static call_site last_place;   /* where it was raised */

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

static call_site site_of_text(const char *text)
{
    shared_offset copy = shared_allocate(strlen(text) + 1);
    if (copy)
        stpcpy(shared_at(copy), text);
    return copy ? SITE_IS_TEXT | copy : 0;
}

static call_site site_of_frame(void *frame, struct phrase line)
{
    struct phrase place = text_of(part_of(frame, "f_code"), "co_filename");
    APPEND(place.text, ":%s", line.text);
    return site_of_text(place.text);
}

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
    last_place = site_of_frame(part_of(traceback, "tb_frame"), text_of(traceback, "tb_lineno"));
    return 0;
}

void python_watch(void)
{
    if (!PySys_AddAuditHook || !Py_IsInitialized())
        return;
    int state = PyGILState_Ensure();
    is_python = PyEval_GetFrame() && PySys_AddAuditHook(hear_event, NULL) == 0;
    PyGILState_Release(state);
}

void python_end_if_failed(void)
{
    if (!uncaught.text[0] || load_acquire32(&job->process_count) == 1)
        return;
    struct finding *finding =
        finding_new("exception", "%s ended with an uncaught %s", own_name().text, uncaught.text);
    finding->status = EXIT_UNCAUGHT;
    finding_mention(finding, THIS_PROCESS, last_place, "raised here; Python's traceback is above");
    finding_end_job(finding);
}

/* Without the interpreter's lock, a thread may look only at its own entry in the list. */
bool python_is_alone(void)
{
    if (!is_python || !Py_IsInitialized())
        return is_python;
    void *thread = PyGILState_GetThisThreadState();
    return thread && thread == PyInterpreterState_ThreadHead(PyInterpreterState_Main()) &&
           !PyThreadState_Next(thread);
}

static void add_frames(struct stack *stack)
{
    int state = PyGILState_Ensure();
    for (void *frame = PyEval_GetFrame(); frame && stack->depth < (int)LENGTH(stack->addresses);
         frame = part_of(frame, "f_back"))
        stack->addresses[stack->depth++] = site_of_frame(frame, text_of(frame, "f_lineno"));
    PyGILState_Release(state);
}

/* Another thread might hold the interpreter's lock while it waits for the library's. */
void python_locate(struct finding *finding)
{
    if (!python_is_alone())
        return;
    struct stack *stack = &finding->stack;
    stack->depth = 0;
    if (Py_IsInitialized())
        add_frames(stack);
    if (stack->depth == 0)
        stack->addresses[stack->depth++] = last_place ? last_place : site_of_text("python:exit");
    call_site *site = &finding->mentions[0].site;
    *site = (*site - site_address(*site)) | stack->addresses[0];
    memmove(stack->addresses, stack->addresses + 1, --stack->depth * sizeof *stack->addresses);
}
