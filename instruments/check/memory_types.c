/* Whether a datatype agrees with the type that the program has given the memory. */
#include "instruments/check/memory_use.h"
#include "src/type/recipe.h"

#include <string.h>

/* A step compares any number of equal elements in a row. */
#define MOST_STEPS 256

enum fit {
    FIT_GOOD,
    FIT_UNTIDY, /* the bytes arrive as they should */
    FIT_WRONG,
};

/* The worst so far. */
struct misfit {
    enum fit fit;
    uintptr_t address;
    const struct type *element;
    struct stretch stretch;
};

/* Goes through a buffer's elements and through its runs of bytes, side by side. */
struct fitting {
    const struct memory_view *view;
    const struct buffer *buffer;
    struct walk walk;
    struct run run;
    int steps;
    struct misfit misfit;
};

static bool is_character(const struct type *type)
{
    return type && type->size == 1 && type->family != FAMILY_LOGICAL;
}

static bool is_unsigned(const struct type *type)
{
    return type->format >= FORMAT_UINT8 && type->format <= FORMAT_UINT64;
}

static bool holds_anything(const struct source_type *layout)
{
    return layout && layout->kind == LAYOUT_ANY;
}

/* The two are the same size here, but not everywhere. */
static bool confuses_longs(const struct type *type, const struct source_type *layout)
{
    const void *handle = type->object.handle;
    if (layout->is_typedef || !strstr(layout->name, "long"))
        return false;
    return strstr(layout->name, "long long")
               ? handle == MPI_LONG || handle == MPI_UNSIGNED_LONG
               : handle == MPI_LONG_LONG || handle == MPI_UNSIGNED_LONG_LONG;
}

/* For an element that starts where a number of the same size does. */
static enum fit fit_of(const struct type *type, const struct source_type *layout)
{
    if ((type->family == FAMILY_REAL || type->family == FAMILY_COMPLEX) !=
        (layout->kind == LAYOUT_REAL))
        return FIT_WRONG;
    if (type->family != FAMILY_INTEGER)
        return FIT_GOOD;
    if (layout->kind == LAYOUT_SIGNED || layout->kind == LAYOUT_UNSIGNED)
        return is_unsigned(type) != (layout->kind == LAYOUT_UNSIGNED) ||
                       confuses_longs(type, layout)
                   ? FIT_UNTIDY
                   : FIT_GOOD;
    return layout->kind == LAYOUT_LOGICAL ? FIT_UNTIDY : FIT_GOOD;
}

static struct stretch stretch_at(const struct memory_view *view, uintptr_t address)
{
    return layout_at(view->layout, address - view->start, NULL);
}

static void note(struct fitting *fitting, enum fit fit, uintptr_t address, const struct type *type)
{
    if (fit > fitting->misfit.fit)
        fitting->misfit = (struct misfit){fit, address, type, stretch_at(fitting->view, address)};
}

/* Programs send the bytes of anything as characters. That does no harm while they send whole
 * numbers, or cut a long array into pieces. */
static enum fit fit_of_characters(const struct fitting *fitting, struct stretch stretch,
                                  size_t bytes)
{
    const struct buffer *buffer = fitting->buffer;
    bool cuts_number = is_character(buffer->type->basic) && bytes < stretch.after &&
                       (stretch.before + bytes) % stretch.layout->bytes;
    bool misses_member = !is_character(buffer->type->basic) &&
                         layout_item(fitting->view->layout)->kind == LAYOUT_STRUCT;
    return stretch.container || misses_member || (cuts_number && buffer_bytes(buffer) < 1024)
               ? FIT_WRONG
               : FIT_UNTIDY;
}

/* Bytes may stand for anything but a string's or a vector's pointer to its elements. */
static size_t compare_bytes(struct fitting *fitting, const struct type *type, uintptr_t address,
                            size_t bytes)
{
    struct stretch stretch = stretch_at(fitting->view, address);
    if (stretch.container && stretch.layout && stretch.layout->kind == LAYOUT_POINTER)
        note(fitting, FIT_WRONG, address, type);
    return MIN(bytes, MAX(stretch.after, 1));
}

