/* Puts mpi.jar first on a rank's class path, wherever that comes from: CLASSPATH (which also serves
 * a script that starts java), an option of java's, or the program's own jar. */
#include "tools/mpiexec/java.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The mpijavac beside this mpiexec names the jar, both in the build tree and once installed. */
static bool find_jar(char jar[PATH_MAX])
{
    char line[PATH_MAX];
    if (!realpath("/proc/self/exe", line))
        return false;
    char *path = format_string("%s/mpijavac", dirname(line));
    FILE *script = fopen(path, "re");
    free(path);
    if (!script)
        return false;
    bool found = false;
    while (!found && fgets(line, sizeof line, script))
        found = sscanf(line, "jar='%[^']", jar) == 1;
    fclose(script);
    return found;
}

static bool is_one_of(const char *word, const char *const *choices)
{
    while (*choices && strcmp(word, *choices) != 0)
        choices++;
    return *choices != NULL;
}

static void amend_options(struct words *arguments, const char *jar)
{
    static const char *const class_paths[] = {"-cp", "-classpath", "--class-path", NULL};
    static const char *const with_value[] = {"-p",
                                             "--module-path",
                                             "--add-modules",
                                             "--add-opens",
                                             "--add-exports",
                                             "--add-reads",
                                             "--source",
                                             NULL};
    struct words amended = {0};
    bool among_options = true;
    words_add(&amended, "%s", arguments->at[0]);
    for (int i = 1; i < arguments->count; i++) {
        const char *word = arguments->at[i], *previous = arguments->at[i - 1];
        if (among_options && is_one_of(previous, class_paths)) {
            words_add(&amended, "%s:%s", jar, word);
        } else if (among_options && strstr(word, "--class-path=") == word) {
            words_add(&amended, "--class-path=%s:%s", jar, strchr(word, '=') + 1);
        } else {
            /* -jar ignores every class path but this one. */
            if (among_options && strcmp(word, "-jar") == 0)
                words_add(&amended, "-Xbootclasspath/a:%s", jar);
            words_add(&amended, "%s", word);
            among_options &= *word == '-' || is_one_of(previous, with_value);
        }
    }
    words_free(arguments);
    *arguments = amended;
}

void java_add_bindings(struct command *command)
{
    char jar[PATH_MAX];
    if (!find_jar(jar))
        return;
    const char *old = words_value(&command->environment, "CLASSPATH");
    char *assignment = format_string("CLASSPATH=%s:%s", jar, old && *old ? old : ".");
    words_assign(&command->environment, assignment);
    free(assignment);
    const char *name = command->arguments.at[0], *slash = strrchr(name, '/');
    if (strcmp(slash ? slash + 1 : name, "java") == 0)
        amend_options(&command->arguments, jar);
}
