/* Follows the variables that the calls' statements name, through members and pointers. */
#include "instruments/memory/views.h"

#include "instruments/memory/source.h"

#include <string.h>

#define MOST_POINTERS 3 /* on the way from a variable */
#define MOST_STEPS 4096

/* One step of the way, for the name: a member, or else an index. */
struct way {
    const struct way *before;
    const char *separator, *member;
    size_t index;
};

struct view_search {
    const struct storage *storage;
    uintptr_t address;
    struct memory_views *found;
    enum source_language language;
    int steps;
    bool is_optimized;
};

/* A library's own members, such as a vector's _M_start, are left out. */
static void spell(const struct way *way, struct memory_view *view)
{
    if (way->before)
        spell(way->before, view);
    if (!way->member) {
        APPEND(view->name, "[%zu]", way->index);
        view->is_row = true;
    } else if (!way->before || (*way->member && *way->member != '_')) {
        APPEND(view->name, "%s%s", way->separator, way->member);
        view->is_row = false;
    }
}

static void add_view(struct view_search *search, struct memory_view view, const struct way *way)
{
    struct memory_views *found = search->found;
    if (search->address - view.start >= view.end - view.start ||
        layout_item(view.layout)->kind == LAYOUT_VOID || found->count == LENGTH(found->views))
        return;
    spell(way, &view);
    found->views[found->count++] = view;
}

/* A pointer to a struct may be to one, with something else behind it. */
static bool fills_block(const struct source_type *item, const struct heap_block *block,
                        uintptr_t at)
{
    return item->bytes && !item->is_polymorphic && (at - block->start) % item->bytes == 0 &&
           block->bytes % item->bytes == 0;
}

static void consider_pointer(struct view_search *search, const struct source_type *target,
                             uintptr_t value, const struct way *way)
{
    const struct storage *storage = search->storage;
    bool is_heap = storage->kind == STORAGE_HEAP;
    if (value != search->address && (value < storage->start || value >= storage->end))
        return;
    const struct source_type *item = layout_item(target);
    struct memory_view view = {item, value, storage->kind ? storage->limit : UINTPTR_MAX,
                               .is_pointer = true,
                               .is_guess = !is_heap && value != search->address};
    if (is_heap && fills_block(item, &storage->block, value))
        view.start = storage->start;
    else if (item->kind == LAYOUT_STRUCT && !layout_is_open_ended(item))
        view.end = value + item->bytes;
    /* At the block's very end, only the name is of use. */
    if (view.end == search->address && is_heap)
        view.end++;
    add_view(search, view, way);
}

/* How many items of this type can be read there. */
static size_t readable_items(const struct source_type *item, uintptr_t address)
{
    size_t bytes = item->bytes ? item->bytes : sizeof(void *);
    struct heap_block block;
    if (address < 4096)
        return 0;
    if (is_on_own_stack(address))
        return is_on_own_stack(address + bytes - 1);
    if (allocator && allocator->find(address, &block)) {
        size_t count = block.freed_by ? 0 : (block.start + block.bytes - address) / bytes;
        return fills_block(item, &block, address) ? count : MIN(count, 1);
    }
    const struct loaded_file *file = loaded_file_at(address);
    const struct data_symbol *symbol = file ? symbol_before(&file->symbols, address) : NULL;
    return symbol && address + bytes <= symbol->start + symbol->bytes;
}

static void search_in(struct view_search *search, const struct source_type *layout,
                      uintptr_t address, int pointers, const struct way *way);

static void search_items(struct view_search *search, const struct source_type *item,
                         uintptr_t address, size_t count, int pointers, const struct way *way)
{
    for (size_t i = 0; i < count && search->steps < MOST_STEPS; i++)
        search_in(search, item, address + i * item->bytes, pointers,
                  &(struct way){way, .index = i});
}

static void follow(struct view_search *search, const struct source_type *pointer, uintptr_t value,
                   int pointers, const struct way *way)
{
    const struct source_type *target = layout_of(&pointer->entry);
    consider_pointer(search, target, value, way);
    if (pointers == MOST_POINTERS || !target->has_pointers)
        return;
    size_t count = readable_items(target, value);
    if (count == 1)
        search_in(search, target, value, pointers + 1, way);
    else
        search_items(search, target, value, count, pointers + 1, way);
}

/* A vector is three pointers: to its block, past its elements, and past its block. An optimiser may
 * not have stored them yet. */
static void consider_vector(struct view_search *search, const struct source_type *layout,
                            uintptr_t address)
{
    const size_t word = sizeof(uintptr_t);
    if (layout->is_container && layout->bytes == 3 * word && !search->is_optimized &&
        peek_word(address) == search->storage->start &&
        peek_word(address + 2 * word) == search->storage->end)
        search->found->reserved = peek_word(address + word);
}

/* The object can be read. */
static void search_in(struct view_search *search, const struct source_type *layout,
                      uintptr_t address, int pointers, const struct way *way)
{
    if (!layout->has_pointers || search->steps++ >= MOST_STEPS)
        return;
    if (layout->kind == LAYOUT_POINTER) {
        follow(search, layout, peek_word(address), pointers, way);
    } else if (layout->kind == LAYOUT_ARRAY && layout->element->bytes) {
        search_items(search, layout->element, address, layout->bytes / layout->element->bytes,
                     pointers, way);
    } else if (layout->kind == LAYOUT_STRUCT) {
        consider_vector(search, layout, address);
        const char *separator = search->language == LANGUAGE_FORTRAN ? "%" : ".";
        for (const struct layout_member *member = layout->members;
             member < layout->members + layout->member_count; member++)
            search_in(search, member->layout, address + member->offset, pointers,
                      &(struct way){way, separator, member->name ? member->name : "", 0});
    }
}

