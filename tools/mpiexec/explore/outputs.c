/* The first run's output is kept in a memory file: for each stream, its length and its bytes. */
#include "tools/mpiexec/explore/outputs.h"

#include "tools/mpiexec/output/output.h"
#include "tools/mpiexec/trace/table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_VARYING 1024
#define SHOWN_BYTES 120

static struct varying_words {
    int count;
    struct word_position at[MOST_VARYING];
} * varying;

static int first_file;

struct printed {
    FILE *file;
    char *bytes;
    size_t length;
};

static ARRAY_OF(struct printed *) streams;

bool outputs_prepare(void)
{
    varying =
        mmap(NULL, sizeof *varying, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return varying != MAP_FAILED && (first_file = memfd_create("first output", MFD_CLOEXEC)) >= 0;
}

static void collect(int stream, const char *bytes, size_t length)
{
    while (streams.count <= stream)
        PUSH(streams, allocate(1, sizeof(struct printed)));
    struct printed *printed = streams.at[stream];
    if (!printed->file)
        printed->file = open_memstream(&printed->bytes, &printed->length);
    if (!printed->file || fwrite(bytes, 1, length, printed->file) != length ||
        fflush(printed->file))
        die("--explore: no memory is left to keep the output");
}

void outputs_collect(void)
{
    output_tap = collect;
}

void outputs_keep_as_first(void)
{
    FILE *file = fdopen(first_file, "w");
    for (int i = 0; file && i < streams.count; i++) {
        fwrite(&streams.at[i]->length, sizeof(size_t), 1, file);
        if (streams.at[i]->length)
            fwrite(streams.at[i]->bytes, 1, streams.at[i]->length, file);
    }
    if (!file || fclose(file))
        die("--explore: no memory is left to keep the output");
}

/* ---- Comparing ---- */

struct text_span {
    const char *at, *end;
};

/* With its newline. */
static struct text_span take_line(struct text_span *text)
{
    const char *newline =
        text->at < text->end ? memchr(text->at, '\n', (size_t)(text->end - text->at)) : NULL;
    struct text_span line = {text->at, newline ? newline + 1 : text->end};
    text->at = line.end;
    return line;
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '.' || letter == '-' || letter == '+';
}

/* Any other letter but a blank is a word by itself. */
static struct text_span take_word(struct text_span *line)
{
    while (line->at < line->end && isblank((unsigned char)*line->at))
        line->at++;
    struct text_span word = {line->at, line->at + (line->at < line->end)};
    while (word.end < line->end && is_in_word(*word.at) && is_in_word(*word.end))
        word.end++;
    line->at = word.end;
    return word;
}

static bool are_equal(struct text_span left, struct text_span right)
{
    return left.end - left.at == right.end - right.at &&
           (left.at == left.end || memcmp(left.at, right.at, (size_t)(left.end - left.at)) == 0);
}

static bool is_varying(struct word_position position)
{
    for (int i = 0; i < varying->count; i++)
        if (memcmp(&varying->at[i], &position, sizeof position) == 0)
            return true;
    return false;
}

bool outputs_note_varying(struct word_position position)
{
    if (varying->count < MOST_VARYING)
        varying->at[varying->count++] = position;
    return varying->count < MOST_VARYING;
}

/* A long line is shown from a little before the word. */
static void show(char shown[160], struct text_span line, struct text_span word)
{
    if (line.at == line.end) {
        strcpy(shown, "absent");
        return;
    }
    const char *end = line.end - (line.end[-1] == '\n');
    const char *start =
        word.at - line.at > SHOWN_BYTES * 2 / 3 ? word.at - SHOWN_BYTES / 3 : line.at;
    char *next = shown + sprintf(shown, "\"%s", start > line.at ? "..." : "");
    for (; start < end && next < shown + SHOWN_BYTES; start++)
        *next++ = iscntrl((unsigned char)*start) ? ' ' : *start;
    sprintf(next, "%s\"", start < end ? "..." : "");
}

static bool streams_differ(struct text_span first, struct text_span other,
                           struct difference *difference)
{
    struct word_position *at = &difference->at;
    for (at->line = 1; first.at < first.end || other.at < other.end; at->line++) {
        struct text_span lines[] = {take_line(&first), take_line(&other)},
                         rest[] = {lines[0], lines[1]};
        for (at->word = 0; !are_equal(rest[0], rest[1]); at->word++) {
            struct text_span words[] = {take_word(&rest[0]), take_word(&rest[1])};
            if (!are_equal(words[0], words[1]) && !is_varying(*at)) {
                show(difference->first, lines[0], words[0]);
                show(difference->other, lines[1], words[1]);
                show(difference->word, words[1], words[1]);
                return true;
            }
        }
    }
    return false;
}

bool outputs_differ(struct difference *difference)
{
    static const char *kept;
    size_t size = (size_t)lseek(first_file, 0, SEEK_END), length;
    if (!kept &&
        (kept = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, first_file, 0) : "") == MAP_FAILED)
        die("--explore: no memory is left to compare the output");
    const char *next = kept;
    for (int stream = 0; stream < streams.count || next < kept + size; stream++, next += length) {
        length = 0;
        if (next < kept + size) {
            memcpy(&length, next, sizeof length);
            next += sizeof length;
        }
        const struct printed *own = stream < streams.count ? streams.at[stream] : NULL;
        const char *bytes = own && own->length ? own->bytes : "";
        difference->at.stream = stream;
        if (streams_differ((struct text_span){next, next + length},
                           (struct text_span){bytes, bytes + (own ? own->length : 0)}, difference))
            return true;
    }
    return false;
}
