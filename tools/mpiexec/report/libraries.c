#include "tools/mpiexec/report/libraries.h"

#include "instruments/report/ignorable.h"
#include "tools/mpiexec/options/options.h"

#include <limits.h>
#include <string.h>

/* Null unless the mention is in a library that has no lines, which a user's own would have. */
static const char *foreign_library_at(const struct mention *mention)
{
    const struct place *place = place_of(mention->process, mention->site);
    bool is_foreign = is_in_library(mention) && !place->file && place->library == NOT_IN_CHALK;
    return is_foreign ? strrchr(place->module, '/') + 1 : NULL;
}

void advise_on_library(struct report *report, const struct finding *finding)
{
    const struct finding_kind *kind = kind_named(finding->kind);
    const char *library = kind ? foreign_library_at(&finding->mentions[0]) : NULL;
    for (int i = 1; library && kind->blames_all_calls && i < finding->mention_count; i++) {
        const char *other = foreign_library_at(&finding->mentions[i]);
        if (site_call_id(finding->mentions[i].site) && (!other || strcmp(other, library) != 0))
            return;
    }
    if (!library)
        return;
    ADD_SENTENCE(report->advice,
                 "The call is inside %s. If your own code is not the cause, --ignore-in %.*s "
                 "leaves that library unchecked.",
                 library, (int)strcspn(library, "."), library);
    report->rows.lack_lines = false;
}

static bool is_loaded(const char *name)
{
    for (int process = 0; process < (int)load_acquire32(&job->process_count); process++) {
        shared_offset block = load_acquire(&note_of_process(process_at(process))->modules);
        const struct module_list *list = block ? shared_at(block) : NULL;
        for (int i = 0; list && i < list->count; i++)
            if (list->modules[i].is_ignored && lists_library(name, module_path(&list->modules[i])))
                return true;
    }
    return false;
}

void tell_of_absent_libraries(const char *speaker, FILE *file)
{
    const char *list = setting_of_ranks(IGNORED_LIBRARIES);
    for (char name[PATH_MAX]; next_in_list(&list, name, sizeof name);)
        if (!is_loaded(name))
            fprintf(file,
                    "\n%s: --ignore-in %s fits no shared library that a rank had loaded; ldd lists "
                    "a program's\n",
                    speaker, name);
}
