/* Keyvals and attributes. attr.h has the rules. */
#include "attr/attr.h"

#include "attr/table.h"
#include "src/base/threads.h"

#include <stdlib.h>

#define KEEP_VALUE ((attr_copy_function *)1) /* MPI_COMM_DUP_FN and its like */

#define JOB_KEYS (MPI_UNIVERSE_SIZE - MPI_TAG_UB + 1)

/* Indexed from MPI_TAG_UB. An entry with key 0 has no value. */
static struct attribute job_attributes[JOB_KEYS];

/* The kind of object that a predefined key belongs to; KIND_NONE for any other number. */
static enum object_kind predefined_kind(int key)
{
    if (key >= MPI_TAG_UB && key <= MPI_UNIVERSE_SIZE)
        return KIND_COMM;
    return key >= MPI_WIN_BASE && key <= MPI_WIN_MODEL ? KIND_WIN : KIND_NONE;
}

static void destroy_keyval(struct object *object)
{
    const struct keyval_spec *spec = &((struct keyval *)object)->spec;
    if (spec->release)
        spec->release(spec->extra_state);
}

static struct pool keyval_pool = {
    .kind = KIND_KEYVAL, .size = sizeof(struct keyval), .destroy = destroy_keyval};

int keyval_create(const struct keyval_spec *spec)
{
    struct keyval *keyval = object_new(&keyval_pool);
    keyval->spec = *spec;
    return handle_to_int(keyval->object.handle);
}

/* Finds a keyval that the user made for this kind of object. */
static int resolve_keyval(int key, enum object_kind kind, struct keyval **keyval)
{
    *keyval = object_find(handle_from_int(key), KIND_KEYVAL);
    enum object_kind owner = *keyval ? (*keyval)->spec.kind : predefined_kind(key);
    if (owner == KIND_NONE) {
        object_refuse(handle_from_int(key), KIND_KEYVAL);
        return MPI_ERR_KEYVAL;
    }
    if (owner != kind) {
        record_error(MPI_ERR_KEYVAL, "keyval %d is for %ss, but this call needs one for %ss", key,
                     kind_noun(owner), kind_noun(kind));
        error_relate("it was created by", THIS_PROCESS, *keyval ? (*keyval)->object.created : 0);
        return MPI_ERR_KEYVAL;
    }
    if (!*keyval)
        return fail(MPI_ERR_KEYVAL,
                    "keyval %d is predefined, so it can be read but not set, deleted or freed",
                    key);
    return MPI_SUCCESS;
}

int keyval_free(enum object_kind kind, int key)
{
    struct keyval *keyval;
    TRY(resolve_keyval(key, kind, &keyval));
    if (!keyval->freed) {
        keyval->freed = true;
        object_withdraw(&keyval->object);
    }
    return MPI_SUCCESS;
}

static struct attribute make_attribute(int key, MPI_Aint value, enum attr_form form)
{
    return (struct attribute){.key = key, .form = form, .value = value, .narrow = (int)value};
}

static void attach(struct object *object, struct keyval *keyval, struct attribute attribute)
{
    if (keyval)
        object_publish(&keyval->object);
    attribute.keyval = keyval;
    attr_table_add(object, &attribute);
}

static void detach(struct attribute *attribute)
{
    struct keyval *keyval = attribute->keyval;
    attr_table_remove(attribute);
    if (keyval)
        object_withdraw(&keyval->object);
}

static int blame_callback(int code, const char *role, const struct keyval *keyval)
{
    record_error(code, "the %s callback of keyval %d returned error code %d", role,
                 handle_to_int(keyval->object.handle), code);
    error_relate("the keyval was created by", THIS_PROCESS, keyval->object.created);
    return code;
}

/* The attribute stays readable meanwhile, but nothing else may delete it. */
static int run_delete_callback(struct object *object, struct attribute *attribute)
{
    ASSERT(!attribute->leaving);
    const struct keyval *keyval = attribute->keyval;
    if (!keyval || !keyval->spec.discard)
        return MPI_SUCCESS;
    const struct keyval_spec *spec = &keyval->spec;
    void *value = attr_read(attribute, spec->form);
    int code;
    attribute->leaving = true;
    RUN_CALLBACK(code = spec->discard(object->handle, attribute->key, value, spec->extra_state));
    attribute->leaving = false;
    return code == MPI_SUCCESS ? MPI_SUCCESS : blame_callback(code, "delete", keyval);
}

static int discard(struct object *object, struct attribute *attribute)
{
    object_retain(object); /* the callback may free it */
    int error = run_delete_callback(object, attribute);
    if (!error)
        detach(attribute);
    object_release(object);
    return error;
}

