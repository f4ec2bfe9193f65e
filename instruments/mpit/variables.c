/* The tables of MPI_T's variables and categories. */
#include "instruments/mpit/variables.h"

#include "src/p2p/transfer.h"
#include "src/shm/job.h"
#include "src/shm/remote.h"

#include <string.h>

const struct performance_variable performance_variables[] = {
    {"posted_receives", MPI_T_PVAR_CLASS_LEVEL, &posted_queue.length,
     "Receives that wait for a message."},
    {"unmatched_messages", MPI_T_PVAR_CLASS_LEVEL, &unexpected_queue.length,
     "Messages that have arrived and wait for a receive."},
    {"unmatched_bytes", MPI_T_PVAR_CLASS_LEVEL, &p2p_counters.unexpected_bytes,
     "Bytes that this rank holds for those messages."},
    {"queued_packets", MPI_T_PVAR_CLASS_LEVEL, &p2p_counters.queued_packets,
     "Packets that wait for room in another rank's inbox."},
    {"inline_bytes", MPI_T_PVAR_CLASS_AGGREGATE, &p2p_counters.inline_bytes,
     "Bytes sent in the slots of inboxes."},
    {"cell_bytes", MPI_T_PVAR_CLASS_AGGREGATE, &p2p_counters.cell_bytes,
     "Bytes sent through cells of shared memory."},
    {"single_copy_bytes", MPI_T_PVAR_CLASS_AGGREGATE, &remote_bytes_copied,
     "Bytes that this rank copied straight from or to another process."},
};

const int performance_variable_count = LENGTH(performance_variables);

enum {
    CATEGORY_SETTINGS,
    CATEGORY_MESSAGES
};

const struct category categories[] = {
    [CATEGORY_SETTINGS] = {"settings", "What the environment, or a tool before MPI_Init, can set."},
    [CATEGORY_MESSAGES] = {"messages", "The lengths of queues, and the bytes sent by each path."},
};

const int category_count = LENGTH(categories);

int category_cvar_count(int category)
{
    return category == CATEGORY_SETTINGS ? setting_count : 0;
}

int category_pvar_count(int category)
{
    return category == CATEGORY_MESSAGES ? performance_variable_count : 0;
}

int cvar_named(const char *name)
{
    for (int i = 0; i < setting_count; i++)
        if (strcmp(name, setting_table[i].name) == 0)
            return i;
    return -1;
}

int pvar_named(const char *name, int variable_class)
{
    for (int i = 0; i < performance_variable_count; i++)
        if (strcmp(name, performance_variables[i].name) == 0 &&
            variable_class == performance_variables[i].variable_class)
            return i;
    return -1;
}

int category_named(const char *name)
{
    for (int i = 0; i < category_count; i++)
        if (strcmp(name, categories[i].name) == 0)
            return i;
    return -1;
}

int cvar_write(const struct setting *setting, MPI_Count value)
{
    if (self) /* other ranks may already rely on it */
        return MPI_T_ERR_CVAR_SET_NEVER;
    *setting->value = value;
    return MPI_SUCCESS;
}
