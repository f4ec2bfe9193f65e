#include "tools/mpiexec/report/libraries.h"

#include "instruments/report/ignorable.h"
#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/report/whereabouts.h"

#include <limits.h>
#include <string.h>

/* Null unless the mention is in a library that has no lines, which a user's own would have. */
static const char *foreign_library_at(const struct mention *mention)
{
    const struct place *place = place_of(mention->process, mention->site);
    bool is_foreign = is_in_library(mention) &&
                      !module_at(mention->process, mention->site)->is_ignored && !place->file &&
                      place->library == NOT_IN_CHALK;
    return is_foreign ? strrchr(place->module, '/') + 1 : NULL;
}

static void advise(struct report *report, const char *subject, const char *library)
{
    ADD_SENTENCE(report->advice,
                 "%s inside %s. If your own code is not the cause, --ignore-in %.*s leaves that "
                 "library unchecked.",
                 subject, library, (int)strcspn(library, "."), library);
    report->rows.lack_lines = false;
}

/* The same if all the calls that a finding mentions are in that one library. */
static const char *library_of_all_calls(const struct finding *finding)
{
    const char *library = foreign_library_at(&finding->mentions[0]);
    for (int i = 1; library && i < finding->mention_count; i++) {
        const char *other = foreign_library_at(&finding->mentions[i]);
        if (site_call_id(finding->mentions[i].site) && (!other || strcmp(other, library) != 0))
            return NULL;
    }
    return library;
}

void advise_on_library(struct report *report, const struct finding *finding)
{
    const struct finding_kind *kind = kind_named(finding->kind);
    const char *library = !kind                    ? NULL
                          : kind->blames_all_calls ? library_of_all_calls(finding)
                                                   : foreign_library_at(&finding->mentions[0]);
    if (library)
        advise(report, "The call is", library);
}

void advise_on_stuck_library(struct report *report)
{
    const char *check = setting_of_ranks("CHALK_CHECK");
    if (!check || *check != '1')
        return;
    for (int process = 0; process < rank_count; process++) {
        const struct statement *statement = statement_of(process);
        if (!statement || !statement->reason[0])
            continue;
        const struct mention *call = &statement->account.mentions[0];
        const struct place *place = place_of(process, call->site);
        struct phrase subject = process_name(process);
        APPEND(subject.text, " waits");
        const char *library = library_of_all_calls(&statement->account);
        if (library) {
            advise(report, subject.text, library);
            return;
        }
        if (place->module && place->function && strcmp(place->function, "main") != 0 &&
            !place->file && !is_in_library(call) && !module_at(process, call->site)->is_ignored) {
            ADD_SENTENCE(report->advice,
                         "If %s is in a static library that is not yours, --ignore-in with the "
                         "path of its .a file leaves it unchecked.",
                         place->function);
            return;
        }
    }
}

static bool is_loaded(const char *name)
{
    for (int process = 0; process < (int)load_acquire32(&job->process_count); process++) {
        shared_offset block = load_acquire(&note_of_process(process_at(process))->modules);
        const struct module_list *list = block ? shared_at(block) : NULL;
        for (int i = 0; list && i < list->count; i++) {
            const struct module *module = &list->modules[i];
            if (module->is_ignored && (module->is_library ? lists_library(name, module_path(module))
                                                          : is_archive_name(name)))
                return true;
        }
    }
    return false;
}

void tell_of_absent_libraries(const char *speaker, FILE *file)
{
    const char *list = setting_of_ranks(IGNORED_LIBRARIES);
    for (char name[PATH_MAX]; next_in_list(&list, name, sizeof name);)
        if (!is_loaded(name))
            fprintf(file, "\n%s: --ignore-in %s fits %s\n", speaker, name,
                    is_archive_name(name)
                        ? "no function of the program; it must not be stripped"
                        : "no shared library that a rank had loaded; for a static library, give "
                          "the path of its .a file");
}
