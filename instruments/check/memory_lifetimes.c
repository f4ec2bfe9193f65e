/* Memory that is freed, or leaves its scope, while MPI has it. */
#include "instruments/check/loans.h"
#include "instruments/check/memory_use.h"
#include "rma/window.h"

#include <stdlib.h>
#include <string.h>

/* Of the loans and of the holdings, the latest so many count. That bounds the cost of a call. */
#define LOANS_IN_SCOPE 64
#define LOANS_AT_FREE 2048
#define MOST_HOLDINGS 256

/* MPICH's MPI_BSEND_OVERHEAD, which is less than the standard ABI's. */
#define LEAST_OVERHEAD 96

/* ---- Scopes ---- */

/* Under memory_lock. A heap block needs no home: the allocator says when it goes. */
static struct stack_home home_of(uintptr_t address)
{
    struct call_frames *frames = frames_of_call();
    struct heap_block block;
    if (!frames->site)
        return (struct stack_home){0};
    if (!is_on_own_stack(address)) {
        if (allocator && allocator->find(address, &block) && !block_is_section(&block))
            allocator->watch(address);
        return (struct stack_home){0};
    }
    /* A home in the caller's own frame holds while the same return address ends that frame. */
    static struct known_home {
        uint64_t key;
        struct stack_home home;
    } known_homes[256];
    uint64_t key = mix_key(key_of_call(), address);
    struct known_home *known = &known_homes[key % LENGTH(known_homes)];
    if (known->key == key &&
        peek_word(known->home.frame_end - sizeof(void *)) == known->home.frame_return)
        return known->home;
    for (int i = 0; i + 1 < frames_take(frames); i++) {
        const struct stack_frame *frame = &frames->frames[i];
        if (frame->start <= address && address < frame->end) {
            struct storage storage = storage_at(frames, address);
            struct stack_home home = {address, frame->end, frame[1].return_address,
                                      storage.is_certain ? storage.variables[0].declaration : NULL};
            if (i == 0)
                *known = (struct known_home){key, home};
            return home;
        }
    }
    return (struct stack_home){0};
}

/* An optimiser may merge a call in the variable's block with one outside. So in optimised code, a
 * block counts only if it is a whole function that was inlined, and the call is in no such
 * function. */
static bool has_left_block(const struct stack_home *home, const struct call_scope *scope)
{
    for (int i = 0; scope && home->declaration && i < scope->declaration_count; i++) {
        const struct declaration *variable = &scope->declarations[i];
        if (variable->entry.addr == home->declaration->entry.addr)
            return scope->is_optimized ? variable->has_returned && scope->line_count == 1
                                       : !variable->is_in_scope;
    }
    return false;
}

/* Under memory_lock. */
static bool has_left_scope(const struct stack_home *home, struct call_frames *frames)
{
    if (!stack_is_own(home->address) || !frames_take(frames) ||
        !stack_is_own(frames->frames[0].start))
        return false;
    for (int i = 0; i + 1 < frames->count; i++) {
        const struct stack_frame *frame = &frames->frames[i];
        if (frame->end < home->frame_end)
            continue;
        return frame->end > home->frame_end || frame[1].return_address != home->frame_return ||
               has_left_block(home, scope_of_frame(frames, i, NULL));
    }
    return false;
}

static bool is_gone(const struct stack_home *home, struct call_frames *frames)
{
    if (!home->address)
        return false;
    uint64_t key = mix_key(mix_key(key_of_call(), home->address), home->frame_return);
    key = mix_key(key, (uintptr_t)home->declaration);
    if (this_thread.call && *memo_of(key) == key)
        return false;
    if (has_left_scope(home, frames))
        return true;
    *memo_of(key) = key;
    return false;
}

static struct phrase name_of(const struct stack_home *home)
{
    struct phrase name = {""};
    if (home->declaration)
        APPEND(name.text, "'%s'", home->declaration->name);
    else
        APPEND(name.text, "a local variable");
    return name;
}

void memory_lend(struct loan *loan)
{
    if (!this_thread.call || this_thread.call->outer)
        return;
    const struct footprint *sides[] = {&loan->reads, &loan->writes};
    memory_lock();
    for (size_t i = 0; i < LENGTH(sides); i++)
        loan->homes[i] = sides[i]->count ? home_of(sides[i]->start) : (struct stack_home){0};
    memory_unlock();
}

static struct finding *report_scope(const struct loan *loan, const struct stack_home *home,
                                    uintptr_t site)
{
    const char *name = site_info(loan->call.site)->name;
    struct finding *finding = finding_new("buffer out of scope",
                                          "on %s, %s has left its scope while %s is still using it",
                                          own_name().text, name_of(home).text, name);
    loan_mention(finding, "", loan);
    if (this_thread.call)
        finding_mention_this_call(finding, "it was gone before");
    else
        finding_mention(finding, THIS_PROCESS, site, "it was gone before this line");
    APPEND(finding->explanation,
           "%s owns its buffer until %s. By now, other variables may have its place.", name,
           loan->until);
    APPEND(
        finding->advice,
        "Complete the call before the block or function ends, or use a buffer that lives longer.");
    return finding;
}

