/* MPI_T: what a tool can list. The settings are the control variables, and the counters of
 * src/p2p are the performance variables. Chalk has no enumerations, events or event sources. */
#include "api/tools.h"

#include "api_calls.h"
#include "src/base/settings.h"
#include "src/p2p/transfer.h"
#include "src/shm/remote.h"

#include <stdio.h>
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

enum category {
    CATEGORY_SETTINGS, /* has every control variable */
    CATEGORY_MESSAGES, /* has every performance variable */
    CATEGORY_COUNT
};

static const struct {
    const char *name, *help;
} categories[] = {
    [CATEGORY_SETTINGS] = {"settings", "What the environment, or a tool before MPI_Init, can set."},
    [CATEGORY_MESSAGES] = {"messages", "The lengths of queues, and the bytes sent by each path."},
};

#define GIVE(result, value) ((result) ? (void)(*(result) = (value)) : (void)0)

/* `*length` comes in as the buffer's size, and goes out as the size that the text needs. */
static void give_text(char *buffer, int *length, const char *text)
{
    if (length)
        *length = snprintf(buffer, buffer ? (size_t)MAX(*length, 0) : 0, "%s", text) + 1;
}

static int give_number(int *result, int number)
{
    TRY(tools_check_ready());
    GIVE(result, number);
    return result ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

/* For the calls about things of which there are none. */
static int refuse(int error)
{
    TRY(tools_check_ready());
    return error;
}

int api_t_cvar_get_num(int *num_cvar)
{
    return give_number(num_cvar, setting_count);
}

int api_t_cvar_get_index(const char *name, int *cvar_index)
{
    for (int i = 0; name && i < setting_count; i++)
        if (strcmp(name, setting_table[i].name) == 0)
            return give_number(cvar_index, i);
    return refuse(MPI_T_ERR_INVALID_NAME);
}

int api_t_cvar_get_info(int cvar_index, char *name, int *name_len, int *verbosity,
                        MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                        int *bind, int *scope)
{
    TRY(tools_check_index(cvar_index, setting_count));
    give_text(name, name_len, setting_table[cvar_index].name);
    give_text(desc, desc_len, setting_table[cvar_index].help);
    GIVE(verbosity, MPI_T_VERBOSITY_TUNER_BASIC);
    GIVE(datatype, MPI_COUNT);
    GIVE(enumtype, MPI_T_ENUM_NULL);
    GIVE(bind, MPI_T_BIND_NO_OBJECT);
    GIVE(scope, MPI_T_SCOPE_ALL_EQ);
    return MPI_SUCCESS;
}

int api_t_pvar_get_num(int *num_pvar)
{
    return give_number(num_pvar, performance_variable_count);
}

int api_t_pvar_get_index(const char *name, int var_class, int *pvar_index)
{
    for (int i = 0; name && i < performance_variable_count; i++)
        if (strcmp(name, performance_variables[i].name) == 0 &&
            var_class == performance_variables[i].variable_class)
            return give_number(pvar_index, i);
    return refuse(MPI_T_ERR_INVALID_NAME);
}

int api_t_pvar_get_info(int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                        MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                        int *bind, int *readonly, int *continuous, int *atomic)
{
    TRY(tools_check_index(pvar_index, performance_variable_count));
    const struct performance_variable *variable = &performance_variables[pvar_index];
    bool is_level = variable->variable_class == MPI_T_PVAR_CLASS_LEVEL;
    give_text(name, name_len, variable->name);
    give_text(desc, desc_len, variable->help);
    GIVE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    GIVE(var_class, variable->variable_class);
    GIVE(datatype, MPI_UNSIGNED_LONG_LONG);
    GIVE(enumtype, MPI_T_ENUM_NULL);
    GIVE(bind, MPI_T_BIND_NO_OBJECT);
    GIVE(readonly, is_level);
    GIVE(continuous, is_level);
    GIVE(atomic, !is_level);
    return MPI_SUCCESS;
}

int api_t_category_get_num(int *num_cat)
{
    return give_number(num_cat, CATEGORY_COUNT);
}

int api_t_category_changed(int *update_number)
{
    return give_number(update_number, 0);
}

int api_t_category_get_index(const char *name, int *cat_index)
{
    for (int i = 0; name && i < CATEGORY_COUNT; i++)
        if (strcmp(name, categories[i].name) == 0)
            return give_number(cat_index, i);
    return refuse(MPI_T_ERR_INVALID_NAME);
}

static int cvars_in(int category)
{
    return category == CATEGORY_SETTINGS ? setting_count : 0;
}

static int pvars_in(int category)
{
    return category == CATEGORY_MESSAGES ? performance_variable_count : 0;
}

int api_t_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                            int *num_cvars, int *num_pvars, int *num_categories)
{
    TRY(tools_check_index(cat_index, CATEGORY_COUNT));
    give_text(name, name_len, categories[cat_index].name);
    give_text(desc, desc_len, categories[cat_index].help);
    GIVE(num_cvars, cvars_in(cat_index));
    GIVE(num_pvars, pvars_in(cat_index));
    GIVE(num_categories, 0);
    return MPI_SUCCESS;
}

