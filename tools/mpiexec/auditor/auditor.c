/* The auditor: a library that glibc's loader tells of every object that it maps, at the start or
 * for dlopen (see man rtld-audit). mpiexec names it in LD_AUDIT, which a rank's children inherit.
 *
 * When the loader looks for MPICH's library, the auditor names Chalk's of the same ABI instead. Any
 * other MPI's library it only notices: mpiexec knows the job, so it is asked what that means.
 *
 * An auditor would get a C library of its own, which doubles the time that a program takes to load.
 * So this one has none, and makes its few system calls itself.
 */
#include "tools/mpiexec/auditor/auditor.h"

#include "src/base/support.h"
#include "src/shm/exit_status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Under an auditor, libraries get their fixed thread-local storage from a reserve of 1,664 bytes.
 */
#define MOST_STATIC_TLS_BYTES 1024

static char **arguments, **environment;
static bool is_idle, has_started, has_substituted;

/* Returns minus an errno if it fails. */
static long system_call(long number, long first, long second, long third, long fourth)
{
#if defined __x86_64__
    register long r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second;
    register long x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

static char *variable(const char *name_and_sign, size_t length)
{
    for (char **entry = environment; *entry; entry++)
        if (starts_with(*entry, name_and_sign))
            return *entry + length;
    return NULL;
}

#define VARIABLE(name) variable(name "=", sizeof(name))

static void leave_environment(void)
{
    char *list = VARIABLE("LD_AUDIT");
    if (list)
        remove_auditor(list);
}

static void ask_mpiexec(const char *library)
{
    const char *command[] = {VARIABLE(MPIEXEC_VARIABLE), FOREIGN_LIBRARY_OPTION, library, NULL};
    long child = command[0] ? system_call(SYS_clone, SIGCHLD, 0, 0, 0) : -ENOENT;
    if (child == 0) {
        leave_environment();
        system_call(SYS_execve, (long)command[0], (long)command, (long)environment, 0);
        system_call(SYS_exit_group, EXIT_NOT_FOUND, 0, 0, 0);
    }
    /* With no answer the program goes on, until the job's mpiexec finds the library itself. */
    int status = 0;
    while (child > 0 && system_call(SYS_wait4, child, (long)&status, 0, 0) == -EINTR)
        continue;
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_CANNOT_RUN)
        system_call(SYS_exit_group, EXIT_CANNOT_RUN, 0, 0, 0);
}

static bool read_at(long file, void *bytes, size_t length, size_t offset)
{
    return system_call(SYS_pread64, file, (long)bytes, (long)length, (long)offset) == (long)length;
}

static size_t static_tls_bytes(const struct link_map *object)
{
    if (!*object->l_name || !(dynamic_value(object, DT_FLAGS) & DF_STATIC_TLS))
        return 0;
    long file = system_call(SYS_openat, AT_FDCWD, (long)object->l_name, O_RDONLY | O_CLOEXEC, 0);
    if (file < 0)
        return 0;
    static Elf64_Ehdr header;
    static Elf64_Phdr segments[32];
    size_t count = read_at(file, &header, sizeof header, 0) ? header.e_phnum : 0, bytes = 0;
    if (count <= LENGTH(segments) &&
        read_at(file, segments, count * sizeof *segments, header.e_phoff))
        for (size_t i = 0; i < count; i++)
            bytes += segments[i].p_type == PT_TLS ? segments[i].p_memsz : 0;
    system_call(SYS_close, file, 0, 0, 0);
    return bytes;
}

/* If the loader was run by hand, as in "ld.so PROGRAM", its own arguments are gone. */
static bool was_started_by_kernel(void)
{
    char **end = environment;
    while (*end)
        end++;
    for (const Elf64_auxv_t *entry = (const void *)(end + 1); entry->a_type != AT_NULL; entry++)
        if (entry->a_type == AT_BASE)
            return entry->a_un.a_val;
    return false;
}

/* Cuts what does not fit. */
static char *append(char (*text)[PATH_MAX], const char *more)
{
    char *end = *text;
    while (*end)
        end++;
    while (more && *more && end < *text + sizeof *text - 1)
        *end++ = *more++;
    *end = '\0';
    return *text;
}

/* LD_PRELOAD beats every search path too. It takes the place of a variable that only we read. A
 * sanitizer's library must come first. bindings/mpich takes the list back from its children. */
