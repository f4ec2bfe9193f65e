/* Opens the loaded files. Debug information that is in another file or on a server is not used. */
#include "instruments/memory/files.h"

#include "instruments/memory/frames.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct loaded_file *loaded_files;

static void add_symbol(struct data_symbols *symbols, struct data_symbol symbol)
{
    if ((symbols->count & (symbols->count - 1)) == 0)
        symbols->items = reallocate(symbols->items, MAX(2 * symbols->count, 1), sizeof symbol);
    symbols->items[symbols->count++] = symbol;
}

/* Of those at one address, the largest comes last. */
static int compare_symbols(const void *left, const void *right)
{
    const struct data_symbol *first = left, *second = right;
    if (first->start != second->start)
        return first->start > second->start ? 1 : -1;
    return (first->bytes > second->bytes) - (first->bytes < second->bytes);
}

static void sort_symbols(struct data_symbols *symbols)
{
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof *symbols->items, compare_symbols);
}

struct data_symbol *symbol_before(const struct data_symbols *symbols, uintptr_t address)
{
    size_t low = 0, high = symbols->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (symbols->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &symbols->items[low - 1] : NULL;
}

static void read_symbols(struct loaded_file *file, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = dw.elf64_getshdr(section);
        const Elf_Data *data =
            header && header->sh_type == SHT_SYMTAB ? dw.elf_getdata(section, NULL) : NULL;
        for (size_t i = 0; data && i < data->d_size / sizeof(Elf64_Sym); i++) {
            const Elf64_Sym *symbol = (const Elf64_Sym *)data->d_buf + i;
            const char *name = ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size
                                   ? dw.elf_strptr(elf, header->sh_link, symbol->st_name)
                                   : NULL;
            if (name)
                add_symbol(&file->symbols, (struct data_symbol){symbol->st_value + file->bias,
                                                                symbol->st_size, .name = name});
        }
    }
    sort_symbols(&file->symbols);
}

/* Those of functions and of COMMON blocks belong to their scopes. */
static void read_globals(struct loaded_file *file, Dwarf_Die *parent)
{
    Dwarf_Die entry;
    EACH_CHILD(entry, parent)
    {
        int tag = dw.dwarf_tag(&entry);
        if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_common_block)
            read_globals(file, &entry);
        if (tag != DW_TAG_variable)
            continue;
        struct location at =
            locate(&entry, DW_AT_location, &(struct surroundings){.bias = file->bias});
        const char *name = entry_string(&entry, DW_AT_name);
        if (at.kind == LOCATION_MEMORY && name)
            add_symbol(&file->globals, (struct data_symbol){at.word, 0, name, entry, NULL});
    }
}

static void read_file(struct loaded_file *file)
{
    int descriptor = open(*file->path ? file->path : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    Elf *elf = dw.elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf) {
        read_symbols(file, elf);
        file->debug_info = dw.dwarf_begin_elf(elf, DWARF_C_READ, NULL);
        file->unwinding = dw.dwarf_getcfi_elf(elf);
        dw.elf_cntl(elf, ELF_C_FDDONE);
    }
    close(descriptor);
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         file->debug_info &&
         dw.dwarf_get_units(file->debug_info, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        read_globals(file, &entry);
    sort_symbols(&file->globals);
}

struct file_search {
    uintptr_t address, bias;
    const char *path;
};

static int look_in_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    (void)size;
    struct file_search *search = argument;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD &&
            search->address - (file->dlpi_addr + part->p_vaddr) < part->p_memsz)
            *search = (struct file_search){search->address, file->dlpi_addr, file->dlpi_name};
    return search->path != NULL;
}

const struct loaded_file *loaded_file_at(uintptr_t address)
{
    struct file_search search = {.address = address};
    if (!dl_iterate_phdr(look_in_file, &search) || !libdw_load())
        return NULL;
    for (const struct loaded_file *file = loaded_files; file; file = file->next)
        if (file->bias == search.bias && strcmp(file->path, search.path) == 0)
            return file;
    struct loaded_file file = {loaded_files, format_string("%s", search.path), .bias = search.bias};
    read_file(&file);
    return loaded_files = duplicate(&file, 1, sizeof file);
}