/* A put of a variable of an `if` block is common, and works while nothing else takes its place. */
static bool is_harmless(const struct loan *loan, const struct stack_home *home,
                        struct call_frames *frames)
{
    struct stack_home frame_alone = {home->address, home->frame_end, home->frame_return, NULL};
    return call_takes(site_info(loan->call.site), PARAMETER_WIN) &&
           !has_left_scope(&frame_alone, frames);
}

static bool check_scopes(struct call_frames *frames)
{
    if (!loans_lock())
        return false;
    memory_lock();
    struct finding *finding = NULL;
    struct loan *loan = NULL;
    bool is_error = false;
    for (int i = 0; i < LOANS_IN_SCOPE && !finding && (loan = loan_before(loan)); i++) {
        for (size_t side = 0; side < LENGTH(loan->homes) && !loan->is_reported && !finding;
             side++) {
            struct stack_home *home = &loan->homes[side];
            if (!is_gone(home, frames))
                continue;
            /* Outside a call, it has been touched: so something else does have its place. */
            loan->is_reported = is_error = !this_thread.call || !is_harmless(loan, home, frames);
            finding = report_scope(loan, home, frames->site);
            home->address = 0;
        }
    }
    memory_unlock();
    loans_unlock();
    if (finding)
        (is_error ? finding_raise : finding_warn)(finding);
    return finding;
}

bool loans_check_scopes(uintptr_t return_address)
{
    return check_scopes(&(struct call_frames){.site = return_address, .count = -1});
}

/* ---- Windows and attached buffers ---- */

/* Programs often free these just before they give them up, which does no harm. So the finding waits
 * for the next call that concerns them, which shows whether it is an error. */
struct holding {
    struct link link;
    struct saved_call call;
    const void *handle; /* of the window, communicator or session; null for MPI_Buffer_attach */
    bool is_window;
    uintptr_t start, end;
    struct stack_home home;
    struct phrase fate; /* "was freed at halo.c:40"; empty while the memory is there */
};

static struct link holdings = EMPTY_LIST(holdings); /* under memory_lock */
static int holding_count;

static void drop_holding(struct link *link)
{
    list_remove(link);
    free(CONTAINER_OF(link, struct holding, link));
    holding_count--;
}

/* The window, communicator or session of the call, or null. */
static const void *subject_of(const struct call *call)
{
    static const enum parameter_kind kinds[] = {PARAMETER_WIN, PARAMETER_COMM, PARAMETER_SESSION};
    for (size_t k = 0; k < LENGTH(kinds); k++) {
        for (int i = 0; i < site_info(call->site)->parameter_count; i++) {
            const struct parameter *parameter = call_parameter(call, i);
            const void *argument = call->arguments[i].pointer;
            if (parameter->kind == kinds[k])
                return parameter->is_written && argument ? *(const void *const *)argument
                                                         : argument;
        }
    }
    return NULL;
}

static void hold(const struct call *call, enum parameter_id id)
{
    uintptr_t start = (uintptr_t)argument_named(call, id)->pointer;
    MPI_Count bytes = argument_named(call, NAMED_SIZE)->number;
    if (bytes <= 0 || start < 4096)
        return;
    struct holding *holding = allocate(1, sizeof *holding);
    *holding = (struct holding){.handle = subject_of(call),
                                .is_window = id == NAMED_BASE,
                                .start = start,
                                .end = start + (uintptr_t)bytes};
    save_call(&holding->call, call);
    memory_lock();
    holding->home = home_of(start);
    list_append(&holdings, &holding->link);
    if (++holding_count > MOST_HOLDINGS)
        drop_holding(holdings.next);
    memory_unlock();
}

static bool gives_up(const struct call *call, const struct holding *holding)
{
    switch (site_base_id(call->site)) {
    case CALL_ID_WIN_DETACH:
        return holding->handle == subject_of(call) &&
               holding->start == (uintptr_t)argument_named(call, NAMED_BASE)->pointer;
    case CALL_ID_WIN_FREE:
    case CALL_ID_BUFFER_DETACH:
    case CALL_ID_COMM_DETACH_BUFFER:
    case CALL_ID_COMM_FREE:
    case CALL_ID_COMM_DISCONNECT:
    case CALL_ID_SESSION_DETACH_BUFFER:
    case CALL_ID_SESSION_FINALIZE:
        return holding->handle == subject_of(call);
    case CALL_ID_FINALIZE:
        return true;
    default:
        return false;
    }
}

