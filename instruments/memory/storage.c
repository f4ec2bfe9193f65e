/* Asks the allocator, the frames of the stack and the loaded files, in that order. */
#include "instruments/memory/storage.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
struct allocator *allocator;

void memory_lock(void)
{
    pthread_mutex_lock(&lock);
}

void memory_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A program with a malloc of its own, or under valgrind, never calls the preloaded one. */
void allocator_find(void)
{
    struct allocator *preloaded = dlsym(RTLD_DEFAULT, ALLOCATOR_NAME);
    struct heap_block block;
    void *volatile sample = allocate(1, 1);
    uintptr_t address = (uintptr_t)sample;
    free(sample);
    if (preloaded && preloaded->find(address, &block) && block.freed_by)
        allocator = preloaded;
}

const struct call_scope *block_origin(const struct heap_block *block)
{
    const uintptr_t *callers = block->allocated_by.addresses;
    for (size_t i = 0; i < LENGTH(block->allocated_by.addresses) && callers[i]; i++)
        if (scope_users_line(scope_at(callers[i])))
            return scope_at(callers[i]);
    return NULL;
}

const struct call_scope *scope_of_frame(struct call_frames *frames, int frame,
                                        struct surroundings *around)
{
    const struct call_scope *scope =
        frame < frames_take(frames) ? scope_at(frames->frames[frame].return_address) : NULL;
    if (scope && around)
        *around = (struct surroundings){scope->file->bias, &frames->frames[frame],
                                        (Dwarf_Die *)&scope->function, scope->pushed};
    return scope;
}

/* ---- The stack ---- */

static bool is_named_up_to(struct call_frames *frames, int last, const char *name)
{
    for (int frame = 0; frame <= last; frame++) {
        const struct call_scope *scope = scope_of_frame(frames, frame, NULL);
        if (scope && scope_names(scope, name))
            return true;
    }
    return false;
}

/* Fortran's temporaries share places even without optimisation. An array of variable length has
 * none before its declaration has run. */
static bool needs_no_naming(const struct call_scope *scope, const struct declaration *variable)
{
    return variable->layout->bytes && scope->language != LANGUAGE_FORTRAN && !scope->is_optimized;
}

static void look_in_frame(struct call_frames *frames, int index, uintptr_t address,
                          struct storage *storage)
{
    struct surroundings around;
    const struct call_scope *scope = scope_of_frame(frames, index, &around);
    int best = 0; /* 1 for a variable in scope, 2 if it is certain, 3 if it is named */
    for (int i = 0; scope && i < scope->declaration_count; i++) {
        struct declaration *variable = &scope->declarations[i];
        /* A parameter that is passed by reference lies in another variable. */
        if ((!variable->is_in_scope && !scope->is_optimized) ||
            (variable->is_parameter && scope->language == LANGUAGE_FORTRAN))
            continue;
        struct location at = locate(&variable->entry, DW_AT_location, &around);
        if (at.kind != LOCATION_MEMORY || at.word < around.frame->start || at.word > address)
            continue;
        size_t bytes = layout_bytes(variable->layout, &around);
        if (address - at.word >= bytes || bytes > around.frame->end - at.word)
            continue;
        struct variable_place place = {variable, at.word, at.word + bytes};
        storage->limit = MAX(storage->limit, place.end);
        storage->variable_count = MIN(storage->variable_count + 1, (int)LENGTH(storage->variables));
        storage->variables[storage->variable_count - 1] = place;
        int merit = !variable->is_in_scope ? 0
                    : is_named_up_to(frames, index, variable->name)
                        ? 3
                        : 1 + needs_no_naming(scope, variable);
        if (merit > best || (merit == best && place.end > storage->variables[0].end)) {
            best = merit;
            storage->variables[storage->variable_count - 1] = storage->variables[0];
            storage->variables[0] = place;
        }
    }
    if (!best)
        return;
    storage->kind = STORAGE_STACK;
    storage->frame = index;
    storage->start = storage->variables[0].start;
    storage->end = storage->variables[0].end;
    storage->is_certain = best > 1;
}

/* ---- Static storage ---- */

static void add_static(struct storage *storage, const struct declaration *variable, uintptr_t start,
                       uintptr_t address)
{
    if (address - start < variable->layout->bytes &&
        storage->variable_count < (int)LENGTH(storage->variables))
        storage->variables[storage->variable_count++] =
            (struct variable_place){variable, start, start + variable->layout->bytes};
}