static void preload_mpich_abi(const char *sanitizer)
{
    static char entry[PATH_MAX];
    const char *earlier = VARIABLE("LD_PRELOAD"), *folder = VARIABLE(MPICH_VARIABLE);
    const char *parts[] = {"LD_PRELOAD=", earlier,          PRELOAD_MARK, sanitizer,        ":",
                           folder,        "/libmpi.so.12:", folder,       "/libmpich.so.12"};
    for (size_t i = 0; i < LENGTH(parts); i++)
        append(&entry, parts[i]);
    for (char **each = environment; *each; each++)
        if (starts_with(*each, earlier ? "LD_PRELOAD=" : MPIEXEC_VARIABLE "="))
            *each = entry;
}

/* Nothing of the program has run yet, so it cannot tell. */
static void restart_without_auditor(const char *sanitizer)
{
    static char program[PATH_MAX];
    if (was_started_by_kernel() && system_call(SYS_readlinkat, AT_FDCWD, (long)"/proc/self/exe",
                                               (long)program, sizeof program - 1) > 0) {
        leave_environment();
        if (has_substituted)
            preload_mpich_abi(sanitizer);
        system_call(SYS_execve, (long)program, (long)arguments, (long)environment, 0);
    }
}

/* An auditor changes how the loader lays out thread-local storage, which sanitizers and a few
 * allocators cannot bear. They are rid of it once the program's own MPI library has been seen. */
static void give_way_if_needed(const struct link_map *object)
{
    static size_t tls_bytes;
    static bool awaits_mpi;
    static const char *sanitizer;
    tls_bytes += static_tls_bytes(object);
    if (!sanitizer && defines_symbol(object, "__sanitizer_set_report_path"))
        sanitizer = object->l_name;
    awaits_mpi = *object->l_name ? awaits_mpi && !has_mpi_name(object->l_name)
                                 : awaits_mpi || needs_library(object, has_mpi_name);
    if ((sanitizer || tls_bytes > MOST_STATIC_TLS_BYTES) && !awaits_mpi)
        restart_without_auditor(sanitizer);
}

__attribute__((constructor)) static void begin(int count, char **words, char **variables)
{
    arguments = words;
    environment = variables;
    /* ldd only lists the libraries. */
    is_idle = VARIABLE("LD_TRACE_LOADED_OBJECTS");
    /* In the program that valgrind is about to start, an auditor would show as an invalid free.
     * And the ranks that MPICH's own launcher starts are MPICH's. */
    const char *name = count ? file_name(words[0]) : "";
    if (starts_with(name, "valgrind") || starts_with(name, "hydra_pmi_proxy"))
        leave_environment();
}

EXPORT unsigned la_version(unsigned version)
{
    return MIN(version, LAV_CURRENT);
}

EXPORT void la_activity(uintptr_t *cookie, unsigned activity)
{
    (void)cookie;
    has_started |= activity == LA_ACT_CONSISTENT;
}

/* ctypes and others ask for plain libmpi.so, which is a link to a library of whichever ABI. */
static bool leads_to_mpich(const char *path)
{
    static char target[PATH_MAX];
    for (int links = 0; links < 8 && *path == '/'; links++, path = target) {
        long length =
            system_call(SYS_readlinkat, AT_FDCWD, (long)path, (long)target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
    }
    return is_mpich_library(path, "");
}

/* The loader asks once with the name that it was given, and then with each path that it tries. */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned source)
{
    (void)cookie;
    static char ours[PATH_MAX];
    if (is_idle || !has_mpi_name(name) || !VARIABLE(MPICH_VARIABLE))
        return (char *)name;
    bool is_path = source != LA_SER_ORIG || file_name(name) != name;
    if (!is_mpich_library(name, "") && !(is_path && leads_to_mpich(name)))
        return (char *)name;
    has_substituted = true;
    *ours = '\0';
    append(&ours, VARIABLE(MPICH_VARIABLE));
    /* In a search, $ORIGIN stays the folder that was tried. The second name does without it. */
    return append(&ours, source == LA_SER_ORIG ? "/libmpi.so.12" : "/libmpich.so.12");
}

EXPORT unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    (void)space, (void)cookie;
    if (!is_idle && is_foreign_mpi(object))
        ask_mpiexec(object->l_name);
    if (!is_idle && !has_started)
        give_way_if_needed(object);
    return 0; /* no news of its symbols */
}
