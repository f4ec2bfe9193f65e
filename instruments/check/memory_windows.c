/* Whether an access's target datatype agrees with the type of the target's memory. Only the target
 * knows that type, so it leaves it in its log. */
#include "instruments/check/memory_use.h"
#include "instruments/check/window_watch.h"

/* The type that all views agree on, or null. Under memory_lock. */
static const struct source_type *item_at(uintptr_t address)
{
    struct storage storage = storage_at(frames_of_call(), address);
    struct memory_views views;
    find_views(frames_of_call(), &storage, address, &views);
    const struct memory_view *surest = surest_view(&views);
    const struct source_type *item = surest ? layout_item(surest->layout) : NULL;
    for (int i = 0; item && i < views.count; i++) {
        const struct source_type *other = layout_item(views.views[i].layout);
        if (other->kind != item->kind || other->bytes != item->bytes)
            return NULL;
    }
    return item;
}

/* A window of mixed data has some other unit of displacement than the size of its first type. */
void publish_window_type(const struct call *call)
{
    const struct window *window =
        object_find(*(const MPI_Win *)argument_named(call, NAMED_WIN)->pointer, KIND_WIN);
    const union argument *base = argument_named(call, NAMED_BASE);
    if (argument_named(call, NAMED_SIZE)->number <= 0)
        return;
    memory_lock();
    const struct source_type *item =
        item_at((uintptr_t)(base ? base : argument_named(call, NAMED_BASEPTR))->pointer);
    if (item && !base)
        item = item->kind == LAYOUT_POINTER ? layout_item(layout_of(&item->entry)) : NULL;
    memory_unlock();
    if (!item || (MPI_Count)item->bytes != argument_named(call, NAMED_DISP_UNIT)->number ||
        (item->kind != LAYOUT_SIGNED && item->kind != LAYOUT_UNSIGNED && item->kind != LAYOUT_REAL))
        return;
    struct window_type *type = &log_of(window, window->rank)->type;
    type->is_real = item->kind == LAYOUT_REAL;
    type->made = call->site;
    APPEND(type->name, "%s", item->name);
    store_release(&type->bytes, item->bytes);
}

void check_target_type(struct window *window, struct access *access)
{
    struct window_type *held = &log_of(window, access->rank)->type;
    const struct type *type = access->target.type->basic;
    uint64_t bytes = load_acquire(&held->bytes);
    if (!bytes || !access->bytes || !type || type->value || type->size == 1)
        return;
    bool is_real = type->family == FAMILY_REAL || type->family == FAMILY_COMPLEX;
    if (is_real == held->is_real && (uint64_t)format_size(type->format) == bytes)
        return;
    memory_lock();
    bool is_first = is_first_finding(current_site(), NULL, true);
    memory_unlock();
    if (!is_first)
        return;
    int target = window->group->processes[access->rank];
    struct finding *finding = finding_new(
        "wrong datatype", "in %s on %s, the target is taken as %s, but the window of %s holds %s",
        site_info(current_site())->name, own_name().text, object_label(&type->object),
        process_name(target).text, held->name);
    finding_mention_this_call(finding, "");
    finding_mention(finding, target, held->made, "%s made the window", site_info(held->made)->name);
    APPEND(finding->explanation,
           "MPI does not convert between types: it takes the bytes as they are.");
    finding_raise(finding);
}