/* A part of a dynamic window need not be used while the others are. */
static bool relies_on(const struct call *call, const struct holding *holding)
{
    enum call_id id = site_base_id(call->site);
    if (!holding->is_window)
        return site_info(call->site)->flags & CALL_BUFFERED &&
               (!holding->handle || holding->handle == subject_of(call));
    return (id == CALL_ID_WIN_FENCE || id == CALL_ID_WIN_POST || id == CALL_ID_WIN_WAIT) &&
           site_base_id(holding->call.site) == CALL_ID_WIN_CREATE &&
           holding->handle == subject_of(call);
}

static struct finding *report_holding(const struct holding *holding, bool is_error)
{
    const char *what =
        holding->is_window ? "the memory of a window" : "the buffer for buffered sends";
    struct finding *finding =
        finding_new(is_error ? "freed memory" : "memory freed early", "on %s, %s %s, before %s",
                    own_name().text, what, holding->fate.text, site_info(current_site())->name);
    finding_mention(finding, THIS_PROCESS, holding->call.site, "%s",
                    describe_saved_call(&holding->call).text);
    finding_mention_this_call(finding, "it was gone before");
    APPEND(finding->advice, "Keep the memory until %s.",
           !holding->is_window ? "the buffer has been detached"
           : site_base_id(holding->call.site) == CALL_ID_WIN_CREATE
               ? "MPI_Win_free has returned"
               : "MPI_Win_detach has returned");
    return finding;
}

/* Chalk needs no room beside the message, but the standard lets any MPI need it. */
static struct finding *judge_overhead(const struct call *call, const struct holding *holding)
{
    const struct type *type = argument_of_kind(call, PARAMETER_DATATYPE);
    MPI_Count bytes, room = (MPI_Count)(holding->end - holding->start);
    if (!type || argument_named(call, NAMED_DEST)->number == MPI_PROC_NULL ||
        __builtin_mul_overflow(argument_named(call, NAMED_COUNT)->number, type->size, &bytes) ||
        bytes > room || room - bytes >= LEAST_OVERHEAD ||
        !is_first_finding(call->site, NULL, false))
        return NULL;
    struct finding *finding = finding_new(
        "tight buffer", "on %s, the attached buffer has %lld bytes for a message of %lld",
        own_name().text, (long long)room, (long long)bytes);
    finding_mention(finding, THIS_PROCESS, holding->call.site, "%s",
                    describe_saved_call(&holding->call).text);
    finding_mention_this_call(finding, "");
    APPEND(finding->advice, "Add MPI_BSEND_OVERHEAD bytes for each message: other MPIs need them.");
    return finding;
}

/* Gives the first finding that the call causes, or null. */
static struct finding *judge_holdings(const struct call *call, bool *is_error)
{
    LIST_EACH (link, &holdings) {
        struct holding *holding = CONTAINER_OF(link, struct holding, link);
        bool ends = gives_up(call, holding);
        *is_error = relies_on(call, holding);
        if (!ends && !*is_error)
            continue;
        if (!*holding->fate.text && is_gone(&holding->home, frames_of_call()))
            APPEND(holding->fate.text, "(%s) left its scope", name_of(&holding->home).text);
        struct finding *finding =
            *holding->fate.text && is_first_finding(holding->call.site, NULL, *is_error)
                ? report_holding(holding, *is_error)
                : NULL;
        if (ends || *holding->fate.text)
            drop_holding(link);
        else if (!holding->is_window && (finding = judge_overhead(call, holding)))
            *is_error = false;
        if (finding)
            return finding;
    }
    return NULL;
}

/* ---- Freeing ---- */

/* The innermost line of the user's own, which may be far above a vector's call of free. */
static const struct source_line *line_of_freeing(struct call_frames *frames, uintptr_t *site)
{
    for (int i = 0; i < frames_take(frames); i++) {
        const struct source_line *line = scope_users_line(scope_of_frame(frames, i, NULL));
        if (line) {
            *site = frames->frames[i].return_address;
            return line;
        }
    }
    return NULL;
}

static bool lies_in(uintptr_t address, const struct heap_block *block)
{
    return address - block->start < block->bytes;
}

