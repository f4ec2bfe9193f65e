/* The table of kinds, and the names of libraries. */
#include "instruments/report/ignorable.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool next_in_list(const char **list, char *word, size_t capacity)
{
    if (!*list || !*(*list += strspn(*list, ", ")))
        return false;
    size_t length = strcspn(*list, ","), kept = MIN(length, capacity - 1);
    while ((*list)[kept - 1] == ' ')
        kept--;
    memcpy(word, *list, kept);
    word[kept] = '\0';
    *list += length;
    return true;
}

/* ---- Kinds ---- */

/* Every kind that finding_raise, finding_defer or finding_warn is given, and the one of --explore,
 * in alphabetical order. */
static const struct finding_kind kinds[] = {
    {"aliased buffers", false},
    {"buffer changed", false},
    {"buffer in use", true},
    {"buffer out of scope", false},
    {"buffer overrun", false},
    {"collective mismatch", true},
    {"count too large", false},
    {"early read", false},
    {"early ready send", true},
    {"freed memory", false},
    {"ignored error", false},
    {"inexact datatype", false},
    {"leak", false},
    {"load under access", false},
    {"memory freed early", false},
    {"miscounted message", false},
    {"overlapping shares", false},
    {"reserved memory", false},
    {"store under access", false},
    {"thread level", false},
    {"tight buffer", false},
    {"type mismatch", true},
    {"unfinished request", false},
    {"unreceived message", false},
    {"varying output", false},
    {"window conflict", true},
    {"wrong datatype", false},
    {"wrong thread", false},
};

static bool spells(const char *typed, const char *name)
{
    for (; *typed && *name; typed++, name++)
        if ((*typed == '-' || *typed == '_' ? ' ' : tolower((unsigned char)*typed)) != *name)
            return false;
    return *typed == *name;
}

const struct finding_kind *kind_named(const char *name)
{
    for (const struct finding_kind *kind = kinds; kind < kinds + LENGTH(kinds); kind++)
        if (spells(name, kind->name))
            return kind;
    return NULL;
}

char *refuse_unknown_kinds(const char *list)
{
    for (char word[64]; next_in_list(&list, word, sizeof word);) {
        if (kind_named(word))
            continue;
        char *sentence = format_string("\"%s\" is no kind that can be ignored; those are", word);
        for (size_t i = 0; i < LENGTH(kinds); i++) {
            char *longer = format_string("%s%s %s", sentence, i ? "," : ":", kinds[i].name);
            free(sentence);
            sentence = longer;
        }
        return sentence;
    }
    return NULL;
}

bool lists_kind(const char *list, const struct finding_kind *kind)
{
    for (char word[64]; next_in_list(&list, word, sizeof word);)
        if (spells(word, kind->name))
            return true;
    return false;
}

/* ---- Libraries ---- */

static const char *without_lib(const char *name)
{
    return strncasecmp(name, "lib", 3) == 0 && name[3] ? name + 3 : name;
}

/* "petsc" names libpetsc.so.3.24 and libpetsc_real.so, and "libpetsc.so.3.2" neither. */
static bool begins_file_name(const char *name, const char *path)
{
    const char *file = without_lib(strrchr(path, '/') + 1);
    name = strcasecmp(name, "opencoarrays") == 0 ? "caf" : without_lib(name);
    size_t length = strlen(name);
    if (strncasecmp(file, name, length) != 0)
        return false;
    unsigned char last = (unsigned char)name[length - 1], next = (unsigned char)file[length];
    return !isalpha(next) && !(isdigit(last) && isdigit(next));
}

/* The same file, or a folder that holds it. */
static bool leads_to(const char *name, const char *real_path)
{
    char named[PATH_MAX];
    if (!realpath(name, named))
        return false;
    size_t length = strlen(named);
    return strncmp(real_path, named, length) == 0 &&
           (!real_path[length] || real_path[length] == '/');
}

bool is_archive_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, ".a") == 0;
}

bool lists_library(const char *list, const char *path)
{
    char name[PATH_MAX], real_path[PATH_MAX];
    if (!list || !realpath(path, real_path))
        return false;
    while (next_in_list(&list, name, sizeof name))
        if (strchr(name, '/') ? leads_to(name, real_path)
                              : begins_file_name(name, path) || begins_file_name(name, real_path))
            return true;
    return false;
}
