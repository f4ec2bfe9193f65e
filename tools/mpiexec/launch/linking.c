/* Decides from a program's file whether it needs the auditor, and stands in where that is lost. */
#include "tools/mpiexec/launch/linking.h"

#include "src/shm/exit_status.h"
#include "src/shm/outsider.h"
#include "src/shm/procfs.h"
#include "tools/mpiexec/auditor/auditor.h"
#include "tools/mpiexec/launch/ranks.h"

#include <dirent.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define ABI_LIBRARY "libmpi_abi.so.1"

/* Looking at the ranks may take this share of the time. */
#define LOOK_ONE_PART_IN 50

/* A null `elf` stands for a file that cannot be read. libelf takes that for an empty one. */
struct executable {
    int file;
    Elf *elf;
};

static struct executable open_binary(const char *path)
{
    elf_version(EV_CURRENT);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    return (struct executable){file, file < 0 ? NULL : elf_begin(file, ELF_C_READ_MMAP, NULL)};
}

static void close_binary(struct executable binary)
{
    elf_end(binary.elf);
    if (binary.file >= 0)
        close(binary.file);
}

static Elf_Scn *find_section(Elf *elf, Elf64_Word type, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    return section;
}

/* The first entry of this kind whose text starts with `prefix`, or null. */
static const char *dynamic_entry(Elf *elf, int64_t tag, const char *prefix)
{
    GElf_Shdr header;
    Elf_Scn *section = find_section(elf, SHT_DYNAMIC, &header);
    GElf_Dyn entry;
    for (int i = 0; section && gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
        const char *text =
            entry.d_tag == tag ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (text && starts_with(text, prefix))
            return text;
    }
    return NULL;
}

/* Whether `text` occurs among the strings of the section of this type. */
static bool mentions(Elf *elf, Elf64_Word type, const char *text)
{
    GElf_Shdr header;
    const Elf_Data *strings = find_section(elf, type, &header)
                                  ? elf_getdata(elf_getscn(elf, header.sh_link), NULL)
                                  : NULL;
    return strings && strings->d_buf && memmem(strings->d_buf, strings->d_size, text, strlen(text));
}

enum maker {
    UNKNOWN,
    CHALK,
    OTHERS
};

static enum maker maker_of(const char *path)
{
    struct executable library = open_binary(path);
    enum maker maker = elf_kind(library.elf) != ELF_K_ELF                      ? UNKNOWN
                       : mentions(library.elf, SHT_DYNAMIC, OWN_SYMBOL_PREFIX) ? CHALK
                                                                               : OTHERS;
    close_binary(library);
    return maker;
}

/* False in doubt: the loader has more to go by, such as $ORIGIN and its cache. */
static bool will_load_chalk(Elf *program, const struct words *environment)
{
    if (!dynamic_entry(program, DT_NEEDED, ABI_LIBRARY))
        return false;
    const char *runpath = dynamic_entry(program, DT_RUNPATH, "");
    const char *lists[] = {runpath ? NULL : dynamic_entry(program, DT_RPATH, ""),
                           words_value(environment, "LD_LIBRARY_PATH"), runpath};
    enum maker maker = UNKNOWN;
    for (size_t i = 0; i < LENGTH(lists); i++) {
        for (const char *folder = lists[i]; folder && *folder && maker == UNKNOWN;) {
            int length = (int)strcspn(folder, ":");
            if (*folder != '/')
                return false;
            char *path = format_string("%.*s/" ABI_LIBRARY, length, folder);
            maker = maker_of(path);
            free(path);
            folder += length + (folder[length] == ':');
        }
    }
    return maker == CHALK;
}