int attr_set(struct object *object, enum object_kind kind, int key, MPI_Aint value,
             enum attr_form form)
{
    struct keyval *keyval;
    TRY(resolve_keyval(key, kind, &keyval));
    object_retain(&keyval->object); /* the old value's callback may free it */
    int error = MPI_SUCCESS;
    struct attribute *old;
    while (!error && (old = attr_table_find(object, key)) && !old->leaving)
        error = discard(object, old);
    if (!error)
        attach(object, keyval, make_attribute(key, value, form));
    object_release(&keyval->object);
    return error;
}

int attr_get(struct object *object, enum object_kind kind, int key, struct attribute **found)
{
    if (kind == KIND_COMM && predefined_kind(key) == KIND_COMM) {
        struct attribute *attribute = &job_attributes[key - MPI_TAG_UB];
        *found = attribute->key ? attribute : NULL;
        return MPI_SUCCESS;
    }
    struct keyval *keyval;
    *found = attr_table_find(object, key);
    return *found ? MPI_SUCCESS : resolve_keyval(key, kind, &keyval);
}

int attr_delete(struct object *object, enum object_kind kind, int key)
{
    struct attribute *attribute = attr_table_find(object, key);
    struct keyval *keyval;
    if (!attribute || !attribute->keyval)
        return resolve_keyval(key, kind, &keyval);
    return attribute->leaving ? MPI_SUCCESS : discard(object, attribute);
}

int attr_delete_all(struct object *object)
{
    while (object->attributes) {
        if (object->attributes->leaving)
            return fail(MPI_ERR_OTHER, "%s cannot be freed from its own attribute's callback",
                        object_label(object));
        TRY(discard(object, object->attributes));
    }
    return MPI_SUCCESS;
}

/* What a copy callback of this form has made of `original`, which it saw as `value`. */
static struct attribute copied(struct attribute original, enum attr_form form, void *value,
                               void *new_value)
{
    /* A callback of MPI_KEYVAL_CREATE sees only the low half of an address. */
    bool is_same =
        form == ATTR_INT ? (int)(MPI_Aint)new_value == original.narrow : new_value == value;
    if (is_same)
        return original;
    return make_attribute(original.key, (MPI_Aint)new_value,
                          form == ATTR_POINTER ? ATTR_POINTER : original.form);
}

static int copy_attribute(struct object *from, struct object *to, struct attribute *attribute)
{
    struct keyval *keyval = attribute->keyval;
    const struct keyval_spec *spec = &keyval->spec;
    struct attribute original = *attribute; /* the callback may delete it */
    if (spec->copy == KEEP_VALUE) {
        attach(to, keyval, original);
        return MPI_SUCCESS;
    }
    void *value = attr_read(attribute, spec->form);
    void *new_value = NULL;
    int keep = 0, code;
    object_retain(&keyval->object);
    RUN_CALLBACK(
        code = spec->copy(from->handle, original.key, spec->extra_state, value, &new_value, &keep));
    if (code != MPI_SUCCESS)
        blame_callback(code, "copy", keyval);
    else if (keep)
        attach(to, keyval, copied(original, spec->form, value, new_value));
    object_release(&keyval->object);
    return code;
}

int attr_copy_all(struct object *from, struct object *to)
{
    size_t count = 0;
    for (const struct attribute *each = from->attributes; each; each = each->older)
        count++;
    if (count == 0)
        return MPI_SUCCESS;

    /* Oldest first, so that the copies keep their order. */
    int *keys = allocate(count, sizeof *keys);
    size_t slot = count;
    for (const struct attribute *each = from->attributes; each; each = each->older)
        keys[--slot] = each->key;

    int error = MPI_SUCCESS;
    for (size_t i = 0; i < count && !error; i++) {
        struct attribute *attribute = attr_table_find(from, keys[i]);
        ASSERT(!attribute || attribute->keyval); /* only windows list predefined ones */
        if (attribute && !attribute->leaving && attribute->keyval->spec.copy)
            error = copy_attribute(from, to, attribute);
    }
    free(keys);

    while (error && to->attributes) {
        run_delete_callback(to, to->attributes);
        detach(to->attributes);
    }
    return error;
}

void attr_describe_window(struct object *window, void *base, MPI_Aint size, int disp_unit,
                          int flavor)
{
    attach(window, NULL, make_attribute(MPI_WIN_MODEL, MPI_WIN_UNIFIED, ATTR_INT));
    attach(window, NULL, make_attribute(MPI_WIN_CREATE_FLAVOR, flavor, ATTR_INT));
    attach(window, NULL, make_attribute(MPI_WIN_DISP_UNIT, disp_unit, ATTR_INT));
    attach(window, NULL, make_attribute(MPI_WIN_SIZE, size, ATTR_ADDRESS));
    attach(window, NULL, make_attribute(MPI_WIN_BASE, (MPI_Aint)base, ATTR_POINTER));
}

void attr_describe_job(int key, int value)
{
    ASSERT(predefined_kind(key) == KIND_COMM);
    job_attributes[key - MPI_TAG_UB] = make_attribute(key, value, ATTR_INT);
}