static int list_members(int category, int members, int room, int indices[])
{
    TRY(tools_check_index(category, CATEGORY_COUNT));
    if (room < 0 || (room > 0 && !indices))
        return MPI_T_ERR_INVALID;
    for (int i = 0; i < MIN(members, room); i++)
        indices[i] = i;
    return MPI_SUCCESS;
}

int api_t_category_get_cvars(int cat_index, int len, int indices[])
{
    return list_members(cat_index, cvars_in(cat_index), len, indices);
}

int api_t_category_get_pvars(int cat_index, int len, int indices[])
{
    return list_members(cat_index, pvars_in(cat_index), len, indices);
}

int api_t_category_get_categories(int cat_index, int len, int indices[])
{
    return list_members(cat_index, 0, len, indices);
}

int api_t_category_get_events(int cat_index, int len, int indices[])
{
    return list_members(cat_index, 0, len, indices);
}

int api_t_category_get_num_events(int cat_index, int *num_events)
{
    TRY(tools_check_index(cat_index, CATEGORY_COUNT));
    return give_number(num_events, 0);
}

int api_t_event_get_num(int *num_events)
{
    return give_number(num_events, 0);
}

int api_t_source_get_num(int *num_sources)
{
    return give_number(num_sources, 0);
}

/* With no enumerations, events or sources, every name, index or handle of one is invalid. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int api_t_enum_get_info(MPI_T_enum enumtype, int *num, char *name, int *name_len)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_enum_get_item(MPI_T_enum enumtype, int index, int *value, char *name, int *name_len)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_callback_get_info(MPI_T_event_registration event_registration,
                                  MPI_T_cb_safety cb_safety, MPI_Info *info_used)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_callback_set_info(MPI_T_event_registration event_registration,
                                  MPI_T_cb_safety cb_safety, MPI_Info info)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_copy(MPI_T_event_instance event_instance, void *buffer)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_get_index(const char *name, int *event_index)
{
    return refuse(MPI_T_ERR_INVALID_NAME);
}

int api_t_event_get_info(int event_index, char *name, int *name_len, int *verbosity,
                         MPI_Datatype array_of_datatypes[], MPI_Aint array_of_displacements[],
                         int *num_elements, MPI_T_enum *enumtype, MPI_Info *info, char *desc,
                         int *desc_len, int *bind)
{
    return refuse(MPI_T_ERR_INVALID_INDEX);
}

int api_t_event_get_source(MPI_T_event_instance event_instance, int *source_index)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_get_timestamp(MPI_T_event_instance event_instance, MPI_Count *event_timestamp)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_handle_alloc(int event_index, void *obj_handle, MPI_Info info,
                             MPI_T_event_registration *event_registration)
{
    return refuse(MPI_T_ERR_INVALID_INDEX);
}

int api_t_event_handle_free(MPI_T_event_registration event_registration, void *user_data,
                            MPI_T_event_free_cb_function *free_cb_function)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_handle_get_info(MPI_T_event_registration event_registration, MPI_Info *info_used)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_handle_set_info(MPI_T_event_registration event_registration, MPI_Info info)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_read(MPI_T_event_instance event_instance, int element_index, void *buffer)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_register_callback(MPI_T_event_registration event_registration,
                                  MPI_T_cb_safety cb_safety, MPI_Info info, void *user_data,
                                  MPI_T_event_cb_function *event_cb_function)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_event_set_dropped_handler(MPI_T_event_registration event_registration,
                                    MPI_T_event_dropped_cb_function *dropped_cb_function)
{
    return refuse(MPI_T_ERR_INVALID_HANDLE);
}

int api_t_source_get_info(int source_index, char *name, int *name_len, char *desc, int *desc_len,
                          MPI_T_source_order *ordering, MPI_Count *ticks_per_second,
                          MPI_Count *max_ticks, MPI_Info *info)
{
    return refuse(MPI_T_ERR_INVALID_INDEX);
}

int api_t_source_get_timestamp(int source_index, MPI_Count *timestamp)
{
    return refuse(MPI_T_ERR_INVALID_INDEX);
}
