/* Reads the symbol tables of an archive's members, and of the program. */
#include "instruments/report/archives.h"

#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_part {
    const char *start;
    size_t size;
};

struct symbols {
    size_t count;
    struct symbol {
        const char *name;
        uint64_t address, size;
    } * at;
};

/* Empty if it cannot be read. */
static struct file_part map_file(const char *path)
{
    struct stat facts;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (struct file_part){"", 0};
    void *start = fstat(file, &facts)
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return start == MAP_FAILED ? (struct file_part){"", 0}
                               : (struct file_part){start, (size_t)facts.st_size};
}

/* Empty unless it lies within the whole. */
static struct file_part part_of(struct file_part whole, uint64_t offset, uint64_t size)
{
    bool fits = offset <= whole.size && size <= whole.size - offset;
    return fits ? (struct file_part){whole.start + offset, size} : (struct file_part){"", 0};
}

/* A copy, since an archive does not align its members. */
static bool read_record(struct file_part whole, uint64_t offset, void *record, size_t size)
{
    struct file_part part = part_of(whole, offset, size);
    memcpy(record, part.start, part.size);
    return part.size;
}

static void add_functions(struct file_part table, struct file_part names, struct symbols *symbols)
{
    if (!names.size || names.start[names.size - 1])
        return;
    Elf64_Sym entry;
    symbols->at = reallocate(symbols->at, symbols->count + table.size / sizeof entry + 1,
                             sizeof *symbols->at);
    for (size_t at = 0; read_record(table, at, &entry, sizeof entry); at += sizeof entry)
        if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_size && entry.st_name < names.size)
            symbols->at[symbols->count++] =
                (struct symbol){names.start + entry.st_name, entry.st_value, entry.st_size};
}

static void read_object(struct file_part object, struct symbols *symbols)
{
    Elf64_Ehdr header;
    Elf64_Shdr table, names;
    if (!read_record(object, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    for (size_t i = 0; i < header.e_shnum; i++)
        if (read_record(object, header.e_shoff + i * sizeof table, &table, sizeof table) &&
            table.sh_type == SHT_SYMTAB &&
            read_record(object, header.e_shoff + table.sh_link * sizeof names, &names,
                        sizeof names))
            add_functions(part_of(object, table.sh_offset, table.sh_size),
                          part_of(object, names.sh_offset, names.sh_size), symbols);
}

static void read_archive(struct file_part archive, struct symbols *symbols)
{
    if (archive.size < SARMAG || memcmp(archive.start, ARMAG, SARMAG) != 0)
        return;
    struct ar_hdr member;
    for (size_t at = SARMAG; read_record(archive, at, &member, sizeof member);) {
        char digits[sizeof member.ar_size + 1] = "";
        memcpy(digits, member.ar_size, sizeof member.ar_size);
        struct file_part object = part_of(archive, at + sizeof member, strtoull(digits, NULL, 10));
        read_object(object, symbols);
        at += sizeof member + ROUND_UP(object.size, 2);
    }
}

static int compare_names(const void *left, const void *right)
{
    const struct symbol *first = left, *second = right;
    int order = strcmp(first->name, second->name);
    return order ? order : (first->size > second->size) - (first->size < second->size);
}

static int compare_addresses(const void *left, const void *right)
{
    const struct symbol *first = left, *second = right;
    return (first->address > second->address) - (first->address < second->address);
}

/* Neighbours share a range, so there are few. */
static void add_ranges(struct symbols theirs, struct symbols all, struct code_ranges *ranges)
{
    qsort(theirs.at, theirs.count, sizeof *theirs.at, compare_names);
    qsort(all.at, all.count, sizeof *all.at, compare_addresses);
    bool was_theirs = false;
    for (const struct symbol *function = all.at; function < all.at + all.count; function++) {
        bool is_theirs =
            bsearch(function, theirs.at, theirs.count, sizeof *theirs.at, compare_names);
        if (is_theirs && !was_theirs) {
            ranges->at = reallocate(ranges->at, (size_t)++ranges->count, sizeof *ranges->at);
            ranges->at[ranges->count - 1].start = function->address;
        }
        if (is_theirs)
            ranges->at[ranges->count - 1].end = function->address + function->size;
        was_theirs = is_theirs;
    }
}

void find_code_of_archive(const char *path, struct code_ranges *ranges)
{
    struct file_part files[] = {map_file(path), map_file("/proc/self/exe")};
    struct symbols theirs = {0}, all = {0};
    read_archive(files[0], &theirs);
    read_object(files[1], &all);
    if (theirs.count && all.count)
        add_ranges(theirs, all, ranges);
    free(theirs.at);
    free(all.at);
    for (size_t i = 0; i < LENGTH(files); i++)
        if (files[i].size)
            munmap((void *)files[i].start, files[i].size);
}
