/* All that Chalk knows of CPython's private structs. To add a version, add its row. */
#include "instruments/report/python_frames.h"

#include "instruments/report/python_api.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NONE (-1)

/* Offsets in bytes, as `offsetof` gives them with Python's internal headers. */
static const struct python_layout {
    int version;
    struct {
        int frame, through, exception; /* 3.11 and 3.12 reach the frame through a _PyCFrame */
    } thread;
    struct {
        int caller, code, instruction;
    } frame;
    struct {
        int first_line, file, function, lines, instructions;
    } code;
} layouts[] = {
    {0x30a, {24, NONE, 144}, {24, 32, 96}, {40, 104, 112, 120, NONE}},
    {0x30b, {56, 8, 120}, {48, 32, 56}, {72, 112, 120, 136, 184}},
    {0x30c, {56, 0, 104}, {8, 0, 56}, {68, 112, 120, 136, NONE}},
    {0x30d, {72, NONE, 120}, {8, 0, 56}, {68, 112, 120, 136, NONE}},
    {0x30e, {72, NONE, 120}, {8, 0, 56}, {68, 112, 120, 136, NONE}},
    {0x30f, {72, NONE, 144}, {8, 0, 56}, {68, 112, 120, 136, NONE}},
};

/* In an object of any kind; a type; an exception; a traceback; and a frame object, from 3.11. */
enum {
    OBJECT_TYPE = 8,
    TYPE_NAME = 24,
    EXCEPTION_ARGUMENTS = 24,
    EXCEPTION_TRACEBACK = 40, /* 8 less in 3.10, which has no notes */
    TRACEBACK_NEXT = 16,
    TRACEBACK_FRAME = 24,
    TRACEBACK_OFFSET = 32,
    FRAME_DATA = 24,
};

static const struct python_layout *layout;
static int longer_head; /* free-threaded builds start each object with more */
static uintptr_t page_bytes;

static bool is_3_10(void)
{
    return layout->version == 0x30a;
}

static const void *pointer_in(const void *memory, int offset)
{
    return *(const void *const *)((const char *)memory + offset);
}

static const void *part_of(const void *object, int offset)
{
    return pointer_in(object, longer_head + offset);
}

static int number_in(const void *object, int offset)
{
    return *(const int *)((const char *)object + longer_head + offset);
}

static bool is_mapped(const void *memory)
{
    return (uintptr_t)memory % sizeof(void *) == 0 &&
           msync((void *)((uintptr_t)memory & -page_bytes), 1, MS_ASYNC) == 0;
}

static bool may_read(const struct frame_walk *walk, const void *memory)
{
    return memory && (!walk->is_wary || is_mapped(memory));
}

/* From 3.14, the low bits of the pointer are flags. */
static const void *code_of(const void *frame)
{
    return (const void *)((uintptr_t)pointer_in(frame, layout->frame.code) & ~(uintptr_t)7);
}

static int offset_of(const void *frame, const void *code)
{
    if (is_3_10())
        return 2 * number_in(frame, layout->frame.instruction);
    if (layout->code.instructions == NONE)
        return PyUnstable_InterpreterFrame_GetLasti(frame);
    return (int)((const char *)pointer_in(frame, layout->frame.instruction) - (const char *)code -
                 layout->code.instructions);
}

/* The interpreter puts frames of its own between the program's. */
static bool is_source_code(const struct frame_walk *walk, const void *code)
{
    return may_read(walk, code) && part_of(code, OBJECT_TYPE) == PyCode_Type &&
           number_in(code, layout->code.first_line) > 0 &&
           part_of(part_of(code, layout->code.file), OBJECT_TYPE) == PyUnicode_Type;
}

struct frame_walk frames_of_thread(const void *state, bool is_wary)
{
    struct frame_walk walk = {.is_wary = is_wary};
    if (!layout || !state)
        return walk;
    walk.next = pointer_in(state, layout->thread.frame);
    if (layout->thread.through != NONE && may_read(&walk, walk.next))
        walk.next = pointer_in(walk.next, layout->thread.through);
    return walk;
}

bool frames_next(struct frame_walk *walk, struct python_frame *frame)
{
    while (may_read(walk, walk->next)) {
        const void *entry = walk->next, *data = entry;
        if (walk->is_traceback) {
            data = part_of(entry, TRACEBACK_FRAME);
            data = is_3_10() ? data : part_of(data, FRAME_DATA);
        }
        walk->next = walk->is_traceback ? part_of(entry, TRACEBACK_NEXT)
                                        : pointer_in(entry, layout->frame.caller);
        frame->code = code_of(data);
        if (!is_source_code(walk, frame->code))
            continue;
        frame->offset =
            walk->is_traceback ? number_in(entry, TRACEBACK_OFFSET) : offset_of(data, frame->code);
        return true;
    }
    return false;
}

/* ---- What a frame means ---- */

uint64_t frame_hash(struct python_frame frame)
{
    uint64_t hash =
        (uint64_t)number_in(frame.code, layout->code.first_line) << 32 | (uint32_t)frame.offset;
    hash = hash * UINT64_C(0x9e3779b97f4a7c15) +
           (uint64_t)PyObject_Hash(part_of(frame.code, layout->code.file));
    return hash * UINT64_C(0x9e3779b97f4a7c15) +
           (uint64_t)PyObject_Hash(part_of(frame.code, layout->code.lines));
}

