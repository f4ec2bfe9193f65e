/* Most of mpi4py's methods make the one call that they are named after. Those for objects, whose
 * names are in lower case, may make others. */
#include "tools/mpiexec/report/python_methods.h"

#include "tools/mpiexec/report/source.h"

#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_TEXT 32
#define RECEIVING CALL_ID_MPROBE, CALL_ID_MRECV, CALL_ID_PROBE, CALL_ID_RECV
#define REDUCING CALL_ID_COMM_DUP, CALL_ID_SEND, CALL_ID_RECV, CALL_ID_SENDRECV, CALL_ID_BCAST

static const struct pickling_form {
    enum call_id id, other_calls[6];
} pickling_forms[] = {
    {CALL_ID_SEND, {0}},
    {CALL_ID_BSEND, {0}},
    {CALL_ID_SSEND, {0}},
    {CALL_ID_ISEND, {0}},
    {CALL_ID_IBSEND, {0}},
    {CALL_ID_ISSEND, {0}},
    {CALL_ID_RECV, {RECEIVING}},
    {CALL_ID_IRECV, {CALL_ID_IMRECV}},
    {CALL_ID_SENDRECV, {RECEIVING, CALL_ID_ISEND, CALL_ID_WAIT}},
    {CALL_ID_PROBE, {0}},
    {CALL_ID_IPROBE, {0}},
    {CALL_ID_MPROBE, {0}},
    {CALL_ID_IMPROBE, {0}},
    {CALL_ID_WAIT, {0}},
    {CALL_ID_WAITALL, {0}},
    {CALL_ID_WAITANY, {0}},
    {CALL_ID_WAITSOME, {0}},
    {CALL_ID_TEST, {0}},
    {CALL_ID_TESTALL, {0}},
    {CALL_ID_TESTANY, {0}},
    {CALL_ID_TESTSOME, {0}},
    {CALL_ID_BARRIER, {0}},
    {CALL_ID_BCAST, {0}},
    {CALL_ID_GATHER, {CALL_ID_GATHERV}},
    {CALL_ID_SCATTER, {CALL_ID_SCATTERV}},
    {CALL_ID_ALLGATHER, {CALL_ID_ALLGATHERV}},
    {CALL_ID_ALLTOALL, {CALL_ID_ALLTOALLV}},
    {CALL_ID_NEIGHBOR_ALLGATHER, {CALL_ID_NEIGHBOR_ALLGATHERV}},
    {CALL_ID_NEIGHBOR_ALLTOALL, {CALL_ID_NEIGHBOR_ALLTOALLV}},
    {CALL_ID_REDUCE, {REDUCING}},
    {CALL_ID_ALLREDUCE, {REDUCING}},
    {CALL_ID_SCAN, {REDUCING}},
    {CALL_ID_EXSCAN, {REDUCING}},
};

bool has_pickling_form(enum call_id id)
{
    for (size_t i = 0; i < LENGTH(pickling_forms); i++)
        if (pickling_forms[i].id == id)
            return true;
    return false;
}

static const char *short_name(enum call_id id)
{
    return call_table[id].name + strlen("MPI_");
}

/* The call that a method for objects stands for, if it makes the call `id`; or 0. */
static enum call_id meaning_for_objects(const char *name, enum call_id id)
{
    for (size_t i = 0; i < LENGTH(pickling_forms); i++) {
        const struct pickling_form *form = &pickling_forms[i];
        bool makes = form->id == id;
        for (size_t j = 0; j < LENGTH(form->other_calls); j++)
            makes |= form->other_calls[j] == id;
        if (makes && strcasecmp(name, short_name(form->id)) == 0)
            return form->id;
    }
    return 0;
}

/* Send, Split, Get_rank, Create_vector and Create_cart are MPI_Send, MPI_Comm_split, MPI_Comm_rank,
 * MPI_Type_vector and MPI_Cart_create. */
static bool is_named_after(const char *name, enum call_id id)
{
    const char *whole = short_name(id), *tail = strchr(whole, '_');
    if (strcasecmp(name, whole) == 0 || (tail && strcasecmp(name, tail + 1) == 0))
        return true;
    if (!tail || (strncmp(name, "Get_", 4) != 0 && strncmp(name, "Create_", 7) != 0))
        return false;
    name = strchr(name, '_') + 1;
    size_t head = (size_t)(tail - whole);
    return strcmp(name, tail + 1) == 0 || (strcmp(tail, "_create") == 0 && strlen(name) == head &&
                                           strncasecmp(name, whole, head) == 0);
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Looks at each ".name(" outside the line's comment. */
static struct method find_method(const char *line, enum call_id id)
{
    struct method found = {0};
    char quote = 0;
    for (const char *dot = line; *dot && (quote || *dot != '#'); dot++) {
        if (*dot == '"' || *dot == '\'')
            quote = (char)(!quote ? *dot : quote == *dot ? 0 : quote);
        char name[sizeof call_table->name], next;
        if (sscanf(dot, ".%39[A-Za-z_]%c", name, &next) != 2 || next != '(')
            continue;
        bool pickles = islower((unsigned char)*name);
        enum call_id meaning =
            pickles ? meaning_for_objects(name, id) : (is_named_after(name, id) ? id : 0);
        if (!meaning)
            continue;
        const char *start = dot, *end = dot + 1 + strlen(name);
        while (start > line && (is_in_name(start[-1]) || start[-1] == '.'))
            start--;
        if (*start == '.' || end - start > LONGEST_TEXT)
            start = dot + 1;
        char *text = format_string("%.*s", (int)(end - start), start);
        bool is_ambiguous = found.text && strcmp(found.text, text) != 0;
        free((char *)found.text);
        found = (struct method){text, meaning, pickles};
        if (is_ambiguous) {
            free(text);
            return (struct method){0};
        }
    }
    return found;
}

struct known_method {
    uintptr_t key[2]; /* the place and the call */
    struct method method;
};

static int compare_methods(const void *left, const void *right)
{
    return memcmp(left, right, sizeof((struct known_method *)NULL)->key);
}

const struct method *method_at(const struct place *place, call_site site)
{
    static void *methods;
    if (!place->is_python || !site_call_id(site))
        return NULL;
    struct known_method wanted = {.key = {(uintptr_t)place, site_base_id(site)}};
    struct known_method **known = tfind(&wanted, &methods, compare_methods);
    if (!known) {
        char *line = source_line(place);
        wanted.method = find_method(line ? line : "", site_base_id(site));
        free(line);
        known = tsearch(duplicate(&wanted, 1, sizeof wanted), &methods, compare_methods);
        if (!known)
            die("out of memory");
    }
    return (*known)->method.text ? &(*known)->method : NULL;
}

const char *name_as_written(const struct place *place, call_site site)
{
    const struct method *method = method_at(place, site);
    return method ? method->text : call_table[site_base_id(site)].name;
}
