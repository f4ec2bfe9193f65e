/* Stands in front of the real mpi.h while mpicc looks for mistakes in buffers.
 *
 * That is a compilation of its own, to assembly that is never assembled. Each call with a buffer
 * leaves two lines of facts in it, which judge.awk reads. Code that the compiler knows to be dead
 * leaves none. A file that these macros break, say by defining MPI_Send, just gets no warnings.
 */
#pragma once
#pragma GCC system_header
#include_next <mpi.h>

/* The types of item that judge.awk knows, by their place in its list. */
#define CHALK_ITEMS(X)                                                                             \
    X(char, 1)                                                                                     \
    X(signed char, 2)                                                                              \
    X(unsigned char, 3)                                                                            \
    X(CHALK_BOOL, 4)                                                                               \
    X(short, 5)                                                                                    \
    X(unsigned short, 6)                                                                           \
    X(int, 7)                                                                                      \
    X(unsigned, 8)                                                                                 \
    X(long, 9)                                                                                     \
    X(unsigned long, 10)                                                                           \
    X(long long, 11)                                                                               \
    X(unsigned long long, 12)                                                                      \
    X(float, 13)                                                                                   \
    X(double, 14)                                                                                  \
    X(long double, 15)                                                                             \
    X(float _Complex, 16)                                                                          \
    X(double _Complex, 17)                                                                         \
    X(long double _Complex, 18)
#define CHALK_CONTAINER 19
#define CHALK_POINTER 100 /* added once for each star */

#ifdef __cplusplus
extern "C++" {
#define CHALK_BOOL bool

/* Only the size of a result matters: it is the item's number, plus one. */
template <class T> char (&chalk_class(typename T::allocator_type *))[CHALK_CONTAINER + 1];
template <class T> char (&chalk_class(...))[1];

template <int N> struct chalk_number {
    enum {
        value = N
    };
};
template <class T> struct chalk_item : chalk_number<sizeof(chalk_class<T>(0)) - 1> {
};
template <class T> struct chalk_item<T *> : chalk_number<chalk_item<T>::value + CHALK_POINTER> {
};
template <class T> struct chalk_item<const T> : chalk_item<T> {
};
template <class T, unsigned long N> struct chalk_item<T[N]> : chalk_item<T> {
};
template <class T, unsigned long N> struct chalk_item<const T[N]> : chalk_item<T> {
};
#define CHALK_CASE(type, number)                                                                   \
    template <> struct chalk_item<type> : chalk_number<number> {                                   \
    };
CHALK_ITEMS(CHALK_CASE)

template <class T> char (&chalk_buffer(T *))[chalk_item<T>::value + 1];
char (&chalk_buffer(...))[1];
}

/* A template may choose its datatype by a test that only the optimiser or the run decides. */
#define CHALK_IN_TEMPLATE CHALK_KNOWN(__PRETTY_FUNCTION__[sizeof __PRETTY_FUNCTION__ - 2] == ']', 1)
#define CHALK_FIND_ITEM(buffer)                                                                    \
    enum {                                                                                         \
        chalk_found = sizeof(chalk_buffer(buffer)) - 1                                             \
    }
#else
#define CHALK_BOOL _Bool
#define CHALK_IN_TEMPLATE 0

#define CHALK_CASE(type, number)                                                                   \
    type:                                                                                          \
    number, type * : number + CHALK_POINTER, const type * : number + CHALK_POINTER,

/* From a pointer to arrays, a pointer to their elements. Any other pointer stays as it is. */
#define CHALK_PEEL(pointer)                                                                        \
    __builtin_choose_expr(                                                                         \
        __builtin_types_compatible_p(__typeof__(*pointer), __typeof__((void)0, *pointer)),         \
        pointer, ((void)0, *pointer))

#define CHALK_FIND_ITEM(buffer)                                                                      \
    __typeof__(1 ? (buffer) : (void *)0) chalk_0 = 0;                                                \
    __typeof__(_Generic(chalk_0, void * : "", const void * : "", volatile void * : "", default     \
                        : chalk_0) + 0) chalk_1 = 0; \
    __typeof__(CHALK_PEEL(chalk_1)) chalk_2 = 0;                                                     \
    __typeof__(CHALK_PEEL(chalk_2)) chalk_3 = 0;                                                     \
    __typeof__(CHALK_PEEL(chalk_3)) chalk_4 = 0;                                                     \
    enum {                                                                                           \
        chalk_found = _Generic(*chalk_4, CHALK_ITEMS(CHALK_CASE) default : 0)                        \
    }
#endif

/* Clang must settle what is constant as it parses. GCC may go on to propagate constants. */
#ifdef __clang__
#define CHALK_KNOWN(value, otherwise)                                                              \
    __builtin_choose_expr(__builtin_constant_p(value), value, otherwise)
#else
#define CHALK_KNOWN(value, otherwise) (__builtin_constant_p(value) ? (value) : (otherwise))
#endif

/* The bytes from an address to the end of its whole object; negative if unknown or vast. */
#define CHALK_ROOM(buffer)                                                                         \
    CHALK_KNOWN(CHALK_CLAMP(__builtin_object_size((const void *)(buffer), 0)), -1)
#define CHALK_CLAMP(size) ((size) >> 31 ? -1 : (int)(size))

/* An expression that leaves the facts. `unused` says that the call ignores this buffer, and `where`
 * is "all", or "some" if it matters on only some of the ranks. */
#define CHALK_NOTE(call, where, text, buffer, count, datatype, unused)                             \
    __extension__({                                                                                \
        CHALK_FIND_ITEM(buffer);                                                                   \
        __asm__ __volatile__("chalk-call\t" call "\t" where "\t" text "\t" __FILE__);              \
        __asm__ __volatile__("chalk-facts %c0 %c1 %c2 %c3 %c4 %c5"                                 \
                             :                                                                     \
                             : "i"(__builtin_LINE()), "i"(chalk_found),                            \
                               "i"((int)CHALK_KNOWN((long)(datatype), 0)),                         \
                               "i"((int)CHALK_KNOWN((long)(count), -1)), "i"(CHALK_ROOM(buffer)),  \
                               "i"(CHALK_IN_TEMPLATE | unused));                                   \
    })

#include "buffer_calls.h"
