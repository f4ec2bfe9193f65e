/* Converts strings and arrays of handles between Fortran and C. */
#include "bindings/fortran/convert.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct block {
    struct block *next;
    max_align_t memory[];
};

void *frame_take(struct frame *frame, MPI_Count count, size_t size)
{
    size_t bytes = count > 0 ? count * size : 0;
    struct block *block = calloc(1, sizeof(*block) + bytes);
    if (!block) {
        fprintf(stderr, "Chalk MPI: no memory for %zu bytes of a Fortran call's arguments\n",
                bytes);
        abort();
    }
    block->next = frame->blocks;
    frame->blocks = block;
    return block->memory;
}

void frame_free(struct frame *frame)
{
    while (frame->blocks) {
        struct block *block = frame->blocks;
        frame->blocks = block->next;
        free(block);
    }
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

char *to_string(struct frame *frame, const char *text, size_t length)
{
    length = trimmed_length(text, length);
    char *string = frame_take(frame, (MPI_Count)length + 1, 1);
    return length ? memcpy(string, text, length) : string;
}

char *to_trimmed(struct frame *frame, const char *text, size_t length)
{
    char *string = to_string(frame, text, length);
    return string + strspn(string, " ");
}

void from_string(const char *string, char *text, size_t length)
{
    size_t used = strnlen(string, length);
    memcpy(text, string, used);
    memset(text + used, ' ', length - used);
}

/* Takes every `step`th string up to the first blank one. */
static char **to_list(struct frame *frame, const char *texts, size_t length, int step)
{
    int count = 0;
    while (trimmed_length(texts + length * step * count, length) > 0)
        count++;
    char **list = frame_take(frame, count + 1, sizeof(*list));
    for (int i = 0; i < count; i++)
        list[i] = to_trimmed(frame, texts + length * step * i, length);
    return list;
}

char **to_argv(struct frame *frame, const char *texts, size_t length, int programs)
{
    if (programs <= 0 || IS_MARK(texts, argv_null))
        return MPI_ARGV_NULL;
    return to_list(frame, texts, length, 1);
}

char **to_commands(struct frame *frame, const char *texts, size_t length, int programs)
{
    char **commands = frame_take(frame, programs, sizeof(*commands));
    for (int i = 0; i < programs; i++)
        commands[i] = to_trimmed(frame, texts + length * i, length);
    return commands;
}

char ***to_argvs(struct frame *frame, const char *texts, size_t length, int programs)
{
    if (programs <= 0 || IS_MARK(texts, argvs_null))
        return MPI_ARGVS_NULL;
    char ***lists = frame_take(frame, programs, sizeof(*lists));
    for (int i = 0; i < programs; i++)
        lists[i] = to_list(frame, texts + length * i, length, programs);
    return lists;
}

MPI_Datatype *to_datatypes(struct frame *frame, const int *handles, MPI_Count count)
{
    MPI_Datatype *datatypes = frame_take(frame, count, sizeof(*datatypes));
    for (MPI_Count i = 0; i < count; i++)
        datatypes[i] = PMPI_Type_fromint(handles[i]);
    return datatypes;
}

MPI_Info *to_infos(struct frame *frame, const int *handles, MPI_Count count)
{
    MPI_Info *infos = frame_take(frame, count, sizeof(*infos));
    for (MPI_Count i = 0; i < count; i++)
        infos[i] = PMPI_Info_fromint(handles[i]);
    return infos;
}

MPI_Request *to_requests(struct frame *frame, const int *handles, MPI_Count count)
{
    MPI_Request *requests = frame_take(frame, count, sizeof(*requests));
    for (MPI_Count i = 0; i < count; i++)
        requests[i] = PMPI_Request_fromint(handles[i]);
    return requests;
}

void from_datatypes(const MPI_Datatype *datatypes, int *handles, MPI_Count count)
{
    for (MPI_Count i = 0; i < count && datatypes[i]; i++)
        handles[i] = PMPI_Type_toint(datatypes[i]);
}

void from_requests(const MPI_Request *requests, int *handles, MPI_Count count)
{
    for (MPI_Count i = 0; i < count; i++)
        handles[i] = PMPI_Request_toint(requests[i]);
}

void from_indices(int *indices, int count)
{
    for (int i = 0; i < count; i++)
        if (indices[i] != MPI_UNDEFINED)
            indices[i]++;
}