/* Whether this pointer to numbers is what the block's allocation was assigned to. */
static bool has_taken_block(const struct view_search *search, const struct declaration *variable,
                            const struct source_type *target)
{
    if (search->storage->kind != STORAGE_HEAP || !variable->is_named || variable->is_parameter ||
        target->kind < LAYOUT_SIGNED || target->kind > LAYOUT_REAL)
        return false;
    const struct source_line *line = scope_users_line(block_origin(&search->storage->block));
    return line && statement_assigns_to(line->statement, variable->name);
}

static void search_variable(struct view_search *search, struct declaration *variable,
                            const struct surroundings *around)
{
    const struct source_type *layout = variable->layout;
    struct way way = {.separator = "", .member = variable->name};
    struct location at = locate(&variable->entry, DW_AT_location, around);
    bool is_by_reference = search->language == LANGUAGE_FORTRAN && variable->is_parameter;
    search->steps = 0;
    if (at.kind == LOCATION_MEMORY) {
        if (layout->kind == LAYOUT_ARRAY && (is_by_reference || !layout->bytes))
            consider_pointer(search, layout, at.word, &way);
        else if (is_by_reference && layout->kind != LAYOUT_POINTER)
            add_view(search,
                     (struct memory_view){layout, at.word, at.word + layout->bytes, .name = ""},
                     &way);
        if (layout->has_pointers && readable_items(layout, at.word))
            search_in(search, layout, at.word, 0, &way);
        return;
    }
    /* Of a struct in registers, such as a vector, the first word is known. */
    const struct source_type *first =
        at.kind == LOCATION_VALUE ? layout_at(layout, 0, NULL).layout : NULL;
    if (first && first->kind == LAYOUT_POINTER) {
        follow(search, first, at.word, 0, &way);
    } else if (at.kind == LOCATION_UNKNOWN && (layout->kind == LAYOUT_POINTER ||
                                               (is_by_reference && layout->kind == LAYOUT_ARRAY))) {
        /* The optimiser has not kept its value, which may have been this address. */
        const struct source_type *target =
            layout->kind == LAYOUT_POINTER ? layout_of(&layout->entry) : layout;
        if (layout_item(target)->bytes) /* unlike what a handle points to */
            add_view(search,
                     (struct memory_view){target, search->address, UINTPTR_MAX, .is_pointer = true,
                                          .is_guess = !has_taken_block(search, variable, target)},
                     &way);
    }
}

/* With `origin`, the variables that its statement names. Gives the number of frames that it could
 * see into: a library without debug information may have made anything of the memory. */
static int search_frames(struct view_search *search, struct call_frames *frames,
                         const struct call_scope *origin)
{
    struct surroundings around;
    const struct call_scope *scope;
    int frame = 0;
    for (; (scope = scope_of_frame(frames, frame, &around)); frame++) {
        search->language = scope->language;
        search->is_optimized = scope->is_optimized;
        for (int i = scope->declaration_count; i-- > 0;) {
            struct declaration *variable = &scope->declarations[i];
            if (origin ? variable->is_in_scope && !variable->is_named &&
                             scope_names(origin, variable->name)
                       : variable->is_named)
                search_variable(search, variable, &around);
        }
    }
    return frame;
}

const struct memory_view *surest_view(const struct memory_views *views)
{
    for (int i = 0; i < views->count; i++)
        if (!views->views[i].is_guess)
            return &views->views[i];
    return NULL;
}

void find_views(struct call_frames *frames, const struct storage *storage, uintptr_t address,
                struct memory_views *found)
{
    struct view_search search = {storage, address, found, LANGUAGE_C, 0, false};
    found->count = 0;
    found->reserved = 0;
    for (int i = 0; storage->kind && i < storage->variable_count; i++) {
        const struct variable_place *place = &storage->variables[i];
        add_view(&search,
                 (struct memory_view){place->declaration->layout, place->start, place->end,
                                      .is_guess = i > 0 || !storage->is_certain},
                 &(struct way){.separator = "", .member = place->declaration->name});
    }
    bool has_own_view = found->count;
    int seen = search_frames(&search, frames, NULL);
    if (has_own_view && seen <= storage->frame)
        found->views[0].is_guess = true;

    /* Behind `void *`, the pointer that took the block from malloc still tells. */
    const struct call_scope *origin = seen && storage->kind == STORAGE_HEAP && !surest_view(found)
                                          ? block_origin(&storage->block)
                                          : NULL;
    if (origin)
        search_frames(&search, frames, origin);
}

struct phrase describe_memory_at(uintptr_t address, uintptr_t return_address)
{
    struct call_frames frames = {.site = return_address, .count = -1};
    struct memory_views views;
    struct phrase words = {""};
    memory_lock();
    struct storage storage = storage_at(&frames, address);
    if (storage.is_certain) {
        find_views(&frames, &storage, address, &views);
        const struct memory_view *view = surest_view(&views);
        words = describe_storage(&storage, view ? view->name : NULL);
    }
    memory_unlock();
    return words;
}
