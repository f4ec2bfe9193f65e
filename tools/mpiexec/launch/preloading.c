/* Adds to LD_PRELOAD. */
#include "tools/mpiexec/launch/preloading.h"

#include "tools/mpiexec/launch/ranks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOADS_FOLDER "/libexec/chalk-mpi"

static void append_to_list(struct words *environment, const char *name, const char *entry)
{
    const char *list = words_value(environment, name);
    if (list && strstr(list, entry))
        return;
    words_assign(environment, "%s=%s%s%s", name, list ? list : "", list && *list ? ":" : "", entry);
}

/* The loader splits its list at spaces and colons, so a path with one is given by another name. */
static const char *folder_for_loader(void)
{
    static char *path;
    if (path || !(path = path_in_installation(PRELOADS_FOLDER)))
        return path;
    int file = strpbrk(path, " :") ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (file >= 0) {
        free(path);
        path = format_string("/proc/%d/fd/%d", getpid(), file);
    }
    return path;
}

void preload(struct words *environment, const char *file)
{
    if (!folder_for_loader())
        return;
    char *path = format_string("%s/%s", folder_for_loader(), file);
    append_to_list(environment, "LD_PRELOAD", path);
    free(path);
    /* AddressSanitizer would refuse to come second. */
    append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}