/* Compares the first of these bytes, and gives how many it has dealt with. */
static size_t compare(struct fitting *fitting, const struct type *type, uintptr_t address,
                      size_t bytes)
{
    const struct memory_view *view = fitting->view;
    if (address < view->start)
        return MIN(bytes, view->start - address);
    if (address >= view->end || type->object.handle == MPI_PACKED)
        return bytes;
    if (type->family == FAMILY_BYTE)
        return compare_bytes(fitting, type, address, bytes);
    size_t size = (size_t)type->size / (type->family == FAMILY_COMPLEX ? 2 : 1);
    struct stretch stretch = stretch_at(view, address);
    const struct source_type *layout = stretch.layout;
    size_t whole = MIN(bytes, MIN(stretch.after, view->end - address)) / size * size;
    if (!layout || holds_anything(layout)) {
        const struct source_type *next = whole || address + size > view->end
                                             ? NULL
                                             : stretch_at(view, address + size - 1).layout;
        if (next && !holds_anything(next))
            note(fitting, FIT_WRONG, address, type);
        else if (!layout && !is_character(type))
            note(fitting, FIT_UNTIDY, address, type);
    } else if (is_character(type) && layout->bytes > 1) {
        note(fitting, fit_of_characters(fitting, stretch, bytes), address, type);
    } else {
        bool lines_up = size == layout->bytes && stretch.before % size == 0;
        note(fitting, lines_up ? fit_of(type, layout) : FIT_WRONG, address, type);
    }
    return MIN(MAX(whole, size), bytes);
}

static bool goes_on(struct fitting *fitting)
{
    return fitting->misfit.fit != FIT_WRONG && fitting->steps++ < MOST_STEPS;
}

static void compare_items(struct fitting *fitting, const struct type *type, MPI_Count count)
{
    const struct type *part = type->basic;
    if (!part || part->value) {
        for (MPI_Count item = 0; item < count && goes_on(fitting); item++)
            for (MPI_Count i = 0, inner; (part = type_part(type, i, &inner)) && goes_on(fitting);
                 i++)
                compare_items(fitting, part, inner);
        return;
    }
    struct run *run = &fitting->run;
    for (size_t bytes = (size_t)(count * type->size); bytes && goes_on(fitting);) {
        if (!run->length && !walk_next(&fitting->walk, run))
            return;
        size_t done =
            compare(fitting, part, (uintptr_t)fitting->buffer->base + (uintptr_t)run->offset,
                    MIN(bytes, run->length));
        *run = (struct run){run->offset + (MPI_Count)done, run->length - done};
        bytes -= done;
    }
}

static struct misfit misfit_of(const struct memory_view *view, const struct buffer *buffer)
{
    struct fitting fitting = {.view = view, .buffer = buffer};
    walk_start(&fitting.walk, buffer, 0, buffer_bytes(buffer));
    compare_items(&fitting, buffer->type, buffer->count);
    return fitting.misfit;
}

/* ---- Words ---- */

/* For a view that has a container at this path: whether that is one of several, like rows. */
static bool holds_containers(const struct memory_view *view, const struct phrase *path)
{
    return !*path->text && view->end - view->start > layout_item(view->layout)->bytes;
}

struct phrase advise_on_indirection(const struct memory_view *view, uintptr_t address)
{
    struct phrase advice = {""}, path = {""};
    if (address < view->start)
        return advice;
    struct stretch stretch = layout_at(view->layout, address - view->start, &path);
    if (stretch.container && holds_containers(view, &path))
        APPEND(
            advice.text,
            "Each %s in it keeps its elements elsewhere. Pass the data() of one of them, or keep "
            "all elements in a single vector.",
            stretch.container->name);
    else if (stretch.container)
        APPEND(advice.text, "A %s keeps its elements elsewhere: pass its data(), not its address.",
               stretch.container->name);
    else if (!stretch.layout || stretch.layout->kind != LAYOUT_POINTER)
        return advice;
    else if (!view->is_pointer && view->layout->kind == LAYOUT_POINTER)
        APPEND(advice.text, "To pass what the pointer points to, write %s, not &%s.", view->name,
               view->name);
    else if (*path.text)
        APPEND(advice.text, "MPI does not follow pointers: send what they point to separately.");
    else
        APPEND(advice.text, "MPI does not follow pointers. Pass the address of the elements, which "
                            "must lie in one block.");
    return advice;
}

