/* Reads types. What a pointer points to is read only when someone follows it. */
#include "instruments/memory/layouts.h"

#include "src/shm/foreign.h"

#include <search.h>
#include <string.h>

static const struct source_type anything = {.kind = LAYOUT_ANY, .name = "an unknown type"};
static const struct source_type nothing = {.kind = LAYOUT_VOID, .name = "void"};

/* ---- Sizes ---- */

/* A bound is a constant, an expression or a variable. `around` is null to accept only the first. */
static bool read_bound(Dwarf_Die *range, unsigned attribute, const struct surroundings *around,
                       Dwarf_Word *bound)
{
    Dwarf_Die variable;
    if (!entry_reference(range, attribute, &variable)) {
        if (entry_number(range, attribute, bound))
            return true;
        struct location result = around ? locate(range, attribute, around) : (struct location){0};
        *bound = result.word;
        return result.kind != LOCATION_UNKNOWN;
    }
    struct location at = around ? locate(&variable, DW_AT_location, around) : (struct location){0};
    bool is_stored = at.kind == LOCATION_MEMORY && is_on_own_stack(at.word);
    *bound = is_stored ? peek_word(at.word) : at.word;
    return (is_stored || at.kind == LOCATION_VALUE) && layout_of(&variable)->bytes == sizeof *bound;
}

static size_t array_bytes(const struct source_type *array, const struct surroundings *around)
{
    size_t bytes = layout_bytes(array->element, around);
    Dwarf_Die entry = array->entry, range;
    EACH_CHILD(range, &entry)
    {
        Dwarf_Word count, lower = entry_language(&entry) == LANGUAGE_FORTRAN, upper;
        if (!read_bound(&range, DW_AT_count, around, &count)) {
            if (!read_bound(&range, DW_AT_upper_bound, around, &upper) ||
                (dw.dwarf_hasattr(&range, DW_AT_lower_bound) &&
                 !read_bound(&range, DW_AT_lower_bound, around, &lower)))
                return 0;
            count = upper - lower + 1;
        }
        if (__builtin_mul_overflow(bytes, count, &bytes))
            return 0;
    }
    return bytes;
}

size_t layout_bytes(const struct source_type *layout, const struct surroundings *around)
{
    return layout->bytes || layout->kind != LAYOUT_ARRAY ? layout->bytes
                                                         : array_bytes(layout, around);
}

/* ---- Reading ---- */

static void read_number(struct source_type *layout)
{
    Dwarf_Word encoding = 0;
    entry_number(&layout->entry, DW_AT_encoding, &encoding);
    if (encoding == DW_ATE_complex_float) {
        struct source_type part = {
            .kind = LAYOUT_REAL, .bytes = layout->bytes / 2, .name = layout->name};
        layout->kind = LAYOUT_ARRAY;
        layout->element = duplicate(&part, 1, sizeof part);
    } else if (encoding == DW_ATE_float) {
        layout->kind = LAYOUT_REAL;
    } else if (encoding == DW_ATE_boolean) {
        layout->kind = LAYOUT_LOGICAL;
    } else if (layout->bytes > 1 && (encoding == DW_ATE_signed || encoding == DW_ATE_unsigned)) {
        layout->kind = encoding == DW_ATE_signed ? LAYOUT_SIGNED : LAYOUT_UNSIGNED;
    }
}

