/* Reads the dynamic section and symbols of a loaded object. */
#include "src/shm/foreign.h"

#include <stddef.h>

bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

bool has_mpi_name(const char *path)
{
    const char *name = file_name(path);
    return starts_with(name, "libmpi.so") || starts_with(name, "libmpich.so") ||
           is_standard_library(name);
}

bool is_standard_library(const char *path)
{
    return starts_with(file_name(path), "libmpi_abi.so");
}

/* What follows `prefix` in `text`, or null. Accepts null. */
static const char *after(const char *text, const char *prefix)
{
    for (; text && *prefix; prefix++)
        text = *text == *prefix ? text + 1 : NULL;
    return text;
}

bool is_mpich_library(const char *path, const char *language)
{
    const char *rest = after(file_name(path), "libmpi"), *in_debian = after(rest, "ch");
    rest = after(after(in_debian ? in_debian : rest, language), ".so.12");
    return rest && (!*rest || *rest == '.');
}

struct link_map object_of(const struct dl_phdr_info *info)
{
    struct link_map object = {.l_addr = info->dlpi_addr, .l_name = (char *)info->dlpi_name};
    for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++)
        if (part->p_type == PT_DYNAMIC)
            object.l_ld = (Elf64_Dyn *)(info->dlpi_addr + part->p_vaddr);
    return object;
}

uintptr_t dynamic_value(const struct link_map *object, int64_t tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static uintptr_t distance(uintptr_t one, uintptr_t other)
{
    return one > other ? one - other : other - one;
}

/* The loader may or may not have added the object's offset. The table is near the section. */
static const void *dynamic_table(const struct link_map *object, int64_t tag)
{
    uintptr_t value = dynamic_value(object, tag), moved = value + object->l_addr;
    uintptr_t section = (uintptr_t)object->l_ld;
    return (const void *)(value && distance(moved, section) < distance(value, section) ? moved
                                                                                       : value);
}

const char *dynamic_strings(const struct link_map *object)
{
    return dynamic_table(object, DT_STRTAB);
}

static bool is_definition(const struct link_map *object, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = (const Elf64_Sym *)dynamic_table(object, DT_SYMTAB) + index;
    const char *text = dynamic_strings(object) + symbol->st_name;
    return symbol->st_shndx != SHN_UNDEF && starts_with(text, name) && starts_with(name, text);
}

bool defines_symbol(const struct link_map *object, const char *name)
{
    const uint32_t *table = dynamic_table(object, DT_GNU_HASH);
    if (!table) {
        /* The older kind of table counts the symbols in its second word. */
        table = dynamic_table(object, DT_HASH);
        for (uint32_t index = 0; table && index < table[1]; index++)
            if (is_definition(object, index, name))
                return true;
        return false;
    }
    uint32_t hash = 5381, bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    /* A bucket is a run of symbols. The lowest bit of a symbol's hash marks the end of its run. */
    const uint32_t *buckets = table + 4 + 2 * (size_t)filter_words,
                   *hashes = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t other = hashes[index - first_hashed];
        if ((other | 1) == (hash | 1) && is_definition(object, index, name))
            return true;
        if (other & 1)
            break;
    }
    return false;
}

bool needs_library(const struct link_map *object, bool (*is_named_so)(const char *name))
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && is_named_so(dynamic_strings(object) + entry->d_un.d_val))
            return true;
    return false;
}

bool is_foreign_mpi(const struct link_map *object)
{
    /* MPI_Init alone would be a profiling library, or a serial stand-in such as MUMPS has. */
    if (!has_mpi_name(object->l_name) && !defines_symbol(object, "PMPI_Init"))
        return false;
    const char *strings = dynamic_strings(object);
    for (size_t at = 0, length = dynamic_value(object, DT_STRSZ); at < length; at++)
        if (starts_with(strings + at, OWN_SYMBOL_PREFIX))
            return false;
    return true;
}
