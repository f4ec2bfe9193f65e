/* The auditor: a library that glibc's loader tells of every object that it maps, at the start or
 * for dlopen (see man rtld-audit). mpiexec names it in LD_AUDIT, which a rank's children inherit.
 *
 * It only notices another MPI's library. mpiexec knows the job, so it is asked what that means.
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
static bool is_idle, has_started;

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

static bool names_mpi_library(const struct link_map *object)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && has_mpi_name(dynamic_strings(object) + entry->d_un.d_val))
            return true;
    return false;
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

/* Nothing of the program has run yet, so it cannot tell. */
static void restart_without_auditor(void)
{
    static char program[PATH_MAX];
    if (was_started_by_kernel() && system_call(SYS_readlinkat, AT_FDCWD, (long)"/proc/self/exe",
                                               (long)program, sizeof program - 1) > 0) {
        leave_environment();
        system_call(SYS_execve, (long)program, (long)arguments, (long)environment, 0);
    }
}

/* An auditor changes how the loader lays out thread-local storage, which sanitizers and a few
 * allocators cannot bear. They are rid of it once the program's own MPI library has been seen. */
static void give_way_if_needed(const struct link_map *object)
{
    static size_t tls_bytes;
    static bool is_sanitized, awaits_mpi;
    tls_bytes += static_tls_bytes(object);
    is_sanitized |= defines_symbol(object, "__sanitizer_set_report_path");
    awaits_mpi = *object->l_name ? awaits_mpi && !has_mpi_name(object->l_name)
                                 : awaits_mpi || names_mpi_library(object);
    if ((is_sanitized || tls_bytes > MOST_STATIC_TLS_BYTES) && !awaits_mpi)
        restart_without_auditor();
}

__attribute__((constructor)) static void begin(int count, char **words, char **variables)
{
    arguments = words;
    environment = variables;
    /* ldd only lists the libraries. */
    is_idle = VARIABLE("LD_TRACE_LOADED_OBJECTS");
    /* In the program that valgrind is about to start, an auditor would show as an invalid free. */
    if (count && starts_with(file_name(words[0]), "valgrind"))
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

EXPORT unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    (void)space, (void)cookie;
    if (!is_idle && is_foreign_mpi(object))
        ask_mpiexec(object->l_name);
    if (!is_idle && !has_started)
        give_way_if_needed(object);
    return 0; /* no news of its symbols */
}
