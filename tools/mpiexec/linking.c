/* Reads a program's dynamic section, and finds its MPI library as the loader will. */
#include "tools/mpiexec/linking.h"

#include "src/shm/exit_status.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ABI_LIBRARY "libmpi_abi.so.1"
#define OWN_PREFIX "chalk_" /* of the names that only our library exports */

/* A null `elf` stands for a file that cannot be read. libelf takes that for an empty one. */
struct binary {
    int file;
    Elf *elf;
};

static struct binary open_binary(const char *path)
{
    elf_version(EV_CURRENT);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    return (struct binary){file, file < 0 ? NULL : elf_begin(file, ELF_C_READ_MMAP, NULL)};
}

static void close_binary(struct binary binary)
{
    elf_end(binary.elf);
    if (binary.file >= 0)
        close(binary.file);
}

static Elf_Scn *dynamic_section(Elf *elf, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == SHT_DYNAMIC)
            break;
    return section;
}

/* The first entry of this kind whose text starts with `prefix`, or null. */
static const char *dynamic_entry(Elf *elf, int64_t tag, const char *prefix)
{
    GElf_Shdr header;
    Elf_Scn *section = dynamic_section(elf, &header);
    GElf_Dyn entry;
    for (int i = 0; section && gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
        const char *text =
            entry.d_tag == tag ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (text && strncmp(text, prefix, strlen(prefix)) == 0)
            return text;
    }
    return NULL;
}

static bool is_foreign(const char *path)
{
    struct binary library = open_binary(path);
    GElf_Shdr header;
    const Elf_Data *names = dynamic_section(library.elf, &header)
                                ? elf_getdata(elf_getscn(library.elf, header.sh_link), NULL)
                                : NULL;
    bool foreign = names && !memmem(names->d_buf, names->d_size, OWN_PREFIX, strlen(OWN_PREFIX));
    close_binary(library);
    return foreign;
}

/* To free. Null if the loader has more to go by, such as $ORIGIN or its cache. */
static char *find_abi_library(Elf *program, const struct words *environment)
{
    const char *runpath = dynamic_entry(program, DT_RUNPATH, "");
    const char *lists[] = {runpath ? NULL : dynamic_entry(program, DT_RPATH, ""),
                           words_value(environment, "LD_LIBRARY_PATH"), runpath};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        for (const char *folder = lists[i]; folder && *folder; folder += strspn(folder, ":")) {
            int length = (int)strcspn(folder, ":");
            if (*folder != '/')
                return NULL;
            char *path = format_string("%.*s/" ABI_LIBRARY, length, folder);
            if (access(path, R_OK) == 0)
                return path;
            free(path);
            folder += length;
        }
    }
    return NULL;
}

struct refusal linking_prepare(struct command *command, bool has_peers)
{
    if (!has_peers)
        return (struct refusal){0};
    const char *name = command->arguments.at[0];
    const char *preload = words_value(&command->environment, "LD_PRELOAD");
    struct binary program = open_binary(command->path);
    char *library = NULL, *sentence = NULL;
    const char *other = dynamic_entry(program.elf, DT_NEEDED, "libmpi.so");
    if (!other)
        other = dynamic_entry(program.elf, DT_NEEDED, "libmpich.so");
    if (dynamic_entry(program.elf, DT_NEEDED, ABI_LIBRARY)) {
        if (!(preload && strstr(preload, "libmpi_abi")))
            library = find_abi_library(program.elf, &command->environment);
        if (library && is_foreign(library))
            sentence = format_string("%s would load %s, which is another MPI's, but this is Chalk "
                                     "MPI's mpiexec; see docs/cluster.md",
                                     name, library);
    } else if (other) {
        sentence = format_string("%s was built for another MPI (%s), but this is Chalk MPI's "
                                 "mpiexec; compile it with Chalk MPI's mpicc",
                                 name, other);
    }
    free(library);
    close_binary(program);
    return (struct refusal){sentence ? EXIT_CANNOT_RUN : 0, sentence};
}