static void read_members(struct source_type *layout)
{
    Dwarf_Die entry;
    EACH_CHILD(entry, &layout->entry)
    {
        int tag = dw.dwarf_tag(&entry);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dw.dwarf_hasattr(&entry, DW_AT_declaration))
            continue;
        /* Bit fields and virtual bases have no plain offset. */
        Dwarf_Word offset;
        if (dw.dwarf_hasattr(&entry, DW_AT_bit_size) ||
            !entry_number(&entry, DW_AT_data_member_location, &offset))
            return;
        const struct source_type *type = layout_of(&entry);
        /* An empty class shares its place with what follows. */
        if (type->kind == LAYOUT_STRUCT && !type->member_count)
            continue;
        const char *name = dw.dwarf_diename(&entry);
        layout->is_polymorphic |= name ? starts_with(name, "_vptr") : type->is_polymorphic;
        layout->has_pointers |= type->has_pointers;
        layout->members =
            reallocate(layout->members, (size_t)layout->member_count + 1, sizeof *layout->members);
        layout->members[layout->member_count++] = (struct layout_member){name, offset, type};
    }
    if (!dw.dwarf_hasattr(&layout->entry, DW_AT_declaration))
        layout->kind = LAYOUT_STRUCT;
}

static void read_struct(struct source_type *layout)
{
    const char *name = layout->name;
    bool is_vector = starts_with(name, "vector<") && strstr(name, "std::allocator");
    layout->is_container = is_vector || starts_with(name, "basic_string<");
    if (layout->is_container)
        layout->name = is_vector ? "std::vector" : "std::string";
    else if (entry_language(&layout->entry) == LANGUAGE_FORTRAN)
        layout->name = format_string("type(%s)", name);
    else if (entry_language(&layout->entry) == LANGUAGE_C && dw.dwarf_diename(&layout->entry))
        layout->name = format_string("struct %s", name);
    read_members(layout);
}

static void read_layout(struct source_type *layout)
{
    Dwarf_Die *entry = &layout->entry;
    const char *name = dw.dwarf_diename(entry);
    int bytes = dw.dwarf_bytesize(entry), tag = dw.dwarf_tag(entry);
    layout->name = name ? name : "a type without a name";
    layout->bytes = (size_t)MAX(bytes, 0);
    switch (tag) {
    case DW_TAG_base_type:
        read_number(layout);
        break;
    case DW_TAG_string_type:
        layout->name = "character";
        break;
    case DW_TAG_enumeration_type:
        layout->kind = bytes > 1 ? LAYOUT_ENUM : LAYOUT_ANY;
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        *layout = (struct source_type){*entry, LAYOUT_POINTER, sizeof(void *), .name = "pointer"};
        /* That is how gfortran describes TYPE(*). */
        if (entry_language(entry) == LANGUAGE_FORTRAN && !dw.dwarf_hasattr(entry, DW_AT_type))
            layout->kind = LAYOUT_VOID;
        break;
    case DW_TAG_array_type:
        /* A descriptor starts with the address of its elements. */
        if (dw.dwarf_hasattr(entry, DW_AT_data_location)) {
            *layout = (struct source_type){*entry, LAYOUT_POINTER, 0, .name = "array descriptor"};
            break;
        }
        *layout = (struct source_type){*entry, LAYOUT_ARRAY, .element = layout_of(entry)};
        layout->name = layout->element->name;
        layout->bytes = array_bytes(layout, NULL);
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        read_struct(layout);
        break;
    default:
        break;
    }
    layout->has_pointers |=
        layout->kind == LAYOUT_POINTER || (layout->element && layout->element->has_pointers);
}

struct known_layout {
    const void *key;
    const struct source_type *layout;
};

static int compare_keys(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)((const struct known_layout *)left)->key;
    uintptr_t second = (uintptr_t)((const struct known_layout *)right)->key;
    return (first > second) - (first < second);
}

