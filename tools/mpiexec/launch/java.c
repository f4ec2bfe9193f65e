/* Gives a rank that runs java what the bindings need: mpi.jar, and leave to call native code. */
#include "tools/mpiexec/launch/java.h"

#include "tools/mpiexec/launch/java_options.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_JDK_THAT_WARNS 24

/* Finds the first line of a file that fits `format`, which has one conversion. */
static bool scan_file(const char *folder, const char *name, const char *format, char *value)
{
    char *path = format_string("%s/%s", folder, name), line[PATH_MAX];
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = sscanf(line, format, value) == 1;
    fclose(file);
    return found;
}

static bool find_jar(char jar[PATH_MAX])
{
    char *link = path_in_installation("/libexec/chalk-mpi/mpi.jar");
    bool found = link && realpath(link, jar);
    free(link);
    return found;
}

static bool resolve_in(const char *folder, const char *name, char path[PATH_MAX])
{
    char *joined = format_string("%s/%s", *name == '/' ? "" : *folder ? folder : ".", name);
    struct stat status;
    bool found = realpath(joined, path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                 access(path, X_OK) == 0;
    free(joined);
    return found;
}

static bool resolve(const struct command *command, const char *name, char path[PATH_MAX])
{
    const char *search = words_value(&command->environment, "PATH");
    char *folders = format_string("%s", search ? search : "");
    char *rest = strchr(name, '/') ? NULL : folders;
    bool found = false;
    for (const char *folder; !found && (folder = strsep(&rest, ":"));)
        found = resolve_in(folder, name, path);
    free(folders);
    return found || (command->directory && resolve_in(command->directory, name, path)) ||
           resolve_in(".", name, path);
}

/* 0 if the program is in no JDK's folder, as a version manager's script is not. */
static int jdk_version(const struct command *command, const char *java)
{
    char path[PATH_MAX], digits[8];
    if (!resolve(command, java, path) ||
        !scan_file(dirname(path), "../release", "JAVA_VERSION=\"%7[0-9]", digits))
        return 0;
    return (int)strtol(digits, NULL, 10);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A script, a shell, or a command such as `nice java Main`. */
static bool may_start_java(const struct command *command)
{
    static const char *const names[] = {"java", "sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh"};
    for (int i = 0; i < command->arguments.count; i++)
        for (size_t j = 0; j < LENGTH(names); j++)
            if (strcmp(base_name(command->arguments.at[i]), names[j]) == 0)
                return true;
    char path[PATH_MAX], start[3] = "";
    FILE *file = resolve(command, command->arguments.at[0], path) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool is_script = fgets(start, sizeof start, file) && strcmp(start, "#!") == 0;
    fclose(file);
    return is_script;
}

static void put_first(struct command *command, const char *variable, const char *entry)
{
    const char *old = words_value(&command->environment, variable);
    words_assign(&command->environment, "%s=%s:%s", variable, entry, old && *old ? old : ".");
}

/* The whole path of a file as the rank will see it, to free; or null if there is none. */
static char *find_file(const struct command *command, const char *name)
{
    char *path = format_string("%s/%s",
                               *name == '/'         ? ""
                               : command->directory ? command->directory
                                                    : ".",
                               name);
    char *whole = realpath(path, NULL);
    free(path);
    return whole;
}

/* The source file that java is given, or else the main class's file, if that is in no jar. */
static char *find_main(const struct command *command, struct java_start start)
{
    const char *suffix = strrchr(start.main, '.');
    if (suffix && strcmp(suffix, ".java") == 0)
        return find_file(command, start.main);
    for (char *dot; (dot = strchr(start.main, '.'));)
        *dot = '/';
    char *folders =
        format_string("%s", start.class_path ? start.class_path
                                             : words_value(&command->environment, "CLASSPATH"));
    char *rest = folders, *found = NULL;
    for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
        char *name = format_string("%s/%s.class", *folder ? folder : ".", start.main);
        found = find_file(command, name);
        free(name);
    }
    free(folders);
    return found;
}

void java_add_bindings(struct command *command)
{
    char jar[PATH_MAX];
    if (!find_jar(jar))
        return;
    put_first(command, "CLASSPATH", jar);
    const char *name = command->arguments.at[0];
    if (strcmp(base_name(name), "java") == 0) {
        int version = jdk_version(command, name);
        struct java_start start =
            java_amend_options(&command->arguments, command->directory, jar,
                               !version                          ? ACCESS_IF_UNDERSTOOD
                               : version >= FIRST_JDK_THAT_WARNS ? ACCESS_NEEDED
                                                                 : ACCESS_NOT_NEEDED);
        command->java_main = start.main ? find_main(command, start) : NULL;
        free(start.class_path);
        free(start.main);
    } else if (may_start_java(command) && jdk_version(command, "java") >= FIRST_JDK_THAT_WARNS) {
        /* An option in a variable would make every JVM announce it. See bindings/java/java.sh. */
        char *folder = format_string("%s/chalk-mpi/bin", dirname(jar));
        put_first(command, "PATH", folder);
        free(folder);
    }
}
