/* Splits a configuration file into parts and words. Quotes work as in a shell; nothing expands. */
#include "tools/mpiexec/options/config_file.h"

#include "tools/mpiexec/options/text_file.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\v\f"

struct cursor {
    struct words lines;
    int line; /* from 1 */
    const char *at;
};

static void next_line(struct cursor *cursor)
{
    cursor->at = cursor->line < cursor->lines.count ? cursor->lines.at[cursor->line++] : "";
}

/* Blanks after it cannot be seen, so they change nothing. */
static bool is_continuation(const char *at)
{
    return at && *at == '\\' && !at[1 + strspn(at + 1, BLANKS)];
}

static bool is_comment(const char *line)
{
    line += strspn(line, BLANKS);
    return *line == '#' || strncmp(line, "//", 2) == 0;
}

/* Goes past backslashes that end a line, and past lines in between that are commented out. */
static void follow_continuations(struct cursor *cursor)
{
    while (is_continuation(cursor->at)) {
        next_line(cursor);
        if (is_comment(cursor->at))
            cursor->at = is_continuation(strrchr(cursor->at, '\\')) ? "\\" : "";
    }
}

/* A backslash stays, unless what follows it would mean something. */
static bool is_escape(const char *at, char quote)
{
    return *at == '\\' && at[1] && quote != '\'' &&
           strchr(quote ? "\"\\" : "\"\\'#:" BLANKS, at[1]);
}

static char *read_word(struct cursor *cursor, struct words *words)
{
    char *word = NULL, quote = 0;
    size_t length = 0;
    int quote_line = 0;
    for (;; cursor->at++) {
        follow_continuations(cursor);
        if (!*cursor->at || (!quote && strchr(BLANKS, *cursor->at)))
            break;
        if (quote ? *cursor->at == quote : *cursor->at == '"' || *cursor->at == '\'') {
            quote = (char)(quote ? 0 : *cursor->at);
            quote_line = cursor->line;
            continue;
        }
        cursor->at += is_escape(cursor->at, quote);
        word = reallocate(word, length + 1, 1);
        word[length++] = *cursor->at;
    }
    words_add(words, "%.*s", (int)length, word ? word : "");
    free(word);
    if (!quote)
        return NULL;
    cursor->line = quote_line;
    return format_string("a %c is not closed; write \\%c for the character itself", quote, quote);
}

/* Up to a comment, a lone colon or the line's end. */
static char *read_part(struct cursor *cursor, struct words *words)
{
    for (char *problem = NULL;;) {
        follow_continuations(cursor);
        const char *at = cursor->at;
        if (!*at || *at == '#') {
            cursor->at = "";
            return NULL;
        }
        if (*at == ':' && (strchr(BLANKS, at[1]) || is_continuation(at + 1))) {
            cursor->at++;
            return NULL;
        }
        if (strchr(BLANKS, *at))
            cursor->at++;
        else if ((problem = read_word(cursor, words)))
            return problem;
    }
}

char *config_file_read(const char *path, struct config_part **first)
{
    struct cursor cursor = {.at = ""};
    char *problem = text_file_read(path, &cursor.lines);
    *first = NULL;
    for (struct config_part **end = first;
         !problem && (*cursor.at || cursor.line < cursor.lines.count);) {
        if (!*cursor.at) {
            next_line(&cursor);
            cursor.at = is_comment(cursor.at) ? "" : cursor.at;
        }
        struct config_part part = {.line = cursor.line};
        problem = read_part(&cursor, &part.words);
        problem = at_line(path, cursor.line, problem);
        if (part.words.count) {
            *end = allocate(1, sizeof part);
            **end = part;
            end = &(*end)->next;
        }
    }
    words_free(&cursor.lines);
    return problem;
}

void config_parts_free(struct config_part *first)
{
    for (struct config_part *next; first; first = next) {
        next = first->next;
        words_free(&first->words);
        free(first);
    }
}
