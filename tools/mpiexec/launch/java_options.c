/* java [OPTIONS] (CLASS | SOURCE | -jar JAR | -m MODULE) [ARGUMENTS], where @FILE stands for words.
 */
#include "tools/mpiexec/launch/java_options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The kernel takes no argument of over 128 KiB. */
#define LARGEST_FILE_EXPANDED 100000

static const char *const class_paths[] = {"-cp", "-classpath", "--class-path", "-Djava.class.path",
                                          NULL};
static const char *const module_paths[] = {"-p", "--module-path", NULL};
static const char *const others_with_value[] = {"--add-exports",
                                                "--add-modules",
                                                "--add-opens",
                                                "--add-reads",
                                                "--source",
                                                "--enable-native-access",
                                                "--limit-modules",
                                                "--patch-module",
                                                "--upgrade-module-path",
                                                "-d",
                                                "--describe-module",
                                                NULL};

static bool is_one_of(const char *word, const char *const *choices)
{
    while (*choices && strcmp(word, *choices) != 0)
        choices++;
    return *choices != NULL;
}

/* ---- Argument files ---- */

/* Within quotes, a backslash escapes a character or joins the next line. */
static int read_escaped(FILE *file)
{
    int next = getc(file);
    if (next != '\n' && next != '\r')
        return next == 'n'   ? '\n'
               : next == 'r' ? '\r'
               : next == 't' ? '\t'
               : next == 'f' ? '\f'
                             : next;
    while (isspace(next))
        next = getc(file);
    ungetc(next, file);
    return EOF;
}

/* A line's end closes an open quote. A comment takes along a word that it touches. */
static void read_words(FILE *file, struct words *words)
{
    char *word = NULL;
    int length = 0, quote = 0, next;
    bool in_word = false;
    do {
        next = getc(file);
        if (next == '#' && !quote) {
            while (next != '\n' && next != '\r' && next != EOF)
                next = getc(file);
            in_word = false;
        }
        if (next == EOF || next == '\n' || next == '\r' || (isspace(next) && !quote)) {
            if (in_word)
                words_add(words, "%.*s", length, length ? word : "");
            in_word = false;
            length = quote = 0;
        } else if (quote ? next == quote : next == '"' || next == '\'') {
            quote = quote ? 0 : next;
            in_word = true;
        } else {
            int character = next == '\\' && quote ? read_escaped(file) : next;
            word = reallocate(word, (size_t)length + 1, 1);
            if (character != EOF)
                word[length++] = (char)character;
            in_word = true;
        }
    } while (next != EOF);
    free(word);
}

/* False for a file that is left to java, which also says what is wrong with one. */
static bool read_argument_file(const char *directory, const char *name, struct words *words)
{
    char *path = format_string("%s/%s", *name == '/' ? "" : directory ? directory : ".", name);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    struct stat status;
    bool is_small = fstat(fileno(file), &status) == 0 && status.st_size <= LARGEST_FILE_EXPANDED;
    if (is_small)
        read_words(file, words);
    bool whole = is_small && !ferror(file);
    fclose(file);
    return whole;
}

/* ---- Options ---- */

struct parser {
    const char *jar;
    struct words amended;
    struct java_start start;
    enum {
        OPTION,
        CLASS_PATH,
        MODULE_PATH,
        OTHER_VALUE,
        ARGUMENTS
    } expected;
    bool has_module_path, files_disabled;
    bool hides_class_path; /* it is in a jar's manifest, or in a file that was not read */
};

static int kind_of_value(const char *option)
{
    return is_one_of(option, class_paths)         ? CLASS_PATH
           : is_one_of(option, module_paths)      ? MODULE_PATH
           : is_one_of(option, others_with_value) ? OTHER_VALUE
                                                  : OPTION;
}

static void take_value(struct parser *parser, const char *option, const char *value)
{
    bool is_path = parser->expected == CLASS_PATH || parser->expected == MODULE_PATH;
    words_add(&parser->amended, "%s%s%s%s", option, is_path ? parser->jar : "", is_path ? ":" : "",
              value);
    if (parser->expected == CLASS_PATH) {
        free(parser->start.class_path);
        parser->start.class_path = format_string("%s", value);
    }
    parser->has_module_path |= parser->expected == MODULE_PATH;
    parser->expected = OPTION;
}

static void take_option(struct parser *parser, const char *word)
{
    int length = (int)strcspn(word, "=");
    char *name = format_string("%.*s", length, word), *start = format_string("%s=", name);
    parser->hides_class_path |= strcmp(word, "-jar") == 0;
    parser->files_disabled |= strcmp(word, "--disable-@files") == 0;
    parser->expected = kind_of_value(name);
    if (word[length])
        take_value(parser, start, word + length + 1);
    else
        words_add(&parser->amended, "%s", word);
    if (strcmp(name, "-m") == 0 || strcmp(name, "--module") == 0)
        parser->expected = ARGUMENTS;
    free(name);
    free(start);
}

static void take(struct parser *parser, const char *word)
{
    if (parser->expected == OPTION && *word == '-') {
        take_option(parser, word);
    } else if (parser->expected == OPTION || parser->expected == ARGUMENTS) {
        if (parser->expected == OPTION && !parser->hides_class_path)
            parser->start.main = format_string("%s", word);
        words_add(&parser->amended, "%s", word);
        parser->expected = ARGUMENTS;
    } else {
        take_value(parser, "", word);
    }
}

static void take_file(struct parser *parser, const char *directory, const char *word)
{
    struct words contents = {0};
    if (read_argument_file(directory, word + 1, &contents)) {
        for (int i = 0; i < contents.count; i++)
            take(parser, contents.at[i]);
    } else {
        words_add(&parser->amended, "%s", word);
        parser->expected = OPTION;
        parser->hides_class_path = true;
    }
    words_free(&contents);
}

struct java_start java_amend_options(struct words *arguments, const char *directory,
                                     const char *jar, enum native_access access)
{
    struct parser parser = {.jar = jar};
    for (int i = 1; i < arguments->count; i++) {
        const char *word = arguments->at[i];
        if (word[0] == '@' && word[1] && word[1] != '@' && parser.expected != ARGUMENTS &&
            !parser.files_disabled)
            take_file(&parser, directory, word);
        else
            take(&parser, word);
    }

    struct words all = {0};
    words_add(&all, "%s", arguments->at[0]);
    if (access == ACCESS_IF_UNDERSTOOD)
        words_add(&all, "-XX:+IgnoreUnrecognizedVMOptions");
    if (access != ACCESS_NOT_NEEDED)
        words_add(&all, "--enable-native-access=ALL-UNNAMED%s",
                  parser.has_module_path ? ",mpi" : "");
    if (parser.has_module_path)
        words_add(&all, "--add-modules=mpi");
    if (parser.hides_class_path)
        words_add(&all, "-Xbootclasspath/a:%s", jar);
    for (int i = 0; i < parser.amended.count; i++)
        words_add(&all, "%s", parser.amended.at[i]);
    words_free(&parser.amended);
    words_free(arguments);
    *arguments = all;
    return parser.start;
}
