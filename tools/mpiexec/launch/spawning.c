/* Turns a rank's request into programs, as the command line would have given them. */
#include "tools/mpiexec/launch/spawning.h"

#include "src/shm/cleanup.h"
#include "src/shm/doorbell.h"
#include "src/shm/spawn.h"
#include "tools/mpiexec/launch/ranks.h"

#include <stdlib.h>
#include <string.h>

/* Reads one program's strings, and returns those that follow. */
static const char *read_program(const char *text, struct program *program)
{
    *program = (struct program){.count = (int)strtol(text + 1, NULL, 10)};
    for (text += strlen(text) + 1; *text && *text != SPAWN_COUNT; text += strlen(text) + 1) {
        if (*text == SPAWN_DIRECTORY)
            program->directory = text + 1;
        else
            words_add(*text == SPAWN_ARGUMENT ? &program->arguments : &program->environment, "%s",
                      text + 1);
    }
    return text;
}

static void serve(struct spawn_request *request)
{
    struct program *programs = NULL;
    int count = 0;
    for (const char *text = request->text; *text; count++) {
        programs = reallocate(programs, (size_t)count + 1, sizeof *programs);
        text = read_program(text, &programs[count]);
    }
    struct refusal refusal = ranks_start(programs, count, request->parent);
    if (refusal.status) {
        snprintf(request->problem, sizeof request->problem, "%s", refusal.sentence);
    } else {
        const struct process *first = process_at(newest_rank);
        request->first_id = id_of(first);
        cleanup_add(first->world, request->parent, request->parent_bytes, AT_WORLDS_END);
    }
    free(refusal.sentence);
    programs_free(programs, count);
    store_release32(&request->answered, true);
    futex_wake(&request->answered);
}

void serve_spawn_requests(void)
{
    for (int index = 0; index < rank_count; index++) {
        atomic64 *request = &process_at(index)->spawn_request;
        if (ranks[index].running && load_acquire(request))
            serve(shared_at(exchange(request, 0)));
    }
}
