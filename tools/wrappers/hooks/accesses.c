/* Plain loads and stores: GCC calls ThreadSanitizer's hooks, and Clang AddressSanitizer's. */
#include "tools/wrappers/hooks/touch.h"

/* Another library of the standard ABI lacks it, and the program runs there too. */
#pragma weak chalk_attach_hooks

static touch_observer *const volatile nobody;
touch_observer *const volatile *chalk_observer = &nobody;

static __attribute__((constructor(101))) void attach(void)
{
    if (chalk_attach_hooks)
        chalk_observer = chalk_attach_hooks();
}

#define HOOK(name, bytes, how)                                                                     \
    void name(const void *address)                                                                 \
    {                                                                                              \
        TOUCH(address, bytes, how);                                                                \
    }

#define HOOKS(bytes)                                                                               \
    HOOK(__tsan_read##bytes, bytes, TOUCH_LOAD)                                                    \
    HOOK(__tsan_write##bytes, bytes, TOUCH_STORE)                                                  \
    HOOK(__tsan_volatile_read##bytes, bytes, TOUCH_LOAD | TOUCH_POLL)                              \
    HOOK(__tsan_volatile_write##bytes, bytes, TOUCH_STORE)                                         \
    HOOK(__asan_load##bytes##_noabort, bytes, TOUCH_LOAD)                                          \
    HOOK(__asan_store##bytes##_noabort, bytes, TOUCH_STORE)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)
HOOK(__tsan_vptr_update, sizeof(void *), TOUCH_STORE)

#define RANGE_HOOK(name, how)                                                                      \
    void name(const void *address, size_t bytes)                                                   \
    {                                                                                              \
        TOUCH(address, bytes, how);                                                                \
    }

RANGE_HOOK(__tsan_read_range, TOUCH_LOAD)
RANGE_HOOK(__tsan_write_range, TOUCH_STORE)
RANGE_HOOK(__asan_loadN_noabort, TOUCH_LOAD)
RANGE_HOOK(__asan_storeN_noabort, TOUCH_STORE)

/* Compilers and libraries tell a sanitizer more than is of use here. */
#define UNUSED_HOOK(name)                                                                          \
    void name(void)                                                                                \
    {                                                                                              \
    }

UNUSED_HOOK(__tsan_init)
UNUSED_HOOK(__tsan_func_entry)
UNUSED_HOOK(__tsan_func_exit)
UNUSED_HOOK(__asan_handle_no_return)
UNUSED_HOOK(__asan_before_dynamic_init)
UNUSED_HOOK(__asan_after_dynamic_init)
UNUSED_HOOK(__asan_poison_memory_region)
UNUSED_HOOK(__asan_unpoison_memory_region)
UNUSED_HOOK(__sanitizer_annotate_contiguous_container)
UNUSED_HOOK(__sanitizer_annotate_double_ended_contiguous_container)