/* An MPI that was linked statically is never loaded, but shows among the program's own symbols. */
static bool contains_mpi(Elf *program)
{
    bool is_chalk = mentions(program, SHT_SYMTAB, OWN_SYMBOL_PREFIX "set_site");
    if (is_chalk || !mentions(program, SHT_SYMTAB, "PMPI_Init"))
        return false;
    GElf_Shdr header = {0};
    Elf_Data *symbols = elf_getdata(find_section(program, SHT_SYMTAB, &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(program, header.sh_link, symbol.st_name);
        if (symbol.st_shndx != SHN_UNDEF && name && strcmp(name, "PMPI_Init") == 0)
            return true;
    }
    return false;
}

static bool has_file(const char *stem, const char *ending)
{
    char *path = format_string("%s%s", stem, ending);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

static void add_auditor(struct command *command)
{
    char *stem = path_in_installation(AUDITOR_STEM);
    if (!stem)
        return;
    const char *others = words_value(&command->environment, "LD_AUDIT");
    if (has_file(stem, ".so") && !strchr(stem, ':')) {
        /* Each loader fills in its PLATFORM, so that a 32-bit program gets a file that it can
         * load. gVisor names no platform, and runs no such programs. */
        bool by_platform = getauxval(AT_PLATFORM) && has_file(stem, "-i686.so");
        words_assign(&command->environment, "LD_AUDIT=%s%s.so%s%s", stem,
                     by_platform ? "-${PLATFORM}" : "", others && *others ? ":" : "",
                     others ? others : "");
        words_assign(&command->environment, MPIEXEC_VARIABLE "=%s", path_of_mpiexec());
        char *folder = path_in_installation(MPICH_FOLDER);
        words_assign(&command->environment, MPICH_VARIABLE "=%s", folder);
        free(folder);
#if defined LAV_CURRENT && LAV_CURRENT < 2
        /* Such a loader adds 130 ns to each call that it binds lazily, and breaks some on AArch64.
         */
        if (!words_value(&command->environment, "LD_BIND_NOW"))
            words_assign(&command->environment, "LD_BIND_NOW=1");
#endif
    }
    free(stem);
}

static bool needs_mpich(const char *path)
{
    struct executable program = open_binary(path);
    bool needs = dynamic_entry(program.elf, DT_NEEDED, "libmpi.so.12") ||
                 dynamic_entry(program.elf, DT_NEEDED, "libmpich.so.12");
    close_binary(program);
    return needs;
}

/* The auditor keeps out of valgrind, whose first argument that is no option names the program. */
static void preload_for_valgrind(struct command *command)
{
    char **word = command->arguments.at;
    if (!starts_with(file_name(*word), "valgrind"))
        return;
    while (*++word && **word == '-')
        continue;
    char *folder = *word && needs_mpich(*word) ? path_in_installation(MPICH_FOLDER) : NULL;
    const char *others = words_value(&command->environment, "LD_PRELOAD");
    if (folder)
        words_assign(&command->environment, "LD_PRELOAD=%s/libmpi.so.12:%s/libmpich.so.12:%s",
                     folder, folder, others ? others : "");
    free(folder);
}

struct refusal linking_prepare(struct command *command, bool has_peers)
{
    /* That of an outer job, or of the rank that spawns. */
    char *inherited = (char *)words_value(&command->environment, "LD_AUDIT");
    if (inherited)
        remove_auditor(inherited);

    struct refusal refusal = {0};
    struct executable program = open_binary(command->path);
    if (!will_load_chalk(program.elf, &command->environment)) {
        add_auditor(command);
        preload_for_valgrind(command);
        if (has_peers && contains_mpi(program.elf))
            refusal = (struct refusal){
                EXIT_CANNOT_RUN,
                format_string("%s has another MPI's library built in, but this is Chalk MPI's "
                              "mpiexec; build it with Chalk MPI's mpicc",
                              command->arguments.at[0])};
    }
    close_binary(program);
    return refusal;
}

static void look_at_mappings(pid_t pid)
{
    char line[PATH_MAX + 128], rights[8];
    snprintf(line, sizeof line, "/proc/%d/maps", pid);
    FILE *mappings = fopen(line, "re");
    if (!mappings)
        return;
    while (fgets(line, sizeof line, mappings)) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        /* ldd and debuggers map libraries that they do not run. */
        if (path && has_mpi_name(path) && sscanf(line, "%*s %7s", rights) == 1 &&
            strchr(rights, 'x') && !starts_with(file_name(program_of(pid)), "ld-") &&
            maker_of(path) == OTHERS) {
            refuse_foreign_library(pid, path);
            break;
        }
    }
    fclose(mappings);
}

void linking_look_at_ranks(void)
{
    static uint64_t next_look_ns;
    bool all_joined = true;
    for (int index = 0; index < rank_count; index++)
        all_joined &= !ranks[index].running || load_acquire32(&process_at(index)->pid);
    uint64_t began_ns = now_ns();
    DIR *processes =
        all_joined || rank_count == 1 || began_ns < next_look_ns ? NULL : opendir("/proc");
    if (!processes)
        return;
    /* Asking for the session is the quickest way past the rest of a busy machine. */
    pid_t session = getsid(0);
    for (const struct dirent *entry;
         !load_acquire(&job->refusal) && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && getsid(pid) == session && descends_from(pid, getpid()))
            look_at_mappings(pid);
    }
    closedir(processes);
    next_look_ns = began_ns + (now_ns() - began_ns) * LOOK_ONE_PART_IN;
}
