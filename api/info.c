/* Info objects. All of these calls work before MPI_Init and after MPI_Finalize. */
#include "api/arguments.h"
#include "api/entry.h"
#include "api/environment.h"
#include "api_calls.h"

#include <stdio.h>
#include <string.h>

static int resolve_info(MPI_Info handle, struct info **info)
{
    TRY(RESOLVE(handle, KIND_INFO, info));
    /* MPI_INFO_ENV is filled when it is read, so that starting a rank does not pay for it. */
    if (handle == MPI_INFO_ENV)
        environment_describe(*info, 0, NULL);
    return MPI_SUCCESS;
}

static int check_key(const char *key)
{
    size_t length = strlen(key);
    if (length == 0 || length >= MPI_MAX_INFO_KEY)
        return fail(MPI_ERR_INFO_KEY, "key has %zu characters, but must have from 1 to %d", length,
                    MPI_MAX_INFO_KEY - 1);
    return MPI_SUCCESS;
}

/* Sets `*value` to null, and `*flag` to false, if the key is absent. */
static int look_up(MPI_Info handle, const char *key, const char **value, int *flag)
{
    struct info *info;
    TRY(resolve_info(handle, &info));
    TRY(check_key(key));
    *value = info_get(info, key);
    *flag = *value != NULL;
    return MPI_SUCCESS;
}

static int check_room(const char *value, int length, const char *argument)
{
    if (length < 0)
        return fail(MPI_ERR_ARG, "%s is %d, but must be 0 or more", argument, length);
    return !value && length > 0 ? refuse_null("value") : MPI_SUCCESS;
}

int api_info_create(MPI_Info *info)
{
    *info = info_hand_over(info_new());
    return MPI_SUCCESS;
}

int api_info_create_env(int argc, char *argv[], MPI_Info *info)
{
    if (argc < 0)
        return fail(MPI_ERR_ARG, "argc is %d, but must be 0 or more", argc);
    struct info *description = info_new();
    environment_describe(description, argv ? argc : 0, argv);
    *info = info_hand_over(description);
    return MPI_SUCCESS;
}

int api_info_dup(MPI_Info info, MPI_Info *newinfo)
{
    struct info *original;
    TRY(resolve_info(info, &original));
    *newinfo = info_hand_over(info_copy(original));
    return MPI_SUCCESS;
}

int api_info_free(MPI_Info *info)
{
    struct object *object;
    TRY(RESOLVE(*info, KIND_INFO, &object));
    if (object_is_predefined(object))
        return fail(MPI_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed");
    object_withdraw(object);
    *info = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

int api_info_set(MPI_Info info, const char *key, const char *value)
{
    struct info *object;
    TRY(resolve_info(info, &object));
    TRY(check_key(key));
    if (strlen(value) > MPI_MAX_INFO_VAL)
        return fail(MPI_ERR_INFO_VALUE, "value has %zu characters, but may have at most %d",
                    strlen(value), MPI_MAX_INFO_VAL);
    info_set(object, key, value);
    return MPI_SUCCESS;
}

int api_info_delete(MPI_Info info, const char *key)
{
    struct info *object;
    TRY(resolve_info(info, &object));
    TRY(check_key(key));
    if (!info_delete(object, key))
        return fail(MPI_ERR_INFO_NOKEY, "key is \"%s\", but info has no such key", key);
    return MPI_SUCCESS;
}

int api_info_get_string(MPI_Info info, const char *key, int *buflen, char *value, int *flag)
{
    const char *found;
    TRY(check_room(value, *buflen, "buflen"));
    TRY(look_up(info, key, &found, flag));
    if (found)
        *buflen = snprintf(value, (size_t)*buflen, "%s", found) + 1;
    return MPI_SUCCESS;
}

int api_info_get(MPI_Info info, const char *key, int valuelen, char *value, int *flag)
{
    const char *found;
    TRY(check_room(value, valuelen, "valuelen"));
    TRY(look_up(info, key, &found, flag));
    if (found)
        snprintf(value, (size_t)valuelen + 1, "%s", found);
    return MPI_SUCCESS;
}

int api_info_get_valuelen(MPI_Info info, const char *key, int *valuelen, int *flag)
{
    const char *found;
    TRY(look_up(info, key, &found, flag));
    if (found)
        *valuelen = (int)strlen(found);
    return MPI_SUCCESS;
}

int api_info_get_nkeys(MPI_Info info, int *nkeys)
{
    struct info *object;
    TRY(resolve_info(info, &object));
    *nkeys = object->count;
    return MPI_SUCCESS;
}

int api_info_get_nthkey(MPI_Info info, int n, char *key)
{
    struct info *object;
    TRY(resolve_info(info, &object));
    if (n < 0 || n >= object->count)
        return fail(MPI_ERR_ARG, "n is %d, but info has %d keys, numbered from 0", n,
                    object->count);
    snprintf(key, MPI_MAX_INFO_KEY, "%s", object->entries[n].key);
    return MPI_SUCCESS;
}
