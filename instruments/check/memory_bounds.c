/* Whether an argument stays within its heap block or variable. */
#include "instruments/check/memory.h"
#include "instruments/check/memory_use.h"
#include "instruments/memory/source.h"
#include "src/p2p/packet.h"
#include "src/type/recipe.h"

#include <inttypes.h>
#include <string.h>

/* Of a datatype that joins several variables, so many runs are looked up. */
#define MOST_RUNS 64

/* ---- What has been judged before. All of this file's state is under memory_lock. ---- */

uint64_t *memo_of(uint64_t key)
{
    static uint64_t memos[1 << 13];
    return &memos[key % LENGTH(memos)];
}

bool is_first_finding(call_site site, const struct parameter *parameter, bool is_error)
{
    static uint64_t made[1 << 10];
    uint64_t key = mix_key(mix_key(site, (uintptr_t)parameter), is_error);
    bool is_first = made[key % LENGTH(made)] != key;
    made[key % LENGTH(made)] = key;
    return is_first;
}

/* In a block that is large enough, only the types are in question, and those go by where it was
 * allocated. */
static uint64_t key_of(const struct memory_use *use)
{
    const struct type *type = use->buffer.type;
    uint64_t key = mix_key(key_of_call(), (uintptr_t)use->parameter);
    key = mix_key(mix_key(mix_key(key, type->signature.hash), type->extent),
                  (uintptr_t)type->object.handle);
    struct heap_block block;
    if (is_on_own_stack(use->low) || !allocator || !allocator->find(use->low, &block))
        return mix_key(mix_key(key, use->low), use->high);
    if (block.freed_by || use->high > block.start + block.bytes)
        return 0;
    for (size_t i = 0; i < LENGTH(block.allocated_by.addresses); i++)
        key = mix_key(key, block.allocated_by.addresses[i]);
    return key;
}

/* ---- Words ---- */

struct overrun {
    struct saved_call call;
    const struct parameter *parameter;
    struct buffer buffer; /* the type is not retained, and only compared */
    uintptr_t start, limit;
    struct phrase need, name, storage, advice;
    MPI_Count from, to; /* bytes from the storage's start */
};

static struct phrase describe_need(const struct memory_use *use, uintptr_t from)
{
    struct phrase need = {""};
    char items[128];
    type_describe(use->buffer.type, use->buffer.count, items, sizeof items);
    APPEND(need.text, "%zu bytes", (size_t)(use->high - from));
    if (use->is_one_block)
        APPEND(need.text, " for one block of its datatype");
    else if (use->has_displacements)
        APPEND(need.text, " for its counts and displacements");
    else if (use->shares)
        APPEND(need.text, " for %d shares%s%s", use->shares,
               argument_named(this_thread.call, NAMED_RECVCOUNTS) ? "" : " of ",
               argument_named(this_thread.call, NAMED_RECVCOUNTS) ? "" : items);
    else if (use->parameter->is_array)
        APPEND(need.text, " for %" PRId64 " item%s", use->items, use->items == 1 ? "" : "s");
    else if (!use->items && use->buffer.type != predefined_type(MPI_BYTE))
        APPEND(need.text, " for %s%s", items,
               (size_t)(use->high - from) > buffer_bytes(&use->buffer)
                   ? " and the gaps between them"
                   : "");
    return need;
}

static struct phrase advise_on_result(const struct memory_use *use)
{
    struct phrase advice = {""};
    const struct parameter *parameter = use->parameter;
    const struct call_scope *scope = scope_of_frame(frames_of_call(), 0, NULL);
    bool is_fortran = scope && scope->language == LANGUAGE_FORTRAN;
    if (parameter->kind == PARAMETER_STATUS && parameter->is_array)
        APPEND(advice.text, "Pass one status for each request, or MPI_STATUSES_IGNORE.");
    else if (parameter->kind == PARAMETER_STATUS && is_fortran)
        APPEND(advice.text,
               "Declare it as integer :: status(MPI_STATUS_SIZE), or pass MPI_STATUS_IGNORE.");
    else if (parameter->kind == PARAMETER_STRING)
        APPEND(advice.text, "Give the string the length that the call asks for, such as "
                            "MPI_MAX_PROCESSOR_NAME for a processor's name.");
    else if (parameter->id == NAMED_ATTRIBUTE_VAL && !is_fortran)
        APPEND(advice.text, "The call stores a pointer to the value. Declare one, such as int "
                            "*value, and pass &value.");
    else if (!parameter->is_array && is_fortran && use->high - use->low == sizeof(MPI_Aint))
        APPEND(advice.text, "Declare it with the kind that the call asks for, such as "
                            "integer(kind=MPI_ADDRESS_KIND).");
    else if (!parameter->is_array)
        APPEND(advice.text, "Declare it with the type that the call asks for.");
    return advice;
}

