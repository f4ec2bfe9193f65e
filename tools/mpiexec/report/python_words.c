/* A call's name in mpi4py follows from the table of calls: it is a method of one of its handles. */
#include "tools/mpiexec/report/python_words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "MPI_"
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* The first of these that a call takes is the object. Its prefix is no part of the method. */
static const struct {
    enum parameter_kind kind;
    const char *variable, *prefix;
} owners[] = {
    {PARAMETER_WIN, "win", "Win_"},
    {PARAMETER_FILE, "file", "File_"},
    {PARAMETER_COMM, "comm", "Comm_"},
    {PARAMETER_MESSAGE, "message", "M"},
    {PARAMETER_REQUEST, "req", "Request_"},
    {PARAMETER_STATUS, "status", "Status_"},
    {PARAMETER_DATATYPE, "datatype", "Type_"},
    {PARAMETER_GROUP, "group", "Group_"},
    {PARAMETER_SESSION, "session", "Session_"},
    {PARAMETER_INFO, "info", "Info_"},
    {PARAMETER_OP, "op", "Op_"},
    {PARAMETER_ERRHANDLER, "errhandler", "Errhandler_"},
};

/* Those that reports name, and that do not follow the rule. */
static const char *const irregular_names[CALL_ID_LIMIT] = {
    [CALL_ID_BUFFER_ATTACH] = "MPI.Attach_buffer",
    [CALL_ID_CART_CREATE] = "comm.Create_cart",
    [CALL_ID_COMM_RANK] = "comm.Get_rank",
    [CALL_ID_COMM_SIZE] = "comm.Get_size",
    [CALL_ID_DIMS_CREATE] = "MPI.Compute_dims",
    [CALL_ID_DIST_GRAPH_CREATE] = "comm.Create_dist_graph",
    [CALL_ID_GRAPH_CREATE] = "comm.Create_graph",
    [CALL_ID_OP_CREATE] = "MPI.Op.Create",
};

static bool takes_requests(const struct call_info *info)
{
    for (int i = 0; i < info->parameter_count; i++) {
        const struct parameter *parameter = &parameter_table[info->first_parameter + i];
        if (parameter->kind == PARAMETER_REQUEST && parameter->is_array)
            return true;
    }
    return false;
}

static struct phrase python_name(enum call_id id, bool pickles)
{
    const char *owner = "MPI", *name = call_table[id].name + strlen(PREFIX);
    for (size_t i = 0; i < LENGTH(owners); i++) {
        if (!call_takes(&call_table[id], owners[i].kind))
            continue;
        size_t length = strlen(owners[i].prefix);
        owner = takes_requests(&call_table[id]) ? "MPI.Request" : owners[i].variable;
        name += strncmp(name, owners[i].prefix, length) == 0 ? length : 0;
        break;
    }
    struct phrase words = {""};
    if (irregular_names[id])
        APPEND(words.text, "%s", irregular_names[id]);
    else
        APPEND(words.text, "%s.%c%s", owner,
               pickles && has_pickling_form(id) ? tolower((unsigned char)*name)
                                                : toupper((unsigned char)*name),
               name + 1);
    return words;
}

/* 0 if the word is not a call. */
static enum call_id call_named(const char *word, size_t length)
{
    for (int id = 1; id < CALL_ID_LIMIT; id++)
        if (strlen(call_table[id].name) == length && memcmp(call_table[id].name, word, length) == 0)
            return call_table[id].base_id;
    return 0;
}

enum wording {
    IN_C,
    FOR_BUFFERS,
    FOR_OBJECTS,
};

static void reword(char *text, size_t capacity, enum wording wording)
{
    char *old = format_string("%s", text);
    const char *rest = old;
    *text = '\0';
    for (const char *word; (word = strstr(rest, PREFIX));
         rest = word + strspn(word, NAME_LETTERS)) {
        int length = (int)strspn(word, NAME_LETTERS), prefix = (int)strlen(PREFIX);
        enum call_id id = call_named(word, (size_t)length);
        append_text(text, capacity, "%.*s", (int)(word - rest), rest);
        if (id && wording == IN_C)
            append_text(text, capacity, "%s", call_table[id].name);
        else if (id)
            append_text(text, capacity, "%s", python_name(id, wording == FOR_OBJECTS).text);
        else
            append_text(text, capacity, "%s%.*s", wording == IN_C ? PREFIX : "MPI.",
                        length - prefix, word + prefix);
    }
    append_text(text, capacity, "%s", rest);
    free(old);
}

/* The first method of the report that has this parameter, or null. */
static const struct method *method_taking(const struct report *report, enum parameter_id id)
{
    for (const struct row *row = report->rows.at; row < report->rows.at + report->rows.count; row++)
        if (row->method &&
            parameter_position((call_site)row->method->meaning << SITE_ADDRESS_BITS, id) >= 0)
            return row->method;
    return NULL;
}

static void advise_on_truncation(struct report *report)
{
    const struct method *send = method_taking(report, NAMED_DEST),
                        *receive = method_taking(report, NAMED_SOURCE);
    report->advice[0] = '\0';
    if (receive && receive->pickles)
        APPEND(report->advice,
               "%s has room for only a small object, unless it is given a buffer. Give it a "
               "bytearray that is large enough, or use comm.recv.",
               receive->text);
    else if (receive && send && send->pickles)
        APPEND(report->advice,
               "%s sends a pickled object, but %s expects an array's own bytes. If the two belong "
               "together, use comm.send with comm.recv, or comm.Send with comm.Recv.",
               send->text, receive->text);
    else
        APPEND(report->advice, "A receive's buffer is the most that it can take. If this is the "
                               "message that it is meant for, compare the sizes and the dtypes on "
                               "the two sides.");
}

/* A finding's headline may name a call that the script does not have. */
static void explain_inner_calls(struct report *report)
{
    const char *explained = NULL;
    for (const struct row *row = report->rows.at; row < report->rows.at + report->rows.count;
         row++) {
        if (!report->likeness || !row->method || !row->call || row->call == explained ||
            row->call == call_table[row->method->meaning].name)
            continue;
        ADD_SENTENCE(report->explanation, "The call of %s is a step of %s.", row->call,
                     row->method->text);
        explained = row->call;
    }
}

void reword_for_python(struct report *report)
{
    bool is_python = false;
    int for_objects = 0; /* less those for buffers */
    for (struct row *row = report->rows.at; row < report->rows.at + report->rows.count; row++) {
        is_python |= row->place->is_python;
        if (row->method && has_pickling_form(row->method->meaning))
            for_objects += row->method->pickles ? 1 : -1;
        if (row->place->is_python && row->call)
            reword(row->text, strlen(row->text) + 1, IN_C);
    }
    if (!is_python)
        return;
    if (report->is_truncation)
        advise_on_truncation(report);
    explain_inner_calls(report);
    /* In an error's sentence, the remedy follows a semicolon. */
    char remedy[sizeof report->advice] = "", *facts = report->headline;
    APPEND(remedy, "%s", strchrnul(facts, ';'));
    *strchrnul(facts, ';') = '\0';
    reword(facts, strlen(facts) + 1, IN_C);
    reword(remedy, sizeof remedy, FOR_BUFFERS);
    report->headline = format_string("%s%s", facts, remedy);
    free(facts);
    reword(report->explanation, sizeof report->explanation, IN_C);
    reword(report->advice, sizeof report->advice, for_objects > 0 ? FOR_OBJECTS : FOR_BUFFERS);
}
