/* The MPI_T calls that list and describe variables and categories. */
#include "api/tools.h"

#include "api_calls.h"

#include <stdio.h>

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

static int give_index(int *result, int index)
{
    return index < 0 ? refuse(MPI_T_ERR_INVALID_NAME) : give_number(result, index);
}

int api_t_cvar_get_num(int *num_cvar)
{
    return give_number(num_cvar, setting_count);
}

int api_t_cvar_get_index(const char *name, int *cvar_index)
{
    return give_index(cvar_index, name ? cvar_named(name) : -1);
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
    return give_index(pvar_index, name ? pvar_named(name, var_class) : -1);
}

int api_t_pvar_get_info(int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                        MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                        int *bind, int *readonly, int *continuous, int *atomic)
{
    TRY(tools_check_index(pvar_index, performance_variable_count));
    const struct performance_variable *variable = &performance_variables[pvar_index];
    bool is_level = pvar_is_level(pvar_index);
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
    return give_number(num_cat, category_count);
}

int api_t_category_changed(int *update_number)
{
    return give_number(update_number, 0);
}

int api_t_category_get_index(const char *name, int *cat_index)
{
    return give_index(cat_index, name ? category_named(name) : -1);
}

int api_t_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                            int *num_cvars, int *num_pvars, int *num_categories)
{
    TRY(tools_check_index(cat_index, category_count));
    give_text(name, name_len, categories[cat_index].name);
    give_text(desc, desc_len, categories[cat_index].help);
    GIVE(num_cvars, category_cvar_count(cat_index));
    GIVE(num_pvars, category_pvar_count(cat_index));
    GIVE(num_categories, 0);
    return MPI_SUCCESS;
}

static int list_members(int category, int members, int room, int indices[])
{
    TRY(tools_check_index(category, category_count));
    if (room < 0 || (room > 0 && !indices))
        return MPI_T_ERR_INVALID;
    for (int i = 0; i < MIN(members, room); i++)
        indices[i] = i;
    return MPI_SUCCESS;
}

int api_t_category_get_cvars(int cat_index, int len, int indices[])
{
    return list_members(cat_index, category_cvar_count(cat_index), len, indices);
}

int api_t_category_get_pvars(int cat_index, int len, int indices[])
{
    return list_members(cat_index, category_pvar_count(cat_index), len, indices);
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
    TRY(tools_check_index(cat_index, category_count));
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