/* An entry starts with a byte that has its top bit set, a form and a length. Two forms go on with a
 * signed number, in groups of six bits. */
static int lines_advanced_by(const unsigned char *entry)
{
    int form = *entry >> 3 & 15, number = 0, shift = 0;
    if (form != 13 && form != 14)
        return form == 11 || form == 12 ? form - 10 : 0;
    do {
        number |= (*++entry & 63) << shift;
        shift += 6;
    } while (*entry & 64);
    return number & 1 ? -(number >> 1) : number >> 1;
}

/* As PyCode_Addr2Line, which may take a lock in a free-threaded build. */
int frame_line(struct python_frame frame)
{
    const void *table = part_of(frame.code, layout->code.lines);
    const unsigned char *at = PyBytes_AsString(table), *end = at + PyBytes_Size(table);
    int line = number_in(frame.code, layout->code.first_line);
    for (int offset = 0; at < end && offset <= frame.offset; at += is_3_10() ? 2 : 1) {
        if (is_3_10()) {
            offset += at[0];
            line += at[1] == 128 ? 0 : (signed char)at[1];
        } else if (*at & 128) {
            offset += 2 * ((*at & 7) + 1);
            line += lines_advanced_by(at);
        }
    }
    return line;
}

/* As UTF-8. Python keeps the other bytes of a file's name as surrogates. */
static void copy_string(const void *string, char *text, size_t capacity)
{
    const char *end = text + capacity;
    for (ssize_t i = 0; i < PyUnicode_GetLength(string) && end - text > 4; i++) {
        unsigned letter = PyUnicode_ReadChar(string, i);
        bool is_byte = letter < 0x80 || (letter >= 0xdc80 && letter <= 0xdcff);
        int more = is_byte ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
        *text++ = (char)(is_byte ? letter : 0xff80U >> more | letter >> 6 * more);
        while (more--)
            *text++ = (char)(0x80 | (letter >> 6 * more & 63));
    }
    *text = '\0';
}

void frame_file(struct python_frame frame, char *text, size_t capacity)
{
    copy_string(part_of(frame.code, layout->code.file), text, capacity);
}

void frame_function(struct python_frame frame, char *text, size_t capacity)
{
    copy_string(part_of(frame.code, layout->code.function), text, capacity);
}

struct frame_walk frames_of_exception(const void *state, char *words, size_t capacity)
{
    struct frame_walk walk = {.is_traceback = true};
    if (!layout || !state)
        return walk;
    const void *handled = pointer_in(state, layout->thread.exception);
    const void *exception = pointer_in(handled, is_3_10() ? 8 : 0);
    if (!exception || exception == _Py_NoneStruct)
        return walk;
    walk.next = part_of(exception, EXCEPTION_TRACEBACK - (is_3_10() ? 8 : 0));
    if (walk.next == _Py_NoneStruct)
        walk.next = NULL;

    char message[160] = "";
    const void *arguments = part_of(exception, EXCEPTION_ARGUMENTS);
    const void *first =
        arguments && PyTuple_Size(arguments) == 1 ? PyTuple_GetItem(arguments, 0) : NULL;
    if (first && part_of(first, OBJECT_TYPE) == PyUnicode_Type)
        copy_string(first, message, sizeof message);
    for (char *letter = message; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = ' ';
    snprintf(words, capacity, "%.80s%s%s",
             (const char *)part_of(part_of(exception, OBJECT_TYPE), TYPE_NAME),
             *message ? ": " : "", message);
    return walk;
}

/* ---- Which Python is this? ---- */

static bool holds(void *object, int offset, const char *attribute)
{
    void *value = PyObject_GetAttrString(object, attribute);
    Py_DecRef(value);
    return value == part_of(object, offset);
}

/* Reads the running frame both ways, in case this build differs from the usual ones. */
static bool layout_is_true(void)
{
    void *running = PyEval_GetFrame(), *code = PyFrame_GetCode(running);
    Py_DecRef(code);
    struct frame_walk walk = frames_of_thread(PyGILState_GetThisThreadState(), true);
    struct python_frame frame;
    return (layout->version < 0x30c || PyUnstable_InterpreterFrame_GetLasti) &&
           holds(code, layout->code.file, "co_filename") &&
           holds(code, layout->code.function, "co_name") &&
           holds(code, layout->code.lines, "co_linetable") && may_read(&walk, walk.next) &&
           code_of(walk.next) == code && frames_next(&walk, &frame) &&
           frame_line(frame) == PyFrame_GetLineNumber(running);
}

void frames_learn_layout(void)
{
    /* The type is the last field of the head. */
    void *type = PyObject_GetAttrString(_Py_NoneStruct, "__class__");
    Py_DecRef(type);
    while (part_of(_Py_NoneStruct, OBJECT_TYPE) != type)
        longer_head += sizeof(void *);
    page_bytes = (uintptr_t)getpagesize();

    long version = PyLong_AsLong(PySys_GetObject("hexversion")) >> 16;
    for (size_t i = 0; i < LENGTH(layouts); i++)
        if (layouts[i].version == version)
            layout = &layouts[i];
    if (layout && !layout_is_true())
        layout = NULL;
}