static struct finding *report_freeing(struct loan *loan, const struct heap_block *block,
                                      const char *at, uintptr_t site)
{
    const char *name = site_info(loan->call.site)->name;
    struct storage storage = {STORAGE_HEAP, block->start, block->start + block->bytes,
                              .block = *block};
    const struct call_scope *caller = scope_at(site_address(loan->call.site));
    const struct source_line *called = scope_users_line(caller),
                             *made = scope_users_line(block_origin(block));
    bool is_temporary = called && made && caller->language == LANGUAGE_FORTRAN &&
                        called->statement && made->statement &&
                        strcmp(called->statement, made->statement) == 0;
    struct finding *finding = finding_new("freed memory", "%s frees%s the buffer of a pending %s",
                                          own_name().text, at, name);
    loan_mention(finding, "", loan);
    finding_mention(finding, THIS_PROCESS, site, "the buffer is freed here");
    APPEND(finding->explanation, "%s %s owns it until %s.", describe_storage(&storage, NULL).text,
           name, loan->until);
    APPEND(
        finding->advice, "%s",
        is_temporary
            ? "The compiler has made this buffer for the one statement, as it does for an "
              "expression or an array "
              "section with gaps. Pass a whole array or a contiguous part of one, or use mpi_f08."
            : "Complete the call before you free, reallocate or resize its buffer.");
    return finding;
}

static void before_freeing(const struct heap_block *block)
{
    if (!loans_lock())
        return;
    struct call_frames frames = {.site = block->freed_by, .count = -1};
    struct finding *finding = NULL;
    uintptr_t site = block->freed_by;
    struct phrase at = {""};
    memory_lock();
    bool is_held = false;
    LIST_EACH (link, &holdings)
        is_held |= lies_in(CONTAINER_OF(link, struct holding, link)->start, block);
    struct loan *lent = NULL, *loan = NULL;
    for (int i = 0; i < LOANS_AT_FREE && (loan = loan_before(loan)); i++) {
        if (!loan->is_reported && ((loan->reads.count && lies_in(loan->reads.start, block)) ||
                                   (loan->writes.count && lies_in(loan->writes.start, block)))) {
            loan->is_reported = true;
            lent = loan;
        }
    }
    const struct source_line *line = lent || is_held ? line_of_freeing(&frames, &site) : NULL;
    if (line)
        APPEND(at.text, " at %s", line_phrase(line).text);
    LIST_EACH (link, &holdings) {
        struct holding *holding = CONTAINER_OF(link, struct holding, link);
        if (lies_in(holding->start, block) && !*holding->fate.text)
            APPEND(holding->fate.text, "was freed%s", at.text);
    }
    if (lent)
        finding = report_freeing(lent, block, at.text, site);
    memory_unlock();
    loans_unlock();
    if (finding)
        finding_raise(finding);
}

/* What is freed during a call is the library's own, or belongs to an operation that is ending. */
static void freeing(const struct heap_block *block)
{
    if (!this_thread.call)
        before_freeing(block);
}

/* ---- Calls ---- */

static void forget_block(uintptr_t start, uintptr_t freed_by)
{
    struct heap_block block;
    if (!allocator || !allocator->find(start, &block) || block.start != start)
        return;
    block.freed_by = freed_by;
    if (freed_by)
        before_freeing(&block);
    allocator->remove(start);
}

void lifetimes_before(const struct call *call)
{
    check_scopes(frames_of_call());
    for (bool is_error, goes_on = true; goes_on;) {
        memory_lock();
        struct finding *finding = judge_holdings(call, &is_error);
        memory_unlock();
        if ((goes_on = finding))
            (is_error ? finding_raise : finding_warn)(finding);
    }
}

void forget_freed_by(const struct call *call)
{
    enum call_id id = site_base_id(call->site);
    const struct window *window =
        id == CALL_ID_WIN_FREE ? object_find(subject_of(call), KIND_WIN) : NULL;
    if (window && window->flavor == MPI_WIN_FLAVOR_ALLOCATE &&
        part_of(window, window->rank)->memory.bytes)
        forget_block(part_of(window, window->rank)->memory.address, 0);
    if (id == CALL_ID_FREE_MEM)
        forget_block((uintptr_t)argument_named(call, NAMED_BASE)->pointer,
                     call->outer ? 0 : frames_of_call()->site);
}

/* The parts of a shared window are meant to be used as one, so those have no bounds here. */
void lifetimes_after(const struct call *call)
{
    switch (site_base_id(call->site)) {
    case CALL_ID_ALLOC_MEM:
    case CALL_ID_WIN_ALLOCATE:
        if (allocator && argument_named(call, NAMED_SIZE)->number > 0)
            allocator->add(peek_word((uintptr_t)argument_named(call, NAMED_BASEPTR)->pointer),
                           (size_t)argument_named(call, NAMED_SIZE)->number,
                           site_address(call->site));
        break;
    case CALL_ID_WIN_CREATE:
    case CALL_ID_WIN_ATTACH:
        hold(call, NAMED_BASE);
        break;
    case CALL_ID_BUFFER_ATTACH:
    case CALL_ID_COMM_ATTACH_BUFFER:
    case CALL_ID_SESSION_ATTACH_BUFFER:
        hold(call, NAMED_BUFFER);
        break;
    default:
        break;
    }
}

void lifetimes_start(void)
{
    if (allocator)
        allocator->freeing = freeing;
}
