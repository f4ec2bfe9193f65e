/* The C library has no hooks in it. So these stand before those of its functions to which programs
 * most often hand a buffer. */
#include "tools/wrappers/hooks/touch.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define REAL(name) extern __typeof__(name) __real_##name

REAL(memcpy);
REAL(memmove);
REAL(memset);
REAL(memcmp);
REAL(strlen);
REAL(strcmp);
REAL(strncmp);
REAL(strcpy);
REAL(strncpy);
REAL(puts);
REAL(fputs);
REAL(fread);
REAL(fwrite);

/* With the null at its end, if that is within `most` bytes. */
static size_t string_bytes(const char *string, size_t most)
{
    size_t length = strnlen(string, most);
    return length + (length < most);
}

#define TOUCH_STRING(string, most) TOUCH(string, string_bytes(string, most), TOUCH_LOAD)
#define WHOLE ((size_t)PTRDIFF_MAX)

void *__wrap_memcpy(void *to, const void *from, size_t bytes)
{
    TOUCH(from, bytes, TOUCH_LOAD);
    TOUCH(to, bytes, TOUCH_STORE);
    return __real_memcpy(to, from, bytes);
}

void *__wrap_memmove(void *to, const void *from, size_t bytes)
{
    TOUCH(from, bytes, TOUCH_LOAD);
    TOUCH(to, bytes, TOUCH_STORE);
    return __real_memmove(to, from, bytes);
}

void *__wrap_memset(void *to, int value, size_t bytes)
{
    TOUCH(to, bytes, TOUCH_STORE);
    return __real_memset(to, value, bytes);
}

int __wrap_memcmp(const void *one, const void *other, size_t bytes)
{
    TOUCH(one, bytes, TOUCH_LOAD);
    TOUCH(other, bytes, TOUCH_LOAD);
    return __real_memcmp(one, other, bytes);
}

size_t __wrap_strlen(const char *string)
{
    TOUCH_STRING(string, WHOLE);
    return __real_strlen(string);
}

int __wrap_strcmp(const char *one, const char *other)
{
    TOUCH_STRING(one, WHOLE);
    TOUCH_STRING(other, WHOLE);
    return __real_strcmp(one, other);
}

int __wrap_strncmp(const char *one, const char *other, size_t most)
{
    TOUCH_STRING(one, most);
    TOUCH_STRING(other, most);
    return __real_strncmp(one, other, most);
}

char *__wrap_strcpy(char *to, const char *from)
{
    TOUCH_STRING(from, WHOLE);
    TOUCH(to, string_bytes(from, WHOLE), TOUCH_STORE);
    return __real_strcpy(to, from);
}

char *__wrap_strncpy(char *to, const char *from, size_t bytes)
{
    TOUCH_STRING(from, bytes);
    TOUCH(to, bytes, TOUCH_STORE);
    return __real_strncpy(to, from, bytes);
}

int __wrap_puts(const char *string)
{
    TOUCH_STRING(string, WHOLE);
    return __real_puts(string);
}

int __wrap_fputs(const char *string, FILE *file)
{
    TOUCH_STRING(string, WHOLE);
    return __real_fputs(string, file);
}

size_t __wrap_fread(void *to, size_t size, size_t count, FILE *file)
{
    size_t items = __real_fread(to, size, count, file);
    TOUCH(to, size * items, TOUCH_STORE);
    return items;
}

size_t __wrap_fwrite(const void *from, size_t size, size_t count, FILE *file)
{
    TOUCH(from, size * count, TOUCH_LOAD);
    return __real_fwrite(from, size, count, file);
}

/* ---- printf and its kin ---- */

/* Follows the format's arguments to those of %s, as far as its conversions are the usual ones. */
static void touch_strings(const char *format, va_list arguments, const void *return_address)
{
    touch_observer *observer = *chalk_observer;
    va_list rest;
    va_copy(rest, arguments);
    for (const char *at = format; observer && (at = strchr(at, '%')); at++) {
        size_t most = WHOLE;
        for (at++; *at && strchr("-+ #'0123456789.*", *at); at++) {
            int given = *at == '*' ? va_arg(rest, int) : 0;
            if (*at == '.')
                most = 0;
            else if (most != WHOLE)
                most = *at != '*'  ? most * 10 + (size_t)(*at - '0')
                       : given < 0 ? WHOLE
                                   : (size_t)given;
        }
        at += strspn(at, "hljztL");
        if (*at == 's' && at[-1] != 'l') {
            const char *string = va_arg(rest, const char *);
            if (string)
                observer(string, string_bytes(string, most), TOUCH_LOAD, return_address);
        } else if (*at && strchr("diouxXcpns", *at)) {
            (void)va_arg(rest, long); /* each of these takes one such slot */
        } else if (*at && strchr("aAeEfFgG", *at)) {
            long double number = at[-1] == 'L' ? va_arg(rest, long double) : va_arg(rest, double);
            (void)number;
        } else if (*at != '%') {
            break;
        }
    }
    va_end(rest);
}

/* Leaves what the call returns in `length`. */
#define PRINT(call)                                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    touch_strings(format, arguments, __builtin_return_address(0));                                 \
    int length = call;                                                                             \
    va_end(arguments)

int __wrap_printf(const char *format, ...)
{
    PRINT(vprintf(format, arguments));
    return length;
}

int __wrap_fprintf(FILE *file, const char *format, ...)
{
    PRINT(vfprintf(file, format, arguments));
    return length;
}

int __wrap_sprintf(char *to, const char *format, ...)
{
    PRINT(vsprintf(to, format, arguments));
    TOUCH(to, length < 0 ? 0 : (size_t)length + 1, TOUCH_STORE);
    return length;
}

int __wrap_snprintf(char *to, size_t most, const char *format, ...)
{
    PRINT(vsnprintf(to, most, format, arguments));
    TOUCH(to, length < 0 ? 0 : (size_t)length < most ? (size_t)length + 1 : most, TOUCH_STORE);
    return length;
}
