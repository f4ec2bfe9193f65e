/* Assertions for test programs. A failure prints the place, the rank and the values, and aborts. */
#ifndef CHALK_TESTS_CHECK_H
#define CHALK_TESTS_CHECK_H

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAIL(...) check_failed(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))

/* For integers, handles and pointers. */
#define CHECK_EQ(actual, expected)                                                                 \
    check_integers(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    check_reals(__FILE__, __LINE__, #actual, (actual), (expected), (tolerance))
#define CHECK_STR(actual, expected) check_text(__FILE__, __LINE__, #actual, (actual), (expected), 0)
#define CHECK_CONTAINS(actual, part) check_text(__FILE__, __LINE__, #actual, (actual), (part), 1)

/* For calls under MPI_ERRORS_RETURN. */
#define CHECK_OK(call) CHECK_CLASS(call, MPI_SUCCESS)
#define CHECK_CLASS(call, error_class) check_class(__FILE__, __LINE__, #call, (call), (error_class))
#define CHECK_REFUSED(call, error_class, words)                                                    \
    check_refused(__FILE__, __LINE__, #call, (call), (error_class), (words))

__attribute__((noreturn, format(printf, 3, 4), unused)) static void
check_failed(const char *file, int line, const char *format, ...)
{
    int started = 0, finished = 0, rank = -1;
    PMPI_Initialized(&started);
    PMPI_Finalized(&finished);
    if (started && !finished)
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    va_list values;
    va_start(values, format);
    fprintf(stderr, "%s:%d: rank %d: ", file, line, rank);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    abort();
}

static inline void check_integers(const char *file, int line, const char *what, long long actual,
                                  long long expected)
{
    if (actual != expected)
        check_failed(file, line, "%s is %lld, not %lld", what, actual, expected);
}

static inline void check_reals(const char *file, int line, const char *what, double actual,
                               double expected, double tolerance)
{
    if (!(actual >= expected - tolerance && actual <= expected + tolerance))
        check_failed(file, line, "%s is %.17g, not %.17g", what, actual, expected);
}

static inline void check_text(const char *file, int line, const char *what, const char *actual,
                              const char *expected, int part_is_enough)
{
    if (part_is_enough ? !strstr(actual, expected) : strcmp(actual, expected) != 0)
        check_failed(file, line, "%s is \"%s\", %s \"%s\"", what, actual,
                     part_is_enough ? "without" : "not", expected);
}

static inline void check_class(const char *file, int line, const char *what, int code, int expected)
{
    int actual = MPI_SUCCESS, length;
    char text[MPI_MAX_ERROR_STRING];
    if (code != MPI_SUCCESS)
        PMPI_Error_class(code, &actual);
    if (actual == expected)
        return;
    PMPI_Error_string(code, text, &length);
    check_failed(file, line, "%s gave class %d (%s), not %d", what, actual, text, expected);
}

static inline void check_refused(const char *file, int line, const char *what, int code,
                                 int expected, const char *words)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    check_class(file, line, what, code, expected);
    PMPI_Error_string(code, text, &length);
    check_text(file, line, "the error's text", text, words, 1);
}

#endif