/* The datatype for a number, or null. */
static const char *datatype_for(const struct source_type *layout, bool is_fortran)
{
    static const struct {
        char type[24], datatype[28];
    } names[] = {
        {"short int", "MPI_SHORT"},
        {"short", "MPI_SHORT"},
        {"int", "MPI_INT"},
        {"unsigned int", "MPI_UNSIGNED"},
        {"long int", "MPI_LONG"},
        {"long", "MPI_LONG"},
        {"long long int", "MPI_LONG_LONG"},
        {"long long", "MPI_LONG_LONG"},
        {"float", "MPI_FLOAT"},
        {"double", "MPI_DOUBLE"},
        {"long double", "MPI_LONG_DOUBLE"},
        {"integer(kind=4)", "MPI_INTEGER"},
        {"integer(kind=8)", "MPI_INTEGER8"},
        {"logical(kind=4)", "MPI_LOGICAL"},
        {"real(kind=4)", "MPI_REAL"},
        {"real(kind=8)", "MPI_DOUBLE_PRECISION"},
        {"complex(kind=4)", "MPI_COMPLEX"},
        {"complex(kind=8)", "MPI_DOUBLE_COMPLEX"},
    };
    static const char sized[2][3][16] = {{"MPI_INT16_T", "MPI_INT32_T", "MPI_INT64_T"},
                                         {"MPI_UINT16_T", "MPI_UINT32_T", "MPI_UINT64_T"}};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcmp(layout->name, names[i].type) == 0)
            return names[i].datatype;
    if (!is_fortran && (layout->kind == LAYOUT_SIGNED || layout->kind == LAYOUT_UNSIGNED) &&
        layout->bytes <= 8)
        return sized[layout->kind == LAYOUT_UNSIGNED][layout->bytes / 4];
    return NULL;
}

static void advise(struct finding *finding, const struct memory_use *use,
                   const struct memory_view *view, const struct misfit *misfit, bool is_in_struct)
{
    const struct type *type = use->buffer.type;
    const struct source_type *item = layout_item(view->layout), *layout = misfit->stretch.layout;
    Dwarf_Die entry = item->entry;
    const char *fitting =
        layout ? datatype_for(layout, entry.addr && entry_language(&entry) == LANGUAGE_FORTRAN)
               : NULL;
    struct buffer one = {use->buffer.base, 1, use->buffer.type};
    APPEND(finding->advice, "%s", advise_on_indirection(view, misfit->address).text);
    if (*finding->advice)
        return;
    if (!use->items && argument_named(this_thread.call, NAMED_RECVTYPES) && layout &&
        misfit->stretch.before % MAX(layout->bytes, 1))
        APPEND(finding->advice, "The displacements of this call are in bytes, not in items.");
    else if (use->items)
        APPEND(finding->advice, "Declare the array with the type that the call asks for.");
    else if (is_character(type->basic))
        APPEND(finding->advice, "For plain bytes, use MPI_BYTE and count in bytes.");
    else if (is_in_struct && !type->predefined && type->extent != (MPI_Count)item->bytes &&
             misfit_of(view, &one).fit == FIT_GOOD)
        APPEND(finding->advice,
               "The datatype's extent is %lld bytes, but one %s has %zu. Set the extent with "
               "MPI_Type_create_resized.",
               (long long)type->extent, item->name, item->bytes);
    else if (is_in_struct && !type->predefined)
        APPEND(finding->advice,
               "Compare the datatype's types, block lengths and displacements with the members. "
               "Take the displacements from offsetof or MPI_Get_address.");
    else if (is_in_struct && misfit->address != use->low)
        APPEND(finding->advice,
               "For members of several types, build a datatype with MPI_Type_create_struct.");
    else if (fitting && layout && misfit->stretch.before % layout->bytes == 0 && type->basic &&
             !type->basic->value)
        APPEND(finding->advice,
               call_takes(site_info(current_site()), PARAMETER_OP)
                   ? "The datatype is for both buffers. Change the type of this one; or, if both "
                     "are meant to hold %s, use %s."
                   : "Change the type of the buffer; or, if it is meant to hold %s, use %s.",
               layout->name, fitting);
}

