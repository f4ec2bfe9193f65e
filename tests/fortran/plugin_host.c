/* The main program of plugins.sh: loads each argument with RTLD_LOCAL, and calls it. */
#include "tests/check.h"

#include <dlfcn.h>

static void *load(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK_THAT(plugin, "%s", dlerror());
    return plugin;
}

static void call(void *plugin, const char *path)
{
    int failed = ((int (*)(void))dlsym(plugin, "use_marks"))();
    CHECK_THAT(failed == 0, "%s: check %d failed", path, failed);
}

int main(int argc, char **argv)
{
    MPI_Comm parent;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        CHECK_EQ(argc, 1);
        MPI_Comm_disconnect(&parent);
    }

    void *plugins[argc];
    for (int i = 1; i < argc; i++)
        plugins[i] = load(argv[i]);
    for (int i = 1; i < argc; i++)
        call(plugins[i], argv[i]);
    /* The second call also spawns. */
    for (int i = 1; i < argc; i++) {
        call(plugins[i], argv[i]);
        CHECK_EQ(dlclose(plugins[i]), 0);
    }
    for (int i = argc - 1; i > 0; i--) {
        void *plugin = load(argv[i]);
        call(plugin, argv[i]);
        CHECK_EQ(dlclose(plugin), 0);
    }
    return MPI_Finalize();
}
