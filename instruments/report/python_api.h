/* The parts of CPython's C interface that Chalk uses. They are weak symbols, null in any other
 * process, so Chalk needs neither Python's headers nor its library. */
#ifndef CHALK_REPORT_PYTHON_API_H
#define CHALK_REPORT_PYTHON_API_H

#include <sys/types.h>

#define WEAK __attribute__((weak))

/* ---- These need no lock ---- */

WEAK extern char PyCode_Type[], PyUnicode_Type[], _Py_NoneStruct[];

WEAK int Py_IsInitialized(void);
WEAK int PyGILState_Ensure(void);
WEAK void *PyGILState_GetThisThreadState(void);
WEAK int PyUnstable_InterpreterFrame_GetLasti(const void *frame); /* from 3.12 */

/* Given a string, bytes or a tuple, these only read it. A hash is kept once it is known. */
WEAK ssize_t PyObject_Hash(const void *object);
WEAK ssize_t PyUnicode_GetLength(const void *string);
WEAK unsigned PyUnicode_ReadChar(const void *string, ssize_t position);
WEAK ssize_t PyBytes_Size(const void *bytes);
WEAK const unsigned char *PyBytes_AsString(const void *bytes);
WEAK ssize_t PyTuple_Size(const void *tuple);
WEAK void *PyTuple_GetItem(const void *tuple, ssize_t position);

/* ---- These need the interpreter's lock ---- */

struct python_method {
    const char *name;
    void *(*function)(void *self, void *arguments);
    int flags;
    const char *help;
};

#define METH_VARARGS 1
#define Py_file_input 257

WEAK void PyGILState_Release(int state);
WEAK void *PyInterpreterState_Get(void);
WEAK void *PyEval_GetFrame(void);
WEAK void *PyFrame_GetCode(void *frame);
WEAK int PyFrame_GetLineNumber(void *frame);
WEAK int PySys_AddAuditHook(int (*hook)(const char *, void *, void *), void *data);
WEAK void *PySys_GetObject(const char *name);
WEAK void *Py_CompileString(const char *source, const char *file, int start);
WEAK void *PyEval_EvalCode(void *code, void *globals, void *locals);
WEAK void *PyCFunction_NewEx(const struct python_method *method, void *self, void *module);
WEAK void *Py_BuildValue(const char *format, ...);
WEAK int PyArg_ParseTuple(void *arguments, const char *format, ...);
WEAK void *PyDict_GetItemString(void *dictionary, const char *key);
WEAK void *PyObject_CallFunction(void *function, const char *format, ...);
WEAK void *PyObject_GetAttrString(void *object, const char *name);
WEAK long PyLong_AsLong(void *number);
WEAK void PyErr_Clear(void);
WEAK void Py_DecRef(void *object);

#endif