static struct phrase advise(const struct memory_use *use, const struct storage *storage,
                            const struct memory_view *view)
{
    if (use->items)
        return advise_on_result(use);
    struct phrase advice = view ? advise_on_indirection(view, use->argument) : (struct phrase){""};
    const struct type *type = use->buffer.type;
    size_t room = storage->end - MIN(use->low, storage->end), bytes = use->high - use->low;
    const struct call_scope *origin =
        storage->kind == STORAGE_HEAP ? block_origin(&storage->block) : NULL;
    const struct source_line *line = scope_users_line(origin);
    size_t element = type->basic ? (size_t)type->basic->extent : (size_t)type->extent;
    MPI_Count lowest, share = buffer_span(&use->buffer, &lowest);
    if (*advice.text || use->low < storage->start)
        return advice;
    if (line && statement_names(line->statement, "malloc") &&
        !statement_names(line->statement, "sizeof") && element > 1 &&
        storage->block.bytes * element >= bytes)
        APPEND(advice.text,
               "The argument of malloc is in bytes: multiply the number of items by the size of "
               "one, which is %zu.",
               element);
    else if (origin && origin->language == LANGUAGE_FORTRAN && storage->block.bytes == 1 &&
             element > 1)
        APPEND(advice.text, "An array with no elements gets one byte. If this is one, see that the "
                            "rank knows the size before it allocates the array.");
    else if (!type->predefined && !type->resized && type->extent > type->size &&
             type->true_extent <= (MPI_Count)room &&
             (type->recipe->combiner == MPI_COMBINER_VECTOR ||
              type->recipe->combiner == MPI_COMBINER_SUBARRAY))
        APPEND(advice.text,
               "%sEach item of this datatype starts %" PRId64 " bytes after the last, which is its "
               "extent. If several are meant to interleave, as columns do, set the extent with "
               "MPI_Type_create_resized.",
               use->buffer.count > 1 && use->shares <= 1
                   ? "If one item of this datatype is all that is meant, make the count 1. "
                   : "",
               type->extent);
    else if (view && view->is_row && storage->kind == STORAGE_HEAP)
        APPEND(advice.text,
               "Rows that are allocated one by one do not follow each other in memory. "
               "Allocate one block for all rows, or pass one row at a time.");
    else if (use->shares > 1 && !use->has_displacements && share <= (MPI_Count)room)
        APPEND(advice.text,
               "The count is that of one rank's share, and the buffer must hold all %d shares. "
               "If this count is that of the whole array, make it smaller; if not, make the buffer "
               "larger.",
               use->shares);
    else if (use->has_displacements)
        APPEND(advice.text,
               "The buffer must reach to the end of the furthest share. Check "
               "the counts and the displacements, which start at 0 and are in %s. If they are "
               "right, make the buffer larger.",
               argument_named(this_thread.call, NAMED_RECVTYPES) ? "bytes" : "items");
    else if (element > 1 && (size_t)use->buffer.count == room)
        APPEND(advice.text, "The count equals the size in bytes, but must be the number of items.");
    return advice;
}