const struct source_type *layout_of(const Dwarf_Die *entry)
{
    static void *known_layouts;
    Dwarf_Die owner = *entry, type;
    if (!entry_reference(&owner, DW_AT_type, &type))
        return &nothing;
    struct known_layout **known =
        tfind(&(struct known_layout){type.addr, NULL}, &known_layouts, compare_keys);
    if (known)
        return (*known)->layout;
    /* Until it has been read, so that a type that contains itself is no endless task. */
    struct known_layout *kept =
        duplicate(&(struct known_layout){type.addr, &anything}, 1, sizeof *kept);
    if (!tsearch(kept, &known_layouts, compare_keys))
        die("out of memory");

    int tag = dw.dwarf_tag(&type);
    if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
        tag == DW_TAG_atomic_type)
        return kept->layout = layout_of(&type);
    struct source_type layout = {.entry = type};
    if (tag == DW_TAG_typedef) {
        layout = *layout_of(&type);
        /* The standard library's own, such as value_type, say less than what they stand for. */
        const char *name = dw.dwarf_diename(&type);
        if (name && *name != '_' && !strstr(name, "_type") && !layout.is_container)
            layout.name = name;
        layout.is_typedef = true;
    } else {
        read_layout(&layout);
    }
    return kept->layout = duplicate(&layout, 1, sizeof layout);
}

/* ---- Looking inside ---- */

#define ENDLESS (SIZE_MAX / 4)

static struct stretch stretch_in_struct(const struct source_type *layout, size_t offset,
                                        struct phrase *path);

/* In an array of `bytes` bytes, which may have just one element. */
static struct stretch stretch_in(const struct source_type *layout, size_t bytes, size_t offset,
                                 struct phrase *path)
{
    layout = layout_item(layout);
    struct stretch stretch = {layout, offset, bytes - offset, NULL};
    if (!layout->bytes || layout->kind == LAYOUT_VOID ||
        (layout->kind == LAYOUT_STRUCT && !layout->member_count))
        stretch.layout = &anything;
    else if (layout->kind == LAYOUT_STRUCT)
        stretch =
            stretch_in_struct(layout, offset % layout->bytes, layout->is_container ? NULL : path);
    if (layout->is_container && offset % MAX(layout->bytes, 1) == 0)
        stretch.container = layout;
    return stretch;
}

static struct stretch stretch_in_struct(const struct source_type *layout, size_t offset,
                                        struct phrase *path)
{
    /* The last member that starts in time: a class may put its own into its base's padding. */
    const struct layout_member *found = NULL;
    size_t next = layout->bytes;
    for (const struct layout_member *member = layout->members;
         member < layout->members + layout->member_count; member++) {
        if (member->offset > offset)
            next = MIN(next, member->offset);
        else if (!found || member->offset >= found->offset)
            found = member;
    }
    size_t bytes = !found ? 0 : found->layout->bytes ? found->layout->bytes : next - found->offset;
    /* The padding at its end may hold the members of a derived class. */
    if (!found || offset - found->offset >= bytes)
        return (struct stretch){next == layout->bytes ? &anything : NULL, 0, next - offset, NULL};
    if (path && found->name)
        APPEND(path->text, "%s%s",
               entry_language((Dwarf_Die *)&layout->entry) == LANGUAGE_FORTRAN ? "%" : ".",
               found->name);
    struct stretch stretch = stretch_in(found->layout, bytes, offset - found->offset, path);
    stretch.after = MIN(stretch.after, next - offset);
    return stretch;
}

bool layout_is_open_ended(const struct source_type *layout)
{
    if (layout->kind != LAYOUT_STRUCT || layout->member_count < 2)
        return false;
    const struct source_type *last = layout->members[layout->member_count - 1].layout;
    return last->kind == LAYOUT_ARRAY && last->bytes <= last->element->bytes;
}

struct stretch layout_at(const struct source_type *layout, size_t offset, struct phrase *path)
{
    if (layout_is_open_ended(layout)) {
        const struct layout_member *last = &layout->members[layout->member_count - 1];
        /* With one element, it may as well be the next of an array of structs. */
        if (offset >= last->offset + last->layout->bytes)
            return last->layout->bytes
                       ? (struct stretch){&anything, 0, ENDLESS, NULL}
                       : stretch_in(last->layout, ENDLESS, offset - last->offset, path);
    }
    return stretch_in(layout, ENDLESS, offset, path);
}
