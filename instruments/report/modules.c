/* Signal handlers use this file, so publishing calls no malloc and takes no lock of the library's.
 */
#include "instruments/report/modules.h"

#include "instruments/report/archives.h"
#include "instruments/report/ignorable.h"
#include "instruments/report/records.h"
#include "src/base/error.h"
#include "src/shm/cleanup.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *ignored_libraries;
static struct code_ranges ignored_code; /* in the program */
static atomic64 published_loads;

struct survey {
    int count;
    size_t bytes;             /* of the paths, or of the list so far */
    struct module_list *list; /* null while counting */
    int capacity;
    size_t capacity_bytes;
};

static const char *path_of(const struct dl_phdr_info *file, char path[PATH_MAX])
{
    if (file->dlpi_name[0] == '/')
        return file->dlpi_name;
    if (file->dlpi_name[0])
        return strchr(file->dlpi_name, '/') ? realpath(file->dlpi_name, path) : NULL;
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[MAX(length, 0)] = '\0';
    return path;
}

static void add_module(struct module_list *list, struct module module, const char *path)
{
    struct module *kept = &list->modules[list->count++];
    module.path = (size_t)(path - (char *)kept);
    *kept = module;
}

static int survey_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    (void)size;
    struct survey *survey = argument;
    char room[PATH_MAX];
    const char *path = path_of(file, room);
    if (!path)
        return false;
    size_t path_bytes = strlen(path) + 1;
    if (survey->list) {
        /* Another thread may have loaded a file since they were counted. */
        if (survey->count == survey->capacity ||
            survey->bytes + path_bytes > survey->capacity_bytes)
            return true;
        struct module module = {.start = UINT64_MAX, .bias = file->dlpi_addr};
        for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
             part++) {
            if (part->p_type == PT_LOAD) {
                module.start = MIN(module.start, module.bias + part->p_vaddr);
                module.end = MAX(module.end, module.bias + part->p_vaddr + part->p_memsz);
            }
        }
        module.is_library = file->dlpi_name[0] && survey->count;
        module.is_ignored = module.is_library && lists_library(ignored_libraries, path);
        char *kept_path = memcpy((char *)survey->list + survey->bytes, path, path_bytes);
        /* A static library's code is listed before the program that holds it. */
        for (int i = 0; !survey->count && i < ignored_code.count; i++)
            add_module(survey->list,
                       (struct module){module.bias + ignored_code.at[i].start,
                                       module.bias + ignored_code.at[i].end, module.bias,
                                       .is_ignored = true},
                       kept_path);
        add_module(survey->list, module, kept_path);
    }
    survey->count++;
    survey->bytes += path_bytes;
    return false;
}

static int count_loads(struct dl_phdr_info *file, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = file->dlpi_adds;
    return true;
}

void publish_modules(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == load_acquire(&published_loads))
        return;

    struct survey sizes = {0};
    dl_iterate_phdr(survey_file, &sizes);
    size_t paths_at =
        sizeof(struct module_list) + (sizes.count + ignored_code.count) * sizeof(struct module);
    shared_offset block = shared_allocate(paths_at + sizes.bytes);
    if (!block)
        return;
    dl_iterate_phdr(survey_file, &(struct survey){.bytes = paths_at,
                                                  .list = shared_at(block),
                                                  .capacity = sizes.count,
                                                  .capacity_bytes = paths_at + sizes.bytes});
    cleanup_add(self->world, block, paths_at + sizes.bytes, ONCE_FORGOTTEN);
    store_release(&note_of_process(self)->modules, block);
    store_release(&published_loads, loads);
}

bool is_in_ignored_library(int process, call_site site)
{
    if (!ignored_libraries || site & SITE_IS_TEXT)
        return false;
    publish_modules();
    const struct module *module = module_at(process == THIS_PROCESS ? self->index : process, site);
    return module && module->is_ignored;
}

void ignore_libraries(const char *list)
{
    ignored_libraries = list;
    for (char name[PATH_MAX]; next_in_list(&list, name, sizeof name);)
        if (is_archive_name(name))
            find_code_of_archive(name, &ignored_code);
    store_release(&published_loads, 0);
}