static struct overrun describe_overrun(const struct memory_use *use, const struct storage *storage,
                                       const struct memory_views *views)
{
    const struct memory_view *view = surest_view(views);
    /* Displacements may put the first byte further on than the argument points. */
    bool starts_later = !use->is_one_block && storage->start <= use->argument &&
                        use->argument < MIN(use->low, storage->end);
    uintptr_t from = starts_later ? use->argument : use->low;
    struct overrun overrun = {.parameter = use->parameter,
                              .buffer = use->buffer,
                              .start = storage->start,
                              .limit = storage->limit,
                              .need = describe_need(use, from),
                              .storage = describe_storage(storage, view ? view->name : NULL),
                              .from = (MPI_Count)(from - storage->start),
                              .to = (MPI_Count)(storage->end - storage->start)};
    save_call(&overrun.call, this_thread.call);
    if (storage->variable_count || view)
        APPEND(overrun.name.text, "'%s'",
               storage->variable_count ? storage->variables[0].declaration->name : view->name);
    else
        APPEND(overrun.name.text, "its memory");
    overrun.advice = advise(use, storage, view);
    return overrun;
}

/* `message` is null unless one is what overruns the buffer, or fits it after all. */
static struct finding *report(const struct overrun *overrun, bool is_error,
                              const struct packet *message)
{
    if (!is_first_finding(overrun->call.site, overrun->parameter, is_error))
        return NULL;
    struct finding *finding =
        finding_new(is_error ? "buffer overrun" : "count too large", "in %s on %s, %s ",
                    site_info(overrun->call.site)->name, own_name().text, overrun->parameter->name);
    if (overrun->from < 0)
        APPEND(finding->headline, "starts %" PRId64 " bytes before %s", -overrun->from,
               overrun->name.text);
    else if (overrun->from > overrun->to)
        APPEND(finding->headline, "starts %" PRId64 " bytes past the end of %s",
               overrun->from - overrun->to, overrun->name.text);
    else
        APPEND(finding->headline, "needs %s, but %s has only %" PRId64 "%s", overrun->need.text,
               overrun->name.text, overrun->to - overrun->from,
               overrun->from ? " from there on" : "");
    if (overrun->call.site == current_site())
        finding_mention_this_call(finding, "");
    else
        finding_mention(finding, THIS_PROCESS, overrun->call.site, "%s",
                        describe_saved_call(&overrun->call).text);
    if (message)
        finding_mention(finding, message->process, message->site, "%s sent a message of %zu bytes",
                        site_info(message->site)->name, packet_bytes(message));
    APPEND(finding->explanation, "%s", overrun->storage.text);
    if (overrun->from > 0 && overrun->from <= overrun->to)
        APPEND(finding->explanation, " The argument starts at byte %" PRId64 " of it.",
               overrun->from);
    if (!is_error)
        APPEND(finding->explanation,
               " The data fits this time, but more would overwrite other memory.");
    APPEND(finding->advice, "%s", overrun->advice.text);
    return finding;
}

static struct finding *report_freed(const struct memory_use *use, const struct storage *storage,
                                    const struct memory_views *views)
{
    if (!is_first_finding(current_site(), use->parameter, true))
        return NULL;
    const struct memory_view *view = surest_view(views);
    struct finding *finding =
        finding_new("freed memory", "in %s on %s, %s is memory that has been freed",
                    site_info(current_site())->name, own_name().text, use->parameter->name);
    finding_mention_this_call(finding, "");
    struct phrase freed = line_phrase(scope_users_line(scope_at(storage->block.freed_by)));
    APPEND(finding->explanation, "%s", describe_storage(storage, view ? view->name : NULL).text);
    if (*freed.text)
        APPEND(finding->explanation, " It was freed at %s.", freed.text);
    return finding;
}

static struct finding *report_reserved(const struct memory_use *use, const struct storage *storage,
                                       const struct memory_views *views)
{
    const struct memory_view *view = surest_view(views);
    if (!view || !is_first_finding(current_site(), use->parameter, false))
        return NULL;
    struct finding *finding = finding_new(
        "reserved memory", "in %s on %s, %s reaches past the size() of the vector '%s'",
        site_info(current_site())->name, own_name().text, use->parameter->name, view->name);
    finding_mention_this_call(finding, "");
    APPEND(finding->explanation,
           "Its elements take %zu bytes, and the call's data reaches to byte %zu of its capacity. "
           "MPI does not change a vector's size.",
           (size_t)(views->reserved - storage->start), (size_t)(use->high - storage->start));
    APPEND(finding->advice, "If the count is right, call resize first: reserve adds no elements.");
    return finding;
}