static struct finding *report(const struct memory_use *use, const struct storage *storage,
                              const struct memory_view *view, const struct misfit *misfit)
{
    bool is_error = misfit->fit == FIT_WRONG;
    if (!is_first_finding(current_site(), use->parameter, is_error))
        return NULL;
    struct phrase path = {""}, held = {""};
    struct stretch stretch = layout_at(view->layout, misfit->address - view->start, &path);
    const struct source_type *layout = stretch.layout;
    size_t within =
        layout && layout->bytes && !holds_anything(layout) ? stretch.before % layout->bytes : 0;
    if (stretch.container && holds_containers(view, &path))
        APPEND(held.text, "each element of '%s' is a %s", view->name, stretch.container->name);
    else if (stretch.container)
        APPEND(held.text, "'%s%s' is a %s", view->name, path.text, stretch.container->name);
    else if (!layout)
        APPEND(held.text, "'%s' has padding there", view->name);
    else if (within)
        APPEND(held.text, "that is %zu bytes into the %s of '%s%s'", within, layout->name,
               view->name, path.text);
    else if (holds_anything(layout))
        APPEND(held.text, "'%s%s' ends within it", view->name, path.text);
    else if (layout->kind == LAYOUT_POINTER)
        APPEND(held.text, "'%s%s' %s", view->name, path.text,
               !*path.text && (view->is_pointer || view->layout->kind == LAYOUT_ARRAY)
                   ? "holds pointers"
                   : "is a pointer");
    else
        APPEND(held.text, "'%s%s' holds %s", view->name, path.text, layout->name);

    struct finding *finding =
        finding_new(is_error ? "wrong datatype" : "inexact datatype", "in %s on %s, %s ",
                    site_info(current_site())->name, own_name().text, use->parameter->name);
    if (use->items)
        APPEND(finding->headline, "must hold integers of %lld bytes",
               (long long)misfit->element->size);
    else
        APPEND(finding->headline, "is taken as %s", object_label(&misfit->element->object));
    if (misfit->address != use->argument && use->argument && (*path.text || !layout || within))
        APPEND(finding->headline, " at byte %lld", (long long)(misfit->address - use->argument));
    APPEND(finding->headline, ", but %s", held.text);
    finding_mention_this_call(finding, "");
    if (storage->is_certain)
        APPEND(finding->explanation, "%s ", describe_storage(storage, view->name).text);
    APPEND(finding->explanation, "%s",
           is_error ? "MPI does not convert between types: it takes the bytes as they are."
                    : "The bytes are copied as they are, but the standard asks for the datatype "
                      "that matches the type.");
    advise(finding, use, view, misfit, *path.text || !layout);
    return finding;
}

struct finding *judge_datatype(const struct memory_use *use, const struct storage *storage,
                               const struct memory_views *views, bool *is_error)
{
    const struct memory_view *accuser = NULL;
    struct misfit accusation = {0};
    enum fit best = FIT_WRONG;
    for (const struct memory_view *view = views->views; view < views->views + views->count && best;
         view++) {
        struct misfit misfit = misfit_of(view, &use->buffer);
        best = MIN(best, misfit.fit);
        if (!view->is_guess && (!accuser || misfit.fit < accusation.fit)) {
            accuser = view;
            accusation = misfit;
        }
    }
    if (!accuser || best == FIT_GOOD || accusation.fit != best ||
        (best == FIT_UNTIDY && use->items))
        return NULL;
    *is_error = best == FIT_WRONG;
    return report(use, storage, accuser, &accusation);
}
