/* Reads debug information. Each file is opened once, and each address in it looked up once. */
#include "tools/mpiexec/report/places.h"

#include "instruments/report/records.h"
#include "src/shm/foreign.h"
#include "tools/mpiexec/launch/ranks.h"

#include <ctype.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct binary {
    struct binary *next;
    char *path;
    Dwfl *session;
    Dwfl_Module *module; /* null if the file cannot be read */
    void *answers;       /* a tree for tsearch */
};

struct answer {
    uint64_t address;
    struct place place;
};

static struct binary *binaries;

/* libdw's own search may ask a server, and would add the C library's lines to every backtrace. */
static int find_no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *path, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base;
    (void)path, (void)link, (void)checksum, (void)found;
    return -1;
}

static struct binary *open_binary(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_other_file};
    for (struct binary *known = binaries; known; known = known->next)
        if (strcmp(known->path, path) == 0)
            return known;
    struct binary binary = {binaries, format_string("%s", path), .session = dwfl_begin(&callbacks)};
    binary.module = dwfl_report_elf(binary.session, path, path, -1, 0, true);
    dwfl_report_end(binary.session, NULL, NULL);
    return binaries = duplicate(&binary, 1, sizeof binary);
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Null unless one of the two starts at the root. Where mpiexec runs says nothing about it. */
static const char *whole_path(const char *folder, const char *file)
{
    return *file == '/'               ? format_string("%s", file)
           : folder && *folder == '/' ? format_string("%s/%s", folder, file)
                                      : NULL;
}

static const char *compile_folder(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    return dwarf_formstring(
        dwarf_attr(dwarf_diecu(entry, &unit, NULL, NULL), DW_AT_comp_dir, &attribute));
}

static void set_line(struct place *place, Dwarf_Die *entry, const char *file, int line)
{
    if (!file || line <= 0)
        return;
    place->file = file;
    place->source = whole_path(compile_folder(entry), file);
    place->line = line;
    place->text = format_string("%s:%d", last_part(file), line);
}

static Dwarf_Word number_in(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

/* Goes down through the entries that hold the address. Each inlined function pushes the place so
 * far outward. dwarf_getscopes would miss the procedures of Fortran's modules. */
static void find_functions(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Files *files,
                           struct place *place)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        bool holds = dwarf_haspc(&entry, address) > 0;
        if (holds && tag == DW_TAG_inlined_subroutine) {
            struct place caller = *place;
            set_line(&caller, &entry,
                     dwarf_filesrc(files, number_in(&entry, DW_AT_call_file), NULL, NULL),
                     (int)number_in(&entry, DW_AT_call_line));
            place->inlined_at = duplicate(&caller, 1, sizeof caller);
        }
        if (holds && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine))
            place->function = dwarf_diename(&entry);
        if (holds || tag == DW_TAG_module || tag == DW_TAG_namespace || tag == DW_TAG_subprogram)
            find_functions(&entry, address, files, place);
    }
}

/* Clang writes no index of addresses, so this asks each unit. */
static void find_line(Dwfl_Module *module, Dwarf_Addr address, struct place *place)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
        Dwarf_Line *row =
            dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : NULL;
        Dwarf_Files *files;
        int line;
        if (row && dwarf_lineno(row, &line) == 0 && dwarf_getsrcfiles(unit, &files, NULL) == 0) {
            set_line(place, unit, dwarf_linesrc(row, NULL, NULL), line);
            find_functions(unit, address - bias, files, place);
            return;
        }
    }
}

/* The names come from the build. */
static enum own_library library_at(const char *path)
{
    const char *name = last_part(path);
    if (is_mpich_library(name, "") || is_mpich_library(name, "fort") ||
        is_mpich_library(name, "cxx"))
        return IN_MPICH_BINDINGS;
    return starts_with(name, CORE_LIBRARY)      ? IN_CORE
           : starts_with(name, FORTRAN_LIBRARY) ? IN_FORTRAN_BINDINGS
           : starts_with(name, JAVA_LIBRARY)    ? IN_JAVA_BINDINGS
                                                : NOT_IN_CHALK;
}

/* In a program that was linked statically. tools/packages/static.ld.in names the sections. */
static enum own_library library_within(Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    Elf_Scn *section = dwfl_module_address_section(module, &address, &bias);
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Shdr header;
    size_t names;
    if (!section || !gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &names))
        return NOT_IN_CHALK;
    const char *name = elf_strptr(elf, names, header.sh_name);
    return name ? library_at(name) : NOT_IN_CHALK;
}

static struct place look_up(const struct binary *binary, uint64_t address)
{
    struct place place = {
        .module = binary->path, .compiled = binary->path, .library = library_at(binary->path)};
    if (binary->module) {
        if (place.library == NOT_IN_CHALK)
            place.library = library_within(binary->module, address);
        place.function = dwfl_module_addrname(binary->module, address);
        find_line(binary->module, address, &place);
    }
    if (!place.text && place.function)
        place.text = format_string("%s() in %s", place.function, last_part(binary->path));
    else if (!place.text)
        place.text = format_string("%s+%#lx", last_part(binary->path), address);
    return place;
}