/* ---- Receives, whose message decides ---- */

static struct overrun short_receives[32];
static size_t short_receive_count; /* ever; the oldest make room */

static struct overrun *short_receive_into(const struct buffer *buffer)
{
    for (size_t i = 0; i < MIN(short_receive_count, LENGTH(short_receives)); i++)
        if (memcmp(&short_receives[i].buffer, buffer, sizeof *buffer) == 0)
            return &short_receives[i];
    return NULL;
}

struct buffer memory_that_fits(const struct buffer *buffer)
{
    struct buffer part = *buffer;
    if (!short_receive_count)
        return part;
    memory_lock();
    const struct overrun *overrun = short_receive_into(buffer);
    if (overrun) {
        MPI_Count room = (MPI_Count)(overrun->limit - (uintptr_t)buffer_start(buffer));
        MPI_Count spare = room - part.type->true_extent;
        part.count = spare < 0 || part.type->extent <= 0
                         ? 0
                         : MIN(part.count, spare / part.type->extent + 1);
    }
    memory_unlock();
    return part;
}

static bool message_fits(const struct overrun *receive, const struct buffer *buffer, size_t bytes)
{
    struct walk walk;
    walk_start(&walk, buffer, 0, MIN(bytes, buffer_bytes(buffer)));
    for (struct run run; walk_next(&walk, &run);) {
        uintptr_t start = (uintptr_t)buffer->base + (uintptr_t)run.offset;
        if (start < receive->start || start + run.length > receive->limit)
            return false;
    }
    return true;
}

static void conclude(struct finding *finding, bool is_error)
{
    if (finding && is_error)
        finding_raise(finding);
    else if (finding)
        finding_warn(finding);
}

void memory_message_matched(const struct transfer *receive, const struct packet *message)
{
    if (!short_receive_count || !is_users_context(receive->context->id))
        return;
    memory_lock();
    const struct overrun *overrun = short_receive_into(&receive->buffer);
    bool is_error = overrun && !message_fits(overrun, &receive->buffer, packet_bytes(message));
    struct finding *finding = overrun ? report(overrun, is_error, message) : NULL;
    memory_unlock();
    conclude(finding, is_error);
}

/* ---- Judging ---- */

struct verdict {
    struct finding *error, *warning;
    bool is_wrong; /* also if that has been reported before */
};

/* Displacements in bytes may be differences of addresses. */
static bool may_join_variables(const struct type *type)
{
    if (type->predefined)
        return false;
    const struct recipe *recipe = type->recipe;
    if (recipe->combiner == MPI_COMBINER_STRUCT || recipe->combiner == MPI_COMBINER_HINDEXED ||
        recipe->combiner == MPI_COMBINER_HINDEXED_BLOCK ||
        (recipe->combiner == MPI_COMBINER_HVECTOR && recipe->fields[0].values[0] == 2))
        return true;
    return may_join_variables(recipe->types[0]);
}

static void judge(const struct memory_use *use, const struct storage *storage, uintptr_t address,
                  struct verdict *verdict)
{
    struct memory_views views;
    bool fits = !storage->is_certain || (use->low >= storage->start && use->high <= storage->limit);
    bool is_freed =
        storage->kind == STORAGE_HEAP && storage->block.freed_by && address < storage->end;
    const struct call_scope *scope = scope_at(site_address(current_site()));
    if (fits && !is_freed && use->buffer.type == predefined_type(MPI_BYTE) &&
        (use->items || !scope || scope->language != LANGUAGE_CXX))
        return;
    find_views(frames_of_call(), storage, address, &views);
    if (is_freed) {
        verdict->is_wrong = true;
        verdict->error = report_freed(use, storage, &views);
        return;
    }
    /* A wrong datatype is the cause of the overrun that it makes. */
    bool is_error = false;
    struct finding *finding = judge_datatype(use, storage, &views, &is_error);
    *(is_error ? &verdict->error : &verdict->warning) = finding;
    verdict->is_wrong |= is_error || !fits;
    if (!finding && fits && views.reserved && use->high > views.reserved)
        verdict->warning = report_reserved(use, storage, &views);
    if (is_error || fits)
        return;
    struct overrun overrun = describe_overrun(use, storage, &views);
    if (use->fill == USES_MESSAGE)
        short_receives[short_receive_count++ % LENGTH(short_receives)] = overrun;
    else if (use->fill == USES_LESS)
        verdict->warning = report(&overrun, false, NULL);
    else
        verdict->error = report(&overrun, true, NULL);
}