/* The symbol gives the bounds, since a COMMON block is one piece of storage. */
static void look_in_files(struct call_frames *frames, uintptr_t address, struct storage *storage)
{
    const struct loaded_file *file = loaded_file_at(address);
    const struct data_symbol *symbol = file ? symbol_before(&file->symbols, address) : NULL;
    if (!symbol || address - symbol->start >= symbol->bytes)
        return;
    *storage = (struct storage){STORAGE_STATIC, symbol->start, symbol->start + symbol->bytes,
                                .is_certain = true, .symbol = symbol->name};
    storage->limit = storage->end;

    const struct call_scope *scope;
    for (int frame = 0; (scope = scope_of_frame(frames, frame, NULL)); frame++) {
        for (int i = 0; i < scope->declaration_count; i++) {
            struct declaration *variable = &scope->declarations[i];
            struct surroundings around = {.bias = scope->file->bias};
            struct location at = variable->is_named
                                     ? locate(&variable->entry, DW_AT_location, &around)
                                     : (struct location){0};
            if (at.kind == LOCATION_MEMORY)
                add_static(storage, variable, at.word, address);
        }
    }
    struct data_symbol *global = symbol_before(&file->globals, address);
    if (global && !storage->variable_count && global->start == symbol->start)
        add_static(storage, declaration_of_global(global), global->start, address);
}

struct storage storage_at(struct call_frames *frames, uintptr_t address)
{
    struct storage storage = {0};
    if (is_on_own_stack(address)) {
        for (int i = 0; i < frames_take(frames); i++)
            if (frames->frames[i].start <= address && address < frames->frames[i].end)
                look_in_frame(frames, i, address, &storage);
    } else if (allocator && allocator->find(address, &storage.block)) {
        storage.kind = STORAGE_HEAP;
        storage.start = storage.block.start;
        storage.end = storage.limit = storage.start + storage.block.bytes;
        storage.is_certain = true;
    } else {
        look_in_files(frames, address, &storage);
    }
    return storage;
}

/* ---- Words ---- */

struct phrase line_phrase(const struct source_line *line)
{
    struct phrase phrase = {""};
    const char *slash = line && line->file ? strrchr(line->file, '/') : NULL;
    if (line && line->file)
        APPEND(phrase.text, "%s:%d", slash ? slash + 1 : line->file, line->line);
    return phrase;
}

struct phrase describe_storage(const struct storage *storage, const char *pointer)
{
    struct phrase words = {""}, place = {""};
    size_t bytes = storage->end - storage->start;
    const char *plural = bytes == 1 ? "" : "s";
    const struct variable_place *variable = storage->variables;
    if (storage->kind == STORAGE_HEAP && block_is_section(&storage->block)) {
        APPEND(words.text, "The array section has %zu byte%s.", bytes, plural);
    } else if (storage->kind == STORAGE_HEAP) {
        place = line_phrase(scope_users_line(block_origin(&storage->block)));
        if (pointer)
            APPEND(words.text, "The memory of '%s' is", pointer);
        APPEND(words.text, "%s a heap block of %zu byte%s%s%s.", pointer ? "" : "The memory is",
               bytes, plural, *place.text ? ", allocated at " : "", place.text);
    } else if (storage->variable_count) {
        Dwarf_Die entry = variable->declaration->entry;
        Dwarf_Word line;
        if (entry_number(&entry, DW_AT_decl_line, &line))
            place = line_phrase(
                &(struct source_line){entry_file(&entry, DW_AT_decl_file), (int)line, NULL});
        /* Fortran does not make a program declare its variables. */
        const char *verb = entry_language(&entry) == LANGUAGE_FORTRAN ? " and first appears at "
                                                                      : " and is declared at ";
        size_t own = variable->end - variable->start;
        APPEND(words.text, "The variable '%s' has %zu byte%s%s%s.", variable->declaration->name,
               own, own == 1 ? "" : "s", *place.text ? verb : "", place.text);
        if (own < bytes)
            APPEND(words.text, " It is part of %s, which has %zu.", storage->symbol, bytes);
    } else if (storage->symbol) {
        APPEND(words.text, "The symbol %s has %zu byte%s.", storage->symbol, bytes, plural);
    }
    return words;
}
