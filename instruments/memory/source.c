/* Finds where a statement begins and ends, by its parentheses and continuation marks. */
#include "instruments/memory/source.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_BYTES 4096

static bool is_fixed_form(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".f") == 0 || strcasecmp(dot, ".for") == 0);
}

/* Drops a comment and the blanks at the end. Fortran's names are in lower case in DWARF. */
static void tidy(char *line, enum source_language language, bool fixed_form)
{
    char *comment = strstr(line, language == LANGUAGE_FORTRAN ? "!" : "//");
    if (fixed_form && strchr("cC*", *line))
        comment = line;
    if (comment)
        *comment = '\0';
    for (size_t end = strlen(line); end > 0 && isspace((unsigned char)line[end - 1]);)
        line[--end] = '\0';
    for (; language == LANGUAGE_FORTRAN && *line; line++)
        *line = (char)tolower((unsigned char)*line);
}

/* Whether a line that is not empty goes on with the statement so far. */
static bool continues(const char *statement, const char *line, enum source_language language,
                      bool fixed_form)
{
    size_t length = strlen(statement);
    if (!length)
        return false;
    char last = statement[length - 1];
    if (language != LANGUAGE_FORTRAN)
        return *statement != '#' && !strchr(";{}/", last);
    return last == '&' || (fixed_form && strspn(line, " ") == 5);
}

char *source_statement(const char *path, int wanted, enum source_language language)
{
    /* A program that was compiled from a pipe or a terminal names that as its source. */
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    bool fixed_form = language == LANGUAGE_FORTRAN && is_fixed_form(path);
    char statement[MOST_BYTES] = "", *line = NULL;
    size_t capacity;
    for (int number = 1; getline(&line, &capacity, file) >= 0; number++) {
        tidy(line, language, fixed_form);
        if (!*line)
            continue;
        if (!continues(statement, line, language, fixed_form)) {
            if (number > wanted)
                break;
            *statement = '\0';
        }
        size_t length = strlen(statement);
        snprintf(statement + length, sizeof statement - length, "%s%s", length ? " " : "", line);
    }
    free(line);
    fclose(file);
    return format_string("%s", statement);
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

bool statement_names(const char *statement, const char *name)
{
    for (const char *at = statement; at && *name && (at = strstr(at, name)); at++)
        if ((at == statement || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

bool statement_assigns_to(const char *statement, const char *name)
{
    const char *end = statement ? strchr(statement, '=') : NULL;
    if (!end || strchr(end + 1, '='))
        return false;
    while (end > statement && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > statement && is_in_name(start[-1]))
        start--;
    return (size_t)(end - start) == strlen(name) && memcmp(start, name, strlen(name)) == 0;
}
