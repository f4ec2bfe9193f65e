/* Lists of strings. */
#include "tools/mpiexec/options/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void words_add(struct words *words, const char *format, ...)
{
    words->at = reallocate(words->at, (size_t)words->count + 2, sizeof *words->at);
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&words->at[words->count], format, arguments) < 0)
        die("out of memory");
    va_end(arguments);
    words->at[++words->count] = NULL;
}

void words_add_all(struct words *words, const struct words *more)
{
    for (int i = 0; i < more->count; i++)
        words_add(words, "%s", more->at[i]);
}

void words_free(struct words *words)
{
    for (int i = 0; i < words->count; i++)
        free(words->at[i]);
    free(words->at);
    *words = (struct words){0};
}

static char **find_name(const struct words *words, const char *name)
{
    size_t length = strcspn(name, "=");
    for (int i = 0; i < words->count; i++)
        if (strncmp(words->at[i], name, length) == 0 && words->at[i][length] == '=')
            return &words->at[i];
    return NULL;
}

void words_assign(struct words *words, const char *format, ...)
{
    char *assignment;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&assignment, format, arguments) < 0)
        die("out of memory");
    va_end(arguments);
    char **old = find_name(words, assignment);
    if (old) {
        free(*old);
        *old = assignment;
    } else {
        words_add(words, "%s", assignment);
        free(assignment);
    }
}

const char *words_value(const struct words *words, const char *name)
{
    char **found = find_name(words, name);
    return found ? *found + strlen(name) + 1 : NULL;
}

bool parse_integer(const char *text, int least, int most, int *value)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < least || number > most)
        return false;
    *value = (int)number;
    return true;
}

char *words_for_shell(const struct words *words)
{
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    for (int i = 0; file && i < words->count; i++) {
        const char *word = words->at[i], *quote = *word ? "" : "'";
        for (const char *letter = word; *letter; letter++)
            if (!isalnum((unsigned char)*letter) && !strchr("-_./:=,+@%", *letter))
                quote = "'";
        fprintf(file, "%s%s", i ? " " : "", quote);
        for (; *word; word++)
            fprintf(file, *word == '\'' ? "'\\%c'" : "%c", *word);
        fputs(quote, file);
    }
    if (!file || fclose(file))
        die("out of memory");
    return text;
}