static int compare_answers(const void *left, const void *right)
{
    uint64_t first = ((const struct answer *)left)->address;
    uint64_t second = ((const struct answer *)right)->address;
    return (first > second) - (first < second);
}

/* A class names its source file, but no folder. `java Main.java` runs the file itself, and a plain
 * javac leaves each class beside its source. */
static void find_java_source(struct place *place, const char *main_file)
{
    if (strcmp(last_part(main_file), place->file) == 0) {
        place->source = main_file;
        return;
    }
    int folder_length = (int)(last_part(main_file) - main_file);
    char *source = format_string("%.*s%s", folder_length, main_file, place->file);
    place->compiled = format_string("%.*s%.*s.class", folder_length, main_file,
                                    (int)strcspn(place->file, "."), place->file);
    if (access(source, F_OK) == 0 && access(place->compiled, F_OK) == 0)
        place->source = source;
    else
        free(source);
}

/* For "Main.java:12". */
static struct place parse_text(const char *record, const char *java_main)
{
    const char *text = format_string("%s", record), *colon = strrchr(text, ':');
    if (!colon)
        return (struct place){.text = text};
    struct place place = {text, format_string("%.*s", (int)(colon - text), text),
                          .line = (int)strtol(colon + 1, NULL, 10)};
    if (java_main)
        find_java_source(&place, java_main);
    return place;
}

/* Python names a script by its whole path, however the user did. */
static const char *from_here(const char *path)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    return length && starts_with(path, here) && path[length] == '/' ? path + length + 1 : path;
}

static struct place read_python_place(const struct python_place *record)
{
    char *text = record->line ? format_string("%s:%d", last_part(record->file), record->line)
                              : format_string("%s:end", last_part(record->file));
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    bool has_function = record->function[0] && strcmp(record->function, "<module>") != 0;
    /* Code from a string has a name such as "<stdin>". */
    const char *source =
        *record->file == '<' ? NULL : whole_path(python_folder(record), record->file);
    return (struct place){text,
                          format_string("%s", from_here(record->file)),
                          record->line,
                          has_function ? format_string("%s", record->function) : NULL,
                          .is_python = true,
                          .source = source};
}

struct named_place {
    char *key;
    struct place place;
};

static int compare_keys(const void *left, const void *right)
{
    return strcmp(((const struct named_place *)left)->key,
                  ((const struct named_place *)right)->key);
}

/* Each rank has its own record of a line, and all of them are one place. */
static const struct place *recall_text(int process, call_site site)
{
    static void *known_places;
    const void *record = shared_at(site_address(site));
    const struct python_place *python = site & SITE_IS_PYTHON ? record : NULL;
    const char *java_main = ranks[process].java_main;
    struct named_place named = {
        .key = python ? format_string("%d %s %s %s", python->line, python->function, python->file,
                                      python_folder(python))
                      : format_string("%s %s", (const char *)record, java_main ? java_main : "")};
    struct named_place **known = tfind(&named, &known_places, compare_keys);
    if (known) {
        free(named.key);
        return &(*known)->place;
    }
    named.place = python ? read_python_place(python) : parse_text(record, java_main);
    struct named_place *kept = duplicate(&named, 1, sizeof named);
    if (!tsearch(kept, &known_places, compare_keys))
        die("out of memory");
    return &kept->place;
}

static const struct place *recall(struct binary *binary, uint64_t address)
{
    void **answers = &binary->answers;
    struct answer answer = {.address = address};
    struct answer **known = tfind(&answer, answers, compare_answers);
    if (known)
        return &(*known)->place;
    answer.place = look_up(binary, address);
    struct answer *kept = duplicate(&answer, 1, sizeof answer);
    if (!tsearch(kept, answers, compare_answers))
        die("out of memory");
    return &kept->place;
}

const struct place *place_of(int process, call_site site)
{
    static const struct place nowhere = {.text = ""};
    if (site & SITE_IS_TEXT)
        return recall_text(process, site);

    const struct module *module = module_at(process, site);
    /* A return address is past its call, and may be on the next line. */
    return module ? recall(open_binary(module_path(module)), site_address(site) - 1 - module->bias)
                  : &nowhere;
}

char *spell_out_places(const char *text)
{
    char *spelled = format_string("%s", "");
    while (*text) {
        int plain = (int)strcspn(text, PLACE_MARK);
        const char *rest = text + plain, *place = "";
        char *end = NULL;
        if (*rest) {
            long process = strtol(rest + 1, &end, 10);
            call_site site = *end == ':' ? strtoull(end + 1, &end, 16) : 0;
            /* A record that was cut short may end within a mark. */
            if (*end == *PLACE_MARK && process >= 0 &&
                process < load_acquire32(&job->process_count))
                place = place_of((int)process, site)->text;
            rest = end + (*end == *PLACE_MARK);
        }
        char *longer = format_string("%s%.*s%s", spelled, plain, text,
                                     end && !*place ? "an unknown place" : place);
        free(spelled);
        spelled = longer;
        text = rest;
    }
    return spelled;
}
