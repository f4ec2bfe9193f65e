/* The names are in the file's dynamic string table. Fortran's are in lower case, with a suffix. */
#include "instruments/check/imports.h"

#include <link.h>
#include <string.h>
#include <strings.h>

struct string_table {
    uintptr_t site;
    const char *start;
    size_t bytes;
};

static int find_table(struct dl_phdr_info *file, size_t size, void *argument)
{
    (void)size;
    struct string_table *table = argument;
    const ElfW(Dyn) *entry = NULL;
    bool holds_site = false;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++) {
        uintptr_t start = file->dlpi_addr + part->p_vaddr;
        holds_site |= part->p_type == PT_LOAD && table->site - start < part->p_memsz;
        if (part->p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)start;
    }
    for (; holds_site && entry && entry->d_tag != DT_NULL; entry++) {
        uintptr_t value = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRTAB) /* glibc has added the bias, and musl has not */
            table->start =
                (const char *)(value < file->dlpi_addr ? value + file->dlpi_addr : value);
        if (entry->d_tag == DT_STRSZ)
            table->bytes = value;
    }
    return holds_site;
}

static bool has_name(const struct string_table *table, const char *name, size_t length)
{
    for (size_t at = 0; at < table->bytes; at += strlen(table->start + at) + 1)
        /* The linker keeps only the longer of MPI_Win_sync and PMPI_Win_sync. */
        if (strncasecmp(table->start + at + (table->start[at] == 'P'), name, length) == 0)
            return true;
    return false;
}

static bool has_call(const struct string_table *table, enum call_id id)
{
    return has_name(table, call_table[id].name, strlen(call_table[id].name));
}

bool may_import_poll(call_site site)
{
    struct string_table table = {.site = site_address(site)};
    dl_iterate_phdr(find_table, &table);
    return has_call(&table, CALL_ID_WIN_SYNC) || has_call(&table, CALL_ID_IPROBE) ||
           !has_name(&table, "MPI_", strlen("MPI_"));
}
