/* C++'s `stream << text`, which is in its library. Only a program that calls it links this file. */
#include "tools/wrappers/hooks/touch.h"

#include <stdint.h>
#include <string.h>

void *__real__ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc(void *stream,
                                                                     const char *text);

void *__wrap__ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc(void *stream, const char *text)
{
    TOUCH(text, text ? strnlen(text, PTRDIFF_MAX) + 1 : 0, TOUCH_LOAD);
    return __real__ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc(stream, text);
}
