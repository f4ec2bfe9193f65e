/* What happens when the library is loaded. */
#include "bindings/mpich/convert.h"
#include "src/shm/foreign.h"
#include "tools/mpiexec/auditor/auditor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Both ABIs name their functions alike, so each part of such a program might get the other's. */
static int refuse_standard_abi(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct link_map object = object_of(info);
    if (needs_library(&object, is_standard_library) && !is_mpich_library(object.l_name, ""))
        die("%s was built with Chalk MPI's mpicc, but another part of the same program was built "
            "for MPICH, and the two cannot share handles; build all parts with one MPI",
            *object.l_name ? object.l_name : program_invocation_name);
    return 0;
}

__attribute__((constructor)) static void begin(void)
{
    dl_iterate_phdr(refuse_standard_abi, NULL);
    chalk_show_numbers(from_rank, from_tag);
    /* What the auditor has preloaded was for this process, not for its children. */
    char *preloaded = getenv("LD_PRELOAD");
    char *added = preloaded ? strstr(preloaded, PRELOAD_MARK) : NULL;
    if (added)
        *added = '\0';
}
