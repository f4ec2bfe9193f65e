/* Asks the loader, the heap, the thread library and the unwinder about addresses. See origin.h. */
#include "bindings/fortran/origin.h"

#include "src/base/support.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

/* ---- Loaded objects ---- */

struct loaded_object {
    uintptr_t address; /* the one to look for */
    const char *path;
    uintptr_t start;
    unsigned long long unloads; /* after one, another object may have the same start */
};

static int holds_address(struct dl_phdr_info *info, size_t size, void *argument)
{
    struct loaded_object *object = argument;
    (void)size;
    for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        bool is_per_thread = part->p_type == PT_TLS && info->dlpi_tls_data;
        uintptr_t start =
            is_per_thread ? (uintptr_t)info->dlpi_tls_data : info->dlpi_addr + part->p_vaddr;
        if ((is_per_thread || part->p_type == PT_LOAD) && object->address - start < part->p_memsz) {
            bool is_program = !info->dlpi_name || !info->dlpi_name[0];
            object->path = is_program ? "/proc/self/exe" : info->dlpi_name;
            object->start = start;
            object->unloads = info->dlpi_subs;
            return true;
        }
    }
    return false;
}

bool is_static(const void *address)
{
    return dl_iterate_phdr(holds_address, &(struct loaded_object){.address = (uintptr_t)address});
}

static bool read_at(int file, void *memory, size_t bytes, uint64_t offset)
{
    return pread(file, memory, bytes, (off_t)offset) == (ssize_t)bytes;
}

/* Reads an ELF file's .comment section, where each compiler signs. Gives its size, or 0. */
static size_t read_comment(int file, char *text, size_t room)
{
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    if (!read_at(file, &header, sizeof(header), 0) ||
        !read_at(file, &names, sizeof(names), header.e_shoff + header.e_shstrndx * sizeof(names)))
        return 0;
    for (size_t i = 0; i < header.e_shnum; i++) {
        char name[sizeof(".comment")];
        if (read_at(file, &section, sizeof(section), header.e_shoff + i * sizeof(section)) &&
            read_at(file, name, sizeof(name), names.sh_offset + section.sh_name) &&
            memcmp(name, ".comment", sizeof(name)) == 0)
            return section.sh_size < room && read_at(file, text, section.sh_size, section.sh_offset)
                       ? section.sh_size
                       : 0;
    }
    return 0;
}

/* A signature is "GCC: (Debian 12.2.0-14) 12.2.0". */
static struct gcc_versions read_versions(const char *path)
{
    struct gcc_versions versions = {0, 0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return versions;
    char text[4096] = "";
    size_t size = read_comment(file, text, sizeof(text));
    close(file);
    for (const char *line = text; line < text + size; line += strlen(line) + 1) {
        const char *number = strstr(line, ") ");
        int version = strncmp(line, "GCC: (", 6) == 0 && number ? atoi(number + 2) : 0;
        /* Red Hat's C library, which conda's compilers use too, signs its start-up code. */
        if (version < 10 || strstr(line, "(Red Hat 11."))
            continue;
        versions.oldest = versions.oldest ? MIN(versions.oldest, version) : version;
        versions.newest = MAX(versions.newest, version);
    }
    return versions;
}

struct gcc_versions gcc_versions_at(const void *code)
{
    static _Thread_local struct loaded_object last;
    static _Thread_local struct gcc_versions versions;
    struct loaded_object object = {.address = (uintptr_t)code};
    if (!dl_iterate_phdr(holds_address, &object))
        return (struct gcc_versions){0, 0};
    if (object.start != last.start || object.unloads != last.unloads) {
        versions = read_versions(object.path);
        last = object;
    }
    return versions;
}

/* ---- The heap ---- */

/* 0 if it cannot be read. */
static size_t word_at(uintptr_t address)
{
    size_t word;
    struct iovec local = {&word, sizeof word}, remote = {(void *)address, sizeof word};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == sizeof word ? word : 0;
}

/* The word before a block has its size, a multiple of 16, and flags. The same word of the next
 * block confirms that this one is in use. */
bool starts_heap_block(const void *address, size_t bytes, size_t limit)
{
    enum {
        PREVIOUS_IN_USE = 1,
        MAPPED_ALONE = 2,
        NO_FLAG = 8,
        MOST_SLACK = 48
    };
    uintptr_t start = (uintptr_t)address;
    size_t header = start % 16 ? 0 : word_at(start - 8), room = header / 16 * 16 - 8;
    if (header & NO_FLAG || room < bytes || room >= limit)
        return false;
    if (header & MAPPED_ALONE)
        return start % (size_t)getpagesize() == 16;
    return room < bytes + MOST_SLACK &&
           (word_at(start + room) & (NO_FLAG | PREVIOUS_IN_USE)) == PREVIOUS_IN_USE;
}

/* ---- The stack, which grows downward ---- */

bool is_on_stack(const void *address)
{
    static _Thread_local void *bottom;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        if (pthread_attr_getstack(&attributes, &bottom, &size) != 0)
            size = 0;
        pthread_attr_destroy(&attributes);
    }
    /* The heap can grow into the unused part of a stack that has no limit. */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    uintptr_t there = (uintptr_t)address - (uintptr_t)bottom;
    return here < there && there < size;
}

struct frame_search {
    uintptr_t return_address;
    uintptr_t start, end;
};

/* For each procedure, the unwinder gives the stack pointer that it had at its call. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct frame_search *search = argument;
    if (search->start) {
        search->end = _Unwind_GetCFA(context);
        return _URC_END_OF_STACK;
    }
    if (_Unwind_GetIP(context) == search->return_address)
        search->start = _Unwind_GetCFA(context);
    return _URC_NO_REASON;
}

bool is_in_frame_of(const void *return_address, const void *address)
{
    struct frame_search search = {.return_address = (uintptr_t)return_address};
    _Unwind_Backtrace(visit_frame, &search);
    return search.start <= (uintptr_t)address && (uintptr_t)address < search.end;
}