/* Each run has its own variable, or goes on into the one that follows. */
static void judge_runs(const struct memory_use *use, struct verdict *verdict)
{
    struct walk walk;
    walk_start(&walk, &use->buffer, 0, buffer_bytes(&use->buffer));
    struct run run;
    for (int i = 0;
         i < MOST_RUNS && !verdict->is_wrong && !verdict->warning && walk_next(&walk, &run); i++) {
        struct memory_use part = *use;
        part.fill = USES_ALL;
        part.shares = 0;
        part.low = (uintptr_t)use->buffer.base + (uintptr_t)run.offset;
        uintptr_t end = part.low + run.length;
        struct storage storage = storage_at(frames_of_call(), part.low);
        while (storage.is_certain && part.low < end && !verdict->is_wrong && !verdict->warning) {
            struct storage next = end > storage.limit && storage.kind != STORAGE_HEAP
                                      ? storage_at(frames_of_call(), storage.limit)
                                      : (struct storage){0};
            part.high = next.kind ? storage.limit : end;
            part.is_one_block = true;
            judge(&part, &storage, part.low, verdict);
            part.low = part.high;
            storage = next;
        }
    }
}

static void judge_use(const struct memory_use *use, struct verdict *verdict)
{
    const struct type *type = use->buffer.type;
    struct storage storage = storage_at(frames_of_call(), use->low);
    uintptr_t address = use->low;
    if (!storage.is_certain || use->high > storage.limit) {
        bool holds_one_item =
            storage.is_certain && use->low + (uintptr_t)type->true_extent <= storage.limit;
        if (!use->argument || (may_join_variables(type) && !holds_one_item)) {
            judge_runs(use, verdict);
            return;
        }
        /* The data starts elsewhere than the argument points. The argument says what is meant. */
        struct storage meant =
            use->argument == use->low ? storage : storage_at(frames_of_call(), use->argument);
        if (meant.is_certain && use->argument < meant.end &&
            (!storage.kind || storage.is_certain)) {
            storage = meant;
            address = use->low - meant.start < meant.end - meant.start ? use->low : use->argument;
        }
    }
    judge(use, &storage, address, verdict);
}

bool memory_check_use(struct memory_use use)
{
    if (!use.high) {
        MPI_Count lowest, span = use.buffer.count > 0 ? buffer_span(&use.buffer, &lowest) : 0;
        if (span <= 0)
            return true;
        use.low = (uintptr_t)use.buffer.base + (uintptr_t)lowest;
        use.high = use.low + (uintptr_t)span;
    }
    /* Null, and marks such as MPI_IN_PLACE, are for the call itself to judge. */
    MPI_Count bytes;
    if (use.low < 4096 || use.high < use.low ||
        __builtin_mul_overflow(use.buffer.count, use.buffer.type->size, &bytes))
        return true;
    struct verdict verdict = {0};
    memory_lock();
    struct overrun *earlier = use.fill == USES_MESSAGE ? short_receive_into(&use.buffer) : NULL;
    if (earlier)
        earlier->buffer.type = NULL;
    uint64_t key = key_of(&use);
    if (!key || *memo_of(key) != key)
        judge_use(&use, &verdict);
    if (key && (!verdict.is_wrong || use.fill == USES_LESS))
        *memo_of(key) = key;
    memory_unlock();
    conclude(verdict.warning, false);
    conclude(verdict.error, true);
    return !verdict.is_wrong;
}
