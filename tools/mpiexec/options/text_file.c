/* Reads a host file or a configuration file into lines. */
#include "tools/mpiexec/options/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define LONGEST_LINE (128 * 1024) /* as long as Linux lets one argument be */

char *at_line(const char *path, int line, char *problem)
{
    char *sentence = problem ? format_string("%s:%d: %s", path, line, problem) : NULL;
    free(problem);
    return sentence;
}

/* A line ends with LF, CRLF or CR. False at the file's end, or with `*problem` set. */
static bool read_line(FILE *file, char line[LONGEST_LINE], char **problem)
{
    int length = 0, byte;
    while ((byte = getc(file)) != EOF && byte != '\n' && byte != '\r') {
        if (!byte || length == LONGEST_LINE - 1) {
            *problem = byte ? format_string("the line has over %d bytes", length)
                            : format_string("this is not plain text; save it as UTF-8");
            return false;
        }
        line[length++] = (char)byte;
    }
    line[length] = '\0';
    bool is_line = length || byte != EOF;
    if (byte == '\r' && (byte = getc(file)) != '\n')
        ungetc(byte, file);
    return is_line;
}

char *text_file_read(const char *path, struct words *lines)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return format_string("cannot open %s: %s", path, strerror(errno));
    char *line = allocate(LONGEST_LINE, 1), *problem = NULL;
    size_t mark = strlen(BYTE_ORDER_MARK);
    while (read_line(file, line, &problem))
        words_add(lines, "%s", strncmp(line, BYTE_ORDER_MARK, mark) ? line : line + mark);
    problem = at_line(path, lines->count + 1, problem);
    if (ferror(file) && !problem)
        problem = format_string("cannot read %s: %s", path, strerror(errno));
    free(line);
    fclose(file);
    return problem;
}
